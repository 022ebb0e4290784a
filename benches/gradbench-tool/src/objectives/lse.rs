//! The logarithm of a sum of exponentials.

use ad_runtime::prelude::*;

#[differentiate]
pub fn log_sum_exp(x: &[f64]) -> f64 {
    // With the largest exponent at zero, no term overflows.
    let shift: f64 = largest(x);
    let sum: f64 = x.iter().map(|x| (x - shift).exp()).sum();
    shift + sum.ln()
}

#[differentiate]
fn largest(x: &[f64]) -> f64 {
    let mut largest = x[0];
    for i in 1..x.len() {
        largest = largest.max(x[i]);
    }
    largest
}
