//! A neural ODE in the plane, `u' = network(u³)`, and the arc of an ellipse that it should follow.

use ad_runtime::prelude::*;
use nalgebra::{SMatrix, SVector, Vector2};

#[derive(Tangent)]
pub struct Dense<const IN: usize, const OUT: usize> {
    weight: SMatrix<f64, OUT, IN>,
    bias: SVector<f64, OUT>,
    name: &'static str,
}

/// 252 parameters. The names and the note take no space in the tangent.
#[derive(Tangent)]
pub struct Network {
    hidden: Dense<2, 50>,
    output: Dense<50, 2>,
    note: Option<Box<dyn std::any::Any>>,
}

#[derive(Tangent)]
struct OdeProblem<'a, const STEPS: usize> {
    #[tangent(skip)]
    start: Vector2<f64>,
    #[tangent(skip)]
    span: (f64, f64),
    network: &'a Network,
}

#[differentiate]
impl<const IN: usize, const OUT: usize> Dense<IN, OUT> {
    fn apply(&self, x: &SVector<f64, IN>) -> SVector<f64, OUT> {
        self.weight * x + self.bias
    }
}

#[differentiate]
impl<const STEPS: usize> OdeProblem<'_, STEPS> {
    fn slope(&self, u: Vector2<f64>) -> Vector2<f64> {
        let hidden = self.network.hidden.apply(&u.map(|u| u.powi(3))).map(f64::tanh);
        self.network.output.apply(&hidden)
    }

    /// The state after each step of the classical Runge-Kutta method.
    fn solve(&self) -> Vec<Vector2<f64>> {
        let h = (self.span.1 - self.span.0) / STEPS as f64;
        let mut u = self.start;
        let mut path = Vec::new();
        for _ in 0..STEPS {
            let k1 = self.slope(u);
            let k2 = self.slope(u + k1 * (h / 2.0));
            let k3 = self.slope(u + k2 * (h / 2.0));
            let k4 = self.slope(u + k3 * h);
            u += (k1 + 2.0 * k2 + 2.0 * k3 + k4) * (h / 6.0);
            path.push(u);
        }
        path
    }
}

#[differentiate]
pub fn trajectory(network: &Network) -> Vec<Vector2<f64>> {
    OdeProblem::<30> { start: Vector2::new(2.0, 0.0), span: (0.0, 1.5), network }.solve()
}

#[differentiate]
pub fn loss(network: &Network, data: &[Vector2<f64>]) -> f64 {
    trajectory(network).iter().zip(data).map(|(u, seen)| (u - seen).norm_squared()).sum()
}

/// Small weights that look random, and are the same on every run.
pub fn untrained() -> Network {
    let mut network = Network {
        hidden: Dense { weight: SMatrix::zeros(), bias: SVector::zeros(), name: "hidden" },
        output: Dense { weight: SMatrix::zeros(), bias: SVector::zeros(), name: "output" },
        note: None,
    };
    let weights: Vec<f64> = (0..252).map(|i| 0.2 * (0.37 * (i * i) as f64).sin()).collect();
    network.set_flat(&weights);
    network
}

/// One point for each step of the trajectory.
pub fn observations() -> Vec<Vector2<f64>> {
    (1..=30).map(|i| 0.1 * f64::from(i)).map(|t| Vector2::new(2.0 * t.cos(), t.sin())).collect()
}
