//! The loss of a stack of LSTM layers with diagonal weights, predicting each item of a sequence
//! from those before it.

use ad_runtime::prelude::*;
use serde_json::Value;

use super::{Evaluation, Module};
use crate::input::{Fields, flatten};
use crate::timing::Runs;

pub const MODULE: Module = &[("objective", time_primal), ("jacobian", time_gradient)];

/// Forget, input, output and candidate, in the order of a layer's weights and of its biases.
const GATES: usize = 4;

/// Each vector is a series of rows of `width` entries.
#[derive(Tangent)]
struct Network {
    width: usize,
    /// For each layer, a row of weights for each gate, then a row of biases for each.
    layers: Vec<f64>,
    /// The input weights, the output weights and the output biases.
    ends: Vec<f64>,
    /// For each layer, its hidden state and then its cell state.
    #[tangent(skip)]
    initial_state: Vec<f64>,
}

#[differentiate]
fn loss(network: &Network, #[tangent(skip)] sequence: &[f64]) -> f64 {
    let width = network.width;
    let steps = sequence.len() / width - 1;
    let mut state = vec![0.0; network.initial_state.len()];
    state.copy_from_slice(&network.initial_state);
    let mut prediction = vec![0.0; width];
    let mut total = 0.0;
    for t in 0..steps {
        let item = &sequence[t * width..(t + 1) * width];
        let next = &sequence[(t + 1) * width..(t + 2) * width];
        predict(network, item, &mut state, &mut prediction);
        total += cross_entropy(&prediction, next);
    }
    total / (steps * width) as f64
}

/// Passes `item` up the stack, with `signal` holding what each layer hands to the next.
#[differentiate]
fn predict(
    network: &Network,
    #[tangent(skip)] item: &[f64],
    state: &mut [f64],
    signal: &mut [f64],
) {
    let width = signal.len();
    let item = &item[..width];
    let input_weights = &network.ends[..width];
    let output_weights = &network.ends[width..2 * width];
    let output_biases = &network.ends[2 * width..3 * width];
    let layer_length = 2 * GATES * width;
    let state_length = 2 * width;

    for i in 0..width {
        signal[i] = item[i] * input_weights[i];
    }
    for layer in 0..state.len() / state_length {
        step_layer(
            &network.layers[layer * layer_length..(layer + 1) * layer_length],
            &mut state[layer * state_length..(layer + 1) * state_length],
            signal,
        );
    }
    for i in 0..width {
        signal[i] = signal[i] * output_weights[i] + output_biases[i];
    }
}

#[differentiate]
fn step_layer(layer: &[f64], state: &mut [f64], signal: &mut [f64]) {
    let width = signal.len();
    let weights = &layer[..GATES * width];
    let biases = &layer[GATES * width..2 * GATES * width];
    for i in 0..width {
        let incoming = signal[i];
        let hidden = state[i];
        let forget: f64 = sigmoid(incoming * weights[i] + biases[i]);
        let input: f64 = sigmoid(hidden * weights[width + i] + biases[width + i]);
        let output: f64 = sigmoid(incoming * weights[2 * width + i] + biases[2 * width + i]);
        let candidate = (hidden * weights[3 * width + i] + biases[3 * width + i]).tanh();
        let cell = forget * state[width + i] + input * candidate;
        let outgoing = output * cell.tanh();
        state[i] = outgoing;
        state[width + i] = cell;
        signal[i] = outgoing;
    }
}

#[differentiate]
fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[differentiate]
fn cross_entropy(prediction: &[f64], #[tangent(skip)] target: &[f64]) -> f64 {
    let sum: f64 = prediction.iter().map(|score| score.exp()).sum();
    // The 2 is no part of a softmax, but it is part of the eval's definition.
    let log_normalizer = (sum + 2.0).ln();
    prediction.iter().zip(target).map(|(score, weight)| weight * (log_normalizer - score)).sum()
}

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
    let (_, timings) =
        runs.time(|| gradient_into!(|network| loss(network, &sequence), &network, &mut gradient));
    let output = [gradient.layers, gradient.ends].concat();
    Ok(Evaluation::new(output, timings))
}
