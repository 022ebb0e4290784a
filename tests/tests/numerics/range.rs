//! Slopes that leave the range of a float, or cancel, while the derivative does not.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within};
use nalgebra::Vector1;
use num_complex::Complex64;

/// Each form of the reciprocal of `odds`.
#[differentiate]
fn reciprocal(form: usize, odds: &[f64]) -> f64 {
    let mut total = 0.0;
    match form {
        0 => total = 1.0 / odds[0],
        1 => total = odds[0].recip(),
        2 => total = odds[0].powi(-1),
        3 => total = Vector1::new(1.0).unscale(odds[0]).x,
        4 => total = odds[0].powf(-1.0),
        _ => {
            for i in 0..odds.len() {
                total += (1.0 / odds[i] + odds[i].recip() + odds[i].powi(-1) + odds[i].powf(-1.0))
                    / 20.0;
            }
        }
    }
    total
}

#[test]
fn the_logarithm_of_a_tiny_or_huge_reciprocal() {
    #[differentiate]
    fn there_and_back(form: usize, x: f64) -> f64 {
        reciprocal(form, &[(-x).exp(); 5]).ln()
    }
    for form in 0..6 {
        for x in [-700.0, -372.0, -300.0, 372.0, 700.0] {
            let got = [
                gradient!(|x| there_and_back(form, x), x),
                derivative!(|x| there_and_back(form, x), x),
                hvp!(|x| there_and_back(form, x), x, &1.0),
            ];
            assert_close(&format!("form {form} at {x}"), &got, &[1.0, 1.0, 0.0]);
        }
    }
}

#[test]
fn inverse_complex_functions_far_from_the_origin() {
    #[differentiate]
    fn inverses(z: Complex64) -> [Complex64; 6] {
        [z.asinh(), z.asin(), z.acos(), z.acosh(), z.atanh(), z.atan()]
    }
    for angle in [0.1, 1.5, 1.7, 3.1, -0.1, -1.5, -3.1] {
        let z = Complex64::from_polar(1e7, angle);
        let (_, slopes) = jvp!(inverses, z, &Complex64::ONE);
        let (up, right) = (Complex64::I * z.im.signum(), z.re.signum());
        let wanted = [right / z, up / z, -up / z, z.inv(), -z.powi(-2), z.powi(-2)];
        for (slope, want) in slopes.iter().zip(wanted) {
            assert_within(&format!("at {z}"), &(slope / want).to_flat(), &[1.0, 0.0], 1e-12);
        }
    }
}

#[test]
fn tanh_keeps_its_digits_in_single_precision() {
    for x in (0..60).map(|step| 0.1 * step as f32) {
        let ratio = f64::from(gradient!(|x: f32| x.tanh(), x)) * f64::from(x).cosh().powi(2);
        assert_within(&format!("at {x}"), &[ratio], &[1.0], 2e-6);
    }
}

#[test]
fn the_arctangent_of_a_huge_number_keeps_its_slope() {
    #[differentiate]
    fn remainder(t: f64) -> f64 {
        1e200 * (1e200 * t).atan()
    }
    let got = [gradient!(remainder, 2.0), derivative!(remainder, 2.0), hvp!(remainder, 2.0, &1.0)];
    assert_close("slopes", &got, &[0.25, 0.25, -0.25]);
}
