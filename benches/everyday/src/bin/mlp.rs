//! Gradient of a perceptron's cross-entropy, with `Vec<Vec<f64>>` weights and an enum of activations.

use everyday::prelude::*;

#[derive(Tangent, Clone, Copy)]
enum Activation {
    Relu,
    Tanh,
    Identity,
}

#[derive(Tangent, Clone)]
struct Layer {
    weights: Vec<Vec<f64>>,
    biases: Vec<f64>,
    activation: Activation,
}

#[derive(Tangent, Clone)]
struct Network {
    layers: Vec<Layer>,
}

#[differentiate]
impl Activation {
    fn apply(self, x: f64) -> f64 {
        match self {
            Self::Relu => x.max(0.0),
            Self::Tanh => x.tanh(),
            Self::Identity => x,
        }
    }
}

#[differentiate]
impl Layer {
    fn forward(&self, input: &[f64]) -> Vec<f64> {
        self.weights
            .iter()
            .zip(&self.biases)
            .map(|(row, bias)| row.iter().zip(input).map(|(w, x)| w * x).sum::<f64>() + bias)
            .map(|z| self.activation.apply(z))
            .collect()
    }
}

#[differentiate]
impl Network {
    fn forward(&self, input: &[f64]) -> Vec<f64> {
        self.layers.iter().fold(input.to_vec(), |signal, layer| layer.forward(&signal))
    }

    fn loss(&self, batch: &[(Vec<f64>, usize)]) -> f64 {
        let mut total = 0.0;
        for (input, class) in batch {
            let logits = self.forward(input);
            let largest = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let partition: f64 = logits.iter().map(|z| (z - largest).exp()).sum();
            total += largest + partition.ln() - logits[*class];
        }
        total / batch.len() as f64
    }
}

fn main() {
    let mut rng = everyday::Rng(6);
    let shapes =
        [(16, 32, Activation::Relu), (32, 32, Activation::Tanh), (32, 4, Activation::Identity)];
    let layers = shapes.map(|(inputs, outputs, activation)| Layer {
        weights: (0..outputs).map(|_| rng.vec(inputs, 0.4)).collect(),
        biases: rng.vec(outputs, 0.1),
        activation,
    });
    let network = Network { layers: layers.into() };
    let batch: Vec<_> = (0..32).map(|i| (rng.vec(16, 1.0), i % 4)).collect();
    everyday::gradient("mlp", &network, |n| n.loss(&batch), |n| gradient!(|n| n.loss(&batch), n));
}
