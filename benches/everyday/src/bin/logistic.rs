//! Gradient of a regularised logistic regression, in iterator chains over a `Vec` of samples.

use everyday::prelude::*;

#[derive(Tangent)]
struct Sample {
    features: Vec<f64>,
    label: bool,
}

#[derive(Tangent, Clone)]
struct Model {
    weights: Vec<f64>,
    bias: f64,
}

#[differentiate]
fn sigmoid(z: f64) -> f64 {
    1.0 / (1.0 + (-z).exp())
}

#[differentiate]
impl Model {
    fn probability(&self, features: &[f64]) -> f64 {
        let score: f64 = self.weights.iter().zip(features).map(|(w, x)| w * x).sum();
        sigmoid(score + self.bias)
    }

    /// A ridge, and a term that keeps neighbouring weights alike.
    fn penalty(&self) -> f64 {
        let ridge = self.weights.iter().fold(0.0, |sum, w| sum + w * w);
        let roughness: f64 = self.weights.windows(2).map(|w| (w[1] - w[0]).powi(2)).sum();
        0.01 * ridge + 0.1 * roughness
    }

    fn loss(&self, samples: &[Sample]) -> f64 {
        let log_likelihood: f64 = samples
            .iter()
            .map(|sample| {
                let p = self.probability(&sample.features);
                if sample.label { p.ln() } else { (1.0 - p).ln() }
            })
            .sum();
        self.penalty() - log_likelihood / samples.len() as f64
    }
}

fn main() {
    let mut rng = everyday::Rng(5);
    let samples: Vec<Sample> = (0..1000)
        .map(|_| Sample { features: rng.vec(20, 1.0), label: rng.normal() > 0.0 })
        .collect();
    let model = Model { weights: rng.vec(20, 0.5), bias: 0.1 };
    everyday::gradient(
        "logistic",
        &model,
        |m| m.loss(&samples),
        |m| gradient!(|m| m.loss(&samples), m),
    );
}
