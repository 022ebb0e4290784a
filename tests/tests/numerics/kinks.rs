//! Smooth functions that are written with `max`, `min`, `abs` and norms.

use crate::derivatives;
use ad_runtime::prelude::*;
use ad_tests::check;
use nalgebra::{RealField, UnitQuaternion, Vector2, Vector3};
use num_complex::Complex;

#[test]
fn a_stable_logistic_loss_is_smooth_at_zero_weights() {
    #[differentiate]
    fn loss(w: &[f64]) -> f64 {
        let (z, margins) = (w[0] - 2.0 * w[1], Vector2::new(w[1], w[0].sin()));
        let mut total = z.max(0.0) - z + (-z.abs()).exp().ln_1p();
        for i in 0..w.len() {
            total += (-w[i].abs()).exp().ln_1p() - w[i].min(0.0);
        }
        total
            + margins.sup(&Vector2::zeros()).sum()
            + margins.abs().map(|m| (-m).exp().ln_1p()).sum()
    }
    fn naive(w: &[f64]) -> f64 {
        [2.0 * w[1] - w[0], -w[0], -w[1], w[1], w[0].sin()].iter().map(|z| z.exp().ln_1p()).sum()
    }
    derivatives!(loss, &[0.0; 2]).assert_match("loss", naive, &[0.0; 2]);
}

#[test]
fn extrema_in_loops_are_smooth_together() {
    #[differentiate]
    fn squares(x: &[f64]) -> f64 {
        let (mut high, mut low) = (f64::NEG_INFINITY, x[0].exp());
        for i in 0..x.len() {
            high = high.max(x[i]);
        }
        for i in 1..x.len() {
            low = low.min(x[i].exp());
        }
        high.exp().powi(2) + low * low
    }
    let naive = |x: &[f64]| (2.0 * x[0]).exp() + (2.0 * x[1]).exp();
    derivatives!(squares, &[0.5; 2]).assert_match("squares", naive, &[0.5; 2]);
}

#[test]
fn the_square_of_a_length_keeps_its_curvature_at_the_origin() {
    #[differentiate]
    fn squares(x: &[f64]) -> f64 {
        let v = Vector3::new(x[0], x[1], x[0] + x[1]);
        x[0].abs().powi(2)
            + x[0].hypot(2.0 * x[1]).powi(2)
            + v.norm().cos()
            + Complex::new(x[1], x[0] - x[1]).norm().powi(2)
            + UnitQuaternion::new(v).angle().powi(2)
            + Vector3::new(1.0, x[0], x[1]).angle(&Vector3::x()).powi(2)
    }
    fn naive(x: &[f64]) -> f64 {
        let (a, b) = (x[0], x[1]);
        let v = a * a + b * b + (a + b).powi(2);
        3.0 * a * a + 6.0 * b * b + (a - b).powi(2) + 0.5 * v
    }
    derivatives!(squares, &[0.0; 2]).assert_match("squares", naive, &[0.0; 2]);
}

#[test]
fn a_gradient_inside_another_operator_keeps_the_mean() {
    let inner = jvp!(|x: f64| gradient!(|y: f64| y.max(0.0) + 4.0 * y.abs(), x), 0.0, &1.0);
    assert_eq!(inner, (0.5, 0.0));
}

#[test]
fn inner_operators_give_the_mean_and_the_true_curvature() {
    #[differentiate]
    fn logistic(x: f64) -> f64 {
        x.exp().min(1.0) / (1.0 + (-x.abs()).exp()) * (x + 1.0)
    }
    let got = [
        derivative!(|x| gradient!(logistic, x), 0.0),
        gradient!(|x| gradient!(logistic, x), 0.0),
        derivative!(|x| derivative!(logistic, x), 0.0),
        gradient!(|x| derivative!(logistic, x), 0.0),
    ];
    assert_eq!(got, [0.5; 4]);

    let by_forward = jvp!(|x: f64| derivative!(|y: f64| y.max(0.0), x), 0.0, &1.0);
    let by_reverse = value_and_gradient!(|x: f64| derivative!(|y: f64| y.max(0.0), x), 0.0);
    assert_eq!([by_forward, by_reverse], [(0.5, 0.0); 2]);
}

#[test]
fn a_checkpoint_may_hold_an_operator_at_a_kink() {
    #[differentiate(checkpoint)]
    fn slope_at_zero(w: f64) -> f64 {
        derivative!(|x: f64| (w * x).max(0.0), 0.0) + w * w
    }
    // A second derivative at a true kink is that of the side, whose slope is `w`.
    assert_eq!(gradient!(|w| (0..3).map(|_| slope_at_zero(w)).sum::<f64>(), 2.0), 15.0);
}

#[differentiate]
fn inside_margins<T: RealField + Copy>(v: Vector3<T>, position: T) -> T {
    position.clamp(v.z, v.y - v.z) * v.x.clamp(v.z, v.y - v.z)
}

#[test]
fn the_bounds_of_a_real_field_may_cross() {
    check!(
        |x| inside_margins(Vector3::from_column_slice(x), x[0]),
        [1.0, 3.0, 0.8],
        [0.1, 1.0, 0.8],
        [0.9, 1.0, 0.8],
    );
}

#[test]
#[should_panic(expected = "min > max")]
fn the_bounds_of_a_primitive_may_not() {
    gradient!(|x: f64| x.clamp(1.0, 0.0), 0.5);
}
