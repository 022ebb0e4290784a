//! The least-squares error of a polynomial as a fit to the sign function on [-1, 1].

use ad_runtime::prelude::*;
use serde_json::Value;

use super::{Evaluation, Module};
use crate::input::Fields;
use crate::timing::Runs;

pub const MODULE: Module = &[("primal", time_primal), ("gradient", time_gradient)];

#[differentiate]
fn fit_error(coefficients: &[f64], samples: usize) -> f64 {
    let mut sum = 0.0;
    for i in 0..samples {
        let t = 2.0 * i as f64 / (samples - 1) as f64 - 1.0;
        let residual = residual(coefficients, t);
        sum += residual * residual;
    }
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

fn read(input: &Value) -> Result<(Vec<f64>, usize, Runs), String> {
    let input = Fields::of("`input`", input)?;
    Ok((input.nonempty("x")?, input.count("n", 2)?, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (x, samples, runs) = read(input)?;
    let (value, timings) = runs.time(|| fit_error(&x, samples));
    Ok(Evaluation::new(value, timings))
}

fn time_gradient(input: &Value) -> Result<Evaluation, String> {
    let (x, samples, runs) = read(input)?;
    let x = x.as_slice();
    let mut gradient = x.zero_tangent();
    let (_, timings) = runs.time(|| gradient_into!(|x| fit_error(x, samples), x, &mut gradient));
    Ok(Evaluation::new(gradient, timings))
}
