//! The input and output of the `lse` eval.

use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::Fields;
use crate::objectives::lse::log_sum_exp;
use crate::timing::Runs;

pub const MODULE: Module = &[("primal", time_primal), ("gradient", time_gradient)];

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
    let mut gradient = vec![0.0; x.len()];
    let (_, timings) = runs.time(|| derivatives::lse(&x, &mut gradient));
    Ok(Evaluation::new(gradient, timings))
}
