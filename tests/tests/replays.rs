//! Code that runs again gives the same result, or the operator panics.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, check, direction};
use std::cell::Cell;
use std::collections::HashMap;

fn draw() -> f64 {
    thread_local!(static DRAWS: Cell<u32> = const { Cell::new(0) });
    1.0 + 1e-3 * f64::from(DRAWS.replace(DRAWS.get() + 1))
}

#[differentiate]
fn noisy(x: &[f64]) -> f64 {
    draw() * x.iter().map(|x| x * x).sum::<f64>()
}

macro_rules! panics {
    ($($name:ident: $call:expr;)*) => {$(
        #[test]
        #[should_panic(expected = "gave another result when it ran again")]
        fn $name() {
            $call;
        }
    )*};
}

#[differentiate(checkpoint)]
fn shake(state: &mut [f64]) {
    state[1] *= draw();
}

panics! {
    a_written_argument: gradient!(|mut x: Vec<f64>| { shake(&mut x); x[1] }, vec![1.0, 2.0]);
    columns: jacobian!(noisy, &direction(9)[..], mode = forward);
    rows: jacobian!(|x| [noisy(x), x[0]], &direction(2)[..], mode = reverse);
    a_hessian: hessian!(noisy, &direction(9)[..]);
    an_inner_gradient: gradient!(|x: &[f64]| gradient!(|y| noisy(y), x)[1], &direction(2));
}

#[test]
fn a_sum_in_another_order_is_the_same_result() {
    #[differentiate(checkpoint)]
    fn imbalance(x: &[f64]) -> f64 {
        let mut flows = HashMap::new();
        for i in 0..x.len() {
            flows.insert(i, x[i] - x[(i + 1) % x.len()]);
        }
        flows.values().sum()
    }
    for _ in 0..20 {
        assert_close("slopes", &gradient!(imbalance, &direction(50)[..]), &[0.0; 50]);
    }
}

#[test]
fn maps_leave_a_checkpoint_with_their_derivatives() {
    #[differentiate(checkpoint)]
    fn react(amounts: &mut HashMap<usize, f64>, rate: f64) -> HashMap<usize, f64> {
        let (mut flows, count) = (HashMap::new(), amounts.len());
        for i in 0..count {
            flows.insert(i, rate * amounts[&i] * amounts[&((i + 1) % count)]);
            *amounts.get_mut(&i).unwrap() -= flows[&i];
        }
        amounts.insert(count, rate);
        flows
    }
    check!(
        |x| {
            let mut amounts = HashMap::from([(0, x[0]), (1, x[1]), (2, 0.5)]);
            let first = react(&mut amounts, x[2]);
            let second = react(&mut amounts, first[&0] * first[&2]);
            amounts[&0] + amounts[&1] * amounts[&4] + second[&0] * second[&3]
        },
        direction(3)
    );
}
