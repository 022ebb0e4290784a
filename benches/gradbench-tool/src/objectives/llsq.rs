//! The least-squares error of a polynomial as a fit to the sign function on [-1, 1].

use ad_runtime::prelude::*;

#[differentiate(streaming)]
pub fn fit_error(coefficients: &[f64], samples: usize) -> f64 {
    let sum: f64 = (0..samples)
        .map(|i| residual(coefficients, 2.0 * i as f64 / (samples - 1) as f64 - 1.0).powi(2))
        .sum();
    0.5 * sum
}

#[differentiate]
fn residual(coefficients: &[f64], #[tangent(skip)] t: f64) -> f64 {
    // `signum` is 1 at zero, which an odd number of samples hits.
    let mut residual = if t == 0.0 { 0.0 } else { t.signum() };
    let mut power = 1.0;
    for j in 0..coefficients.len() {
        residual -= coefficients[j] * power;
        power *= t;
    }
    residual
}
