//! `#[cfg]` inside a body removes from the derivative what it removes from the function.

use ad_runtime::prelude::*;
use ad_tests::check;

const POINT: [f64; 2] = [0.7, 1.3];

#[test]
fn on_statements() {
    #[differentiate]
    fn damp(state: &mut [f64]) {
        #[cfg(test)]
        {
            state[0] *= state[1];
        }
        #[cfg(not(test))]
        for value in state.iter_mut() {
            *value = missing::damp(*value);
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut state = x.to_vec();
        damp(&mut state);
        #[cfg(target_os = "none")]
        let state = [0.0, state[1]];
        #[cfg(test)]
        {
            state[0].sin() * state[1]
        }
        #[cfg(not(test))]
        {
            state[0]
        }
    }
    check!(|x| f(x), POINT);
}

#[test]
fn on_arms_elements_and_fields() {
    #[derive(Tangent)]
    struct Pair {
        #[cfg(not(test))]
        extra: f64,
        kept: f64,
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let listed = [
            #[cfg(not(test))]
            x[1],
            x[0],
        ];
        let Pair {
            #[cfg(not(test))]
            extra,
            kept,
        } = Pair {
            #[cfg(not(test))]
            extra: x[0],
            kept: x[1],
        };
        match x.len() {
            #[cfg(not(test))]
            2 => extra,
            #[cfg(test)]
            2 => listed[0] * kept * kept,
            _ => 0.0,
        }
    }
    check!(|x| f(x), POINT);
}

#[test]
fn in_the_body_of_an_operator() {
    let slope = gradient!(
        |x: f64| {
            let mut y = x * x;
            #[cfg(test)]
            {
                y *= x;
            }
            #[cfg(not(test))]
            {
                y *= 5.0;
            }
            y
        },
        2.0
    );
    assert_eq!(slope, 12.0);
}
