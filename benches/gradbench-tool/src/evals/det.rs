//! The input and output of the `det` eval.

use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::Fields;
use crate::objectives::det::determinant;
use crate::timing::Runs;

pub const MODULE: Module = &[("primal", time_primal), ("gradient", time_gradient)];

/// The largest in the eval. The time and the tape grow with the factorial of the size.
const MAX_SIZE: usize = 11;

fn read(input: &Value) -> Result<(Vec<f64>, usize, Runs), String> {
    let input = Fields::of("`input`", input)?;
    let size = input.bounded_count("ell", MAX_SIZE)?;
    Ok((input.vector("A", size * size)?, size, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (matrix, size, runs) = read(input)?;
    let (value, timings) = runs.time(|| determinant(&matrix, size));
    Ok(Evaluation::new(value, timings))
}

fn time_gradient(input: &Value) -> Result<Evaluation, String> {
    let (matrix, size, runs) = read(input)?;
    let mut gradient = vec![0.0; matrix.len()];
    let (_, timings) = runs.time(|| derivatives::det(&matrix, size, &mut gradient));
    Ok(Evaluation::new(gradient, timings))
}
