//! The logarithm of a sum of exponentials.

use ad_runtime::prelude::*;
use serde_json::Value;

use super::{Evaluation, Module};
use crate::input::Fields;
use crate::timing::Runs;

pub const MODULE: Module = &[("primal", time_primal), ("gradient", time_gradient)];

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

fn read(input: &Value) -> Result<(Vec<f64>, Runs), String> {
    let input = Fields::of("`input`", input)?;
    Ok((input.nonempty("x")?, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (x, runs) = read(input)?;
    let (value, timings) = runs.time(|| log_sum_exp(&x));
    Ok(Evaluation::new(value, timings))
}

fn time_gradient(input: &Value) -> Result<Evaluation, String> {
    let (x, runs) = read(input)?;
    let x = x.as_slice();
    let mut gradient = x.zero_tangent();
    let (_, timings) = runs.time(|| gradient_into!(log_sum_exp, x, &mut gradient));
    Ok(Evaluation::new(gradient, timings))
}
