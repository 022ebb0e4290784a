//! Gradient of a Gaussian process's marginal likelihood, with `DMatrix::from_fn` and Cholesky.

use everyday::prelude::*;
use nalgebra::{DMatrix, DVector};

#[derive(Tangent, Clone)]
struct Kernel {
    length_scales: DVector<f64>,
    signal: f64,
    noise: f64,
}

#[differentiate]
impl Kernel {
    /// The squared exponential, with a length scale for each dimension.
    fn covariance(&self, a: &DVector<f64>, b: &DVector<f64>) -> f64 {
        let distance = (a - b).component_div(&self.length_scales).norm_squared();
        self.signal.powi(2) * (-0.5 * distance).exp()
    }
}

#[differentiate]
fn negative_log_likelihood(
    kernel: &Kernel,
    inputs: &[DVector<f64>],
    targets: &DVector<f64>,
) -> f64 {
    let n = inputs.len();
    let gram = DMatrix::from_fn(n, n, |i, j| kernel.covariance(&inputs[i], &inputs[j]));
    let noisy = gram + DMatrix::identity(n, n) * kernel.noise.powi(2);
    let cholesky = noisy.cholesky().expect("a covariance is positive definite");
    let alpha = cholesky.solve(targets);
    let half_log_determinant: f64 = cholesky.l().diagonal().iter().map(|d| d.ln()).sum();
    0.5 * targets.dot(&alpha) + half_log_determinant + 0.5 * n as f64 * std::f64::consts::TAU.ln()
}

fn main() {
    let mut rng = everyday::Rng(7);
    let inputs: Vec<_> = (0..48).map(|_| DVector::from_vec(rng.vec(3, 2.0))).collect();
    let targets = DVector::from_fn(inputs.len(), |i, _| inputs[i].sum().sin() + 0.1 * rng.normal());
    let kernel =
        Kernel { length_scales: DVector::from_vec(vec![0.8, 1.1, 1.5]), signal: 1.2, noise: 0.3 };
    everyday::gradient(
        "gaussian_process",
        &kernel,
        |k| negative_log_likelihood(k, &inputs, &targets),
        |k| gradient!(|k| negative_log_likelihood(k, &inputs, &targets), k),
    );
}
