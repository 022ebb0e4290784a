//! A zero beats an infinity, although the first sweep or pass has no guards.

use ad_runtime::prelude::*;
use ad_tests::assert_close;
use nalgebra::{Matrix2, Vector2};

/// `x[0]² x[1]`, plus a term whose slope by `x[2]` is zero times infinity at zero.
#[differentiate]
fn masked(x: &[f64; 3]) -> f64 {
    x[0] * x[0] * x[1] + 0.0 * x[2].sqrt()
}

const AT: [f64; 3] = [3.0, 2.0, 0.0];

#[test]
fn each_operator() {
    assert_eq!(gradient!(masked, &AT), [12.0, 9.0, 0.0]);
    assert_eq!(jvp!(masked, &AT, &[1.0; 3]).1, 21.0);
    assert_eq!(hvp!(masked, &AT, &[1.0; 3]), [10.0, 6.0, 0.0]);
    assert_eq!(jacobian!(masked, &AT).as_slice(), [12.0, 9.0, 0.0]);
    assert_eq!(hessian!(masked, &AT).as_slice(), [4.0, 6.0, 0.0, 6.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn the_second_sweep_starts_from_clear_slots_and_repeats_no_effect() {
    #[differentiate]
    fn reused(x: &[f64], runs: &mut u32) -> f64 {
        *runs += 1;
        let mut buffer = vec![5.0; 2];
        buffer[0] = buffer[1] * x[0];
        buffer[1] = x[1];
        buffer[0] + 0.0 * x[2].sqrt()
    }
    let mut runs = 0;
    assert_eq!(gradient!(|x| reused(x, &mut runs), &AT[..]), [5.0, 0.0, 0.0]);
    assert_eq!(runs, 1);
}

#[test]
fn a_sum_without_a_log() {
    #[differentiate]
    fn roots(x: &[f64], weights: &[f64]) -> f64 {
        weights.iter().enumerate().map(|(i, weight)| weight * x[i % 3].sqrt() * x[1]).sum()
    }
    let (point, weights) = ([4.0, 1.0, 0.0], [1.0, 0.0, 0.0].repeat(10));
    assert_close("slopes", &gradient!(|x| roots(x, &weights), &point[..]), &[2.5, 20.0, 0.0]);
    assert_eq!(gradient!(|x| 0.0 * roots(x, &[1.0; 30]), &point[..]), [0.0; 3]);
}

#[test]
fn a_product_of_matrices() {
    let masks = Matrix2::new(2.0, 3.0, f64::NEG_INFINITY, 1.0);
    let slopes = gradient!(|v: Vector2<f64>| (masks * v)[0], Vector2::new(1.0, 1.0));
    assert_eq!(slopes, Vector2::new(2.0, 3.0));
}
