use crate::wavy;
use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, difference_gradient, direction};
use nalgebra::{DMatrix, DVector};
use num_complex::Complex;
use rayon::prelude::*;

#[differentiate(checkpoint)]
fn relax(state: &mut [f64]) {
    for i in 1..state.len() {
        state[i] += 0.1 * (state[i - 1] * state[i]).sin();
    }
}

#[differentiate(streaming)]
fn total(x: &[f64]) -> f64 {
    x.iter().map(|entry| (entry * x[0]).cos()).sum()
}

/// It meets each kind of state that a backward sweep uses up.
#[differentiate]
fn mixture(x: &[f64]) -> Vec<f64> {
    let mut state = x.to_vec();
    relax(&mut state);
    let matrix = DMatrix::from_fn(3, 3, |i, j| state[i + j] + f64::from(i == j) * 4.0);
    let solved = matrix.lu().solve(&DVector::from_column_slice(&state[..3])).unwrap();
    let shared: f64 = state.par_iter().map(|entry| (entry * x[1]).sin()).sum();
    let turned = Complex::new(x[0], x[2]).exp();
    let (_, slopes) = jvp!(|t: f64| [t * x[3], (t * x[4]).sin()], x[2], &1.0);
    let root = implicit!(|r: f64| r * r - x[1], x[1].sqrt());
    vec![solved.dot(&solved), shared, turned.re * total(x), slopes[0] * slopes[1], root, x[5], x[5]]
}

#[test]
fn every_call_starts_from_the_forward_sweep() {
    let x = wavy(40);
    let (value, mut pull) = pullback!(mixture, &x[..]);
    assert_close("value", &value, &mixture(&x));
    for weights in [direction(7), value, vec![0.0; 7], direction(7)] {
        let weighted = |x: &[f64]| mixture(x).iter().zip(&weights).map(|(y, w)| y * w).sum();
        assert_within("pulled", &pull(&weights), &difference_gradient(weighted, &x), 1e-7);
    }
}

#[test]
fn pullbacks_outlive_their_points_and_drop_in_any_order() {
    let (mut pulls, mut runs) = (Vec::new(), 0);
    for len in 1..5 {
        let x = vec![f64::from(len); 3000];
        let (_, pull) = pullback!(
            |x: &[f64]| {
                runs += 1;
                x.iter().map(|x| x * x).sum::<f64>()
            },
            &x
        );
        pulls.push((f64::from(len), pull));
    }
    for dropped in [1, 2, 0, 0] {
        for (x, pull) in &mut pulls {
            assert_eq!(gradient!(|t: f64| t * t, 3.0), 6.0);
            assert_eq!(pull(&3.0), vec![6.0 * *x; 3000]);
        }
        drop(pulls.remove(dropped));
    }
    assert_eq!(runs, 4);
}

#[test]
fn a_body_may_change_its_point() {
    let mut x = [2.0, 3.0];
    let (_, mut pull) = pullback!(
        |x: &mut [f64; 2]| {
            x[0] *= x[1];
            x[0] * x[0]
        },
        &mut x
    );
    assert_eq!((x, pull(&1.0), pull(&2.0)), ([6.0, 3.0], [36.0, 24.0], [72.0, 48.0]));
}

#[test]
#[should_panic(expected = "the cotangent")]
fn a_cotangent_of_another_shape_panics() {
    pullback!(|x: f64| vec![x, x], 1.0).1(&vec![1.0]);
}
