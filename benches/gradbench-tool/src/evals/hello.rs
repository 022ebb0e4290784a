//! The input and output of the `hello` eval.

use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::objectives::hello::square;
use crate::timing::Runs;

pub const MODULE: Module = &[("square", time_primal), ("double", time_gradient)];

fn read(input: &Value) -> Result<f64, String> {
    input.as_f64().ok_or("`input` must be a number".into())
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let x = read(input)?;
    let (value, timings) = Runs::default().time(|| square(x));
    Ok(Evaluation::new(value, timings))
}

fn time_gradient(input: &Value) -> Result<Evaluation, String> {
    let x = read(input)?;
    let (slope, timings) = Runs::default().time(|| derivatives::hello(x));
    Ok(Evaluation::new(slope, timings))
}
