//! The loss of a stack of LSTM layers with diagonal weights, predicting each item of a sequence
//! from those before it.

use ad_runtime::prelude::*;

/// Forget, input, output and candidate, in the order of a layer's weights and of its biases.
pub const GATES: usize = 4;

/// Each vector is a series of rows of `width` entries.
#[derive(Tangent)]
pub struct Network {
    pub width: usize,
    /// For each layer, a row of weights for each gate, then a row of biases for each.
    pub layers: Vec<f64>,
    /// The input weights, the output weights and the output biases.
    pub ends: Vec<f64>,
    /// For each layer, its hidden state and then its cell state.
    #[tangent(skip)]
    pub initial_state: Vec<f64>,
}

#[differentiate]
pub fn loss(network: &Network, sequence: &[f64]) -> f64 {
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
fn predict(network: &Network, item: &[f64], state: &mut [f64], signal: &mut [f64]) {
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
fn cross_entropy(prediction: &[f64], target: &[f64]) -> f64 {
    let sum: f64 = prediction.iter().map(|score| score.exp()).sum();
    // The 2 is no part of a softmax, but it is part of the eval's definition.
    let log_normalizer = (sum + 2.0).ln();
    prediction.iter().zip(target).map(|(score, weight)| weight * (log_normalizer - score)).sum()
}
