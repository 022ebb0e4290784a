//! The input and output of the `ode` eval.

use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::Fields;
use crate::objectives::ode::solve;
use crate::timing::Runs;

pub const MODULE: Module = &[("primal", time_primal), ("gradient", time_gradient)];

fn read(input: &Value) -> Result<(Vec<f64>, usize, Runs), String> {
    let input = Fields::of("`input`", input)?;
    Ok((input.nonempty("x")?, input.count("s", 1)?, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (x, steps, runs) = read(input)?;
    let (y, timings) = runs.time(|| solve(&x, steps));
    Ok(Evaluation::new(y, timings))
}

fn time_gradient(input: &Value) -> Result<Evaluation, String> {
    let (x, steps, runs) = read(input)?;
    let mut gradient = vec![0.0; x.len()];
    let (_, timings) = runs.time(|| derivatives::ode(&x, steps, &mut gradient));
    Ok(Evaluation::new(gradient, timings))
}
