//! The input and output of the `llsq` eval.

use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::Fields;
use crate::objectives::llsq::fit_error;
use crate::timing::Runs;

pub const MODULE: Module = &[("primal", time_primal), ("gradient", time_gradient)];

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
    let mut gradient = vec![0.0; x.len()];
    let (_, timings) = runs.time(|| derivatives::llsq(&x, samples, &mut gradient));
    Ok(Evaluation::new(gradient, timings))
}
