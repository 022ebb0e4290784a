//! A zero beats an infinite or NaN factor.

use crate::derivatives;
use ad_runtime::prelude::*;
use ad_tests::{assert_close, check};
use nalgebra::{DMatrix, DVector};

const SCORES: [f64; 7] = [0.5, f64::NEG_INFINITY, 0.2, -0.4, 0.9, f64::NEG_INFINITY, 0.1];
const SAMPLES: [f64; 7] = [1.0, f64::NAN, 4.0, 0.5, 2.0, -1.0, f64::NAN];

#[test]
fn masked_scores_have_no_weight() {
    #[differentiate]
    fn partition(x: &[f64], scores: &[f64]) -> f64 {
        let mut total = (scores[1] * x[0]).exp() + x[0].mul_add(scores[1], x[1]).tanh() + 1.0;
        for i in 0..scores.len() {
            total += (scores[i] * x[0]).exp() + (scores[i] / x[1]).exp();
        }
        (total + (DVector::from_column_slice(scores) * x[1]).map(f64::exp).sum()).ln()
    }
    check!(|x| partition(x, &SCORES), [1.0, 0.7]);
}

#[test]
fn missing_samples_are_left_out() {
    #[differentiate]
    fn misfit(x: &[f64], samples: &[f64]) -> f64 {
        let mut terms = vec![0.0; samples.len()];
        for i in 0..samples.len() {
            terms[i] = (x[0] * samples[i] - x[1]).powi(2) * (x[1] + samples[i]).sin();
        }
        terms.push((x[0] * samples[1]).sin_cos().0 * x[1]);
        terms.push(DVector::from_column_slice(&samples[..2]).dot(&DVector::from_column_slice(x)));
        terms.iter().filter(|term| !term.is_nan()).sum()
    }
    check!(|x| misfit(x, &SAMPLES), [0.5, 1.5]);
}

#[test]
fn a_missing_row_stays_out_of_a_product() {
    #[differentiate]
    fn misfit(x: &[f64], data: &DMatrix<f64>) -> f64 {
        let len = data.nrows();
        let weights = DMatrix::from_fn(len, len, |i, j| x[(i + j) % 2] / (1 + i + j) as f64);
        (data * weights).iter().filter(|entry| !entry.is_nan()).map(|entry| entry.sin()).sum()
    }
    // Small and large products have rules of their own.
    for len in [3, 13] {
        let mut data = DMatrix::from_fn(len, len, |i, j| ((i * j) as f64).cos());
        data[(1, 2)] = f64::NAN;
        check!(|x| misfit(x, &data), [0.5, 1.5]);
    }
}

#[test]
fn an_infinite_slope_meets_a_zero_in_either_order() {
    #[differentiate]
    fn flat(x: &[f64]) -> f64 {
        let mut squares = 0.0;
        for i in 0..x.len() {
            squares += x[i] * x[i];
        }
        x[0] * x[0].sqrt()
            + squares.sqrt()
            + DVector::from_element(1, x[1]).variance().sqrt()
            + x[1]
    }
    for gradient in derivatives!(flat, &[0.0; 2]).gradients {
        assert_close("gradient", &gradient, &[0.0, 1.0]);
    }
}

#[test]
fn a_complex_product_with_a_masked_score_has_no_weight() {
    #[differentiate]
    fn weight(x: &[f64]) -> f64 {
        (nalgebra::Complex::new(x[0], x[1]) * SCORES[1]).re.exp() + x[0] * x[1]
    }
    check!(|x| weight(x), [1.0, 0.7]);
}

#[test]
fn an_infinite_tangent_meets_a_zero_inside_a_formula() {
    #[differentiate]
    fn flat(x: &[f64]) -> f64 {
        let steep = nalgebra::Complex::new(x[0].sqrt(), x[1]);
        (steep * nalgebra::Complex::new(0.0, 2.0)).re
    }
    for gradient in derivatives!(flat, &[0.0, 1.0]).gradients {
        assert_close("gradient", &gradient, &[0.0, -2.0]);
    }
}
