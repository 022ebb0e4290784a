//! The input and output of the `lstm` eval.

use ad_runtime::prelude::*;
use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::{Fields, flatten};
use crate::objectives::lstm::{GATES, Network, loss};
use crate::timing::Runs;

pub const MODULE: Module = &[("objective", time_primal), ("jacobian", time_gradient)];

fn read(input: &Value) -> Result<(Network, Vec<f64>, Runs), String> {
    let input = Fields::of("`input`", input)?;
    let sequence: Vec<Vec<f64>> = input.get("sequence")?;
    let width = match sequence.as_slice() {
        [] | [_] => return Err("`sequence` needs at least 2 items".into()),
        [first, ..] if first.is_empty() => return Err("`sequence[0]` is empty".into()),
        [first, ..] => first.len(),
    };
    let layers: Vec<Vec<f64>> = input.nonempty("main_params")?;
    if !layers.len().is_multiple_of(2) {
        return Err("`main_params` has an odd length, expected 2 rows for each layer".into());
    }
    let network = Network {
        width,
        layers: flatten("main_params", &layers, GATES * width)?,
        ends: input.matrix("extra_params", 3, width)?,
        initial_state: input.matrix("state", layers.len(), width)?,
    };
    let sequence = flatten("sequence", &sequence, width)?;
    Ok((network, sequence, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (network, sequence, runs) = read(input)?;
    let (value, timings) = runs.time(|| loss(&network, &sequence));
    Ok(Evaluation::new(value, timings))
}

fn time_gradient(input: &Value) -> Result<Evaluation, String> {
    let (network, sequence, runs) = read(input)?;
    let mut gradient = network.zero_tangent();
    let (_, timings) = runs.time(|| derivatives::lstm(&network, &sequence, &mut gradient));
    let output = [gradient.layers, gradient.ends].concat();
    Ok(Evaluation::new(output, timings))
}
