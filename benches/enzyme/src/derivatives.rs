//! Each eval's derivative, as the shared evals call it.

use ad_runtime::Tangent;
use nalgebra::DMatrix;

use crate::kernels;
use crate::objectives::ba::{Scene, SparseMatrix};
use crate::objectives::descent::Mode::{self, Forward, Reverse};
use crate::objectives::gmm::{Mixture, Wishart};
use crate::objectives::ht::{Measurements, Model, Pose, Shares};
use crate::objectives::lstm::Network;
use crate::objectives::saddle::Point;

pub const TOOL: &str = "enzyme";

impl Tangent for Mixture {
    fn zero_tangent(&self) -> Self {
        let [alpha, mu, q, l] = [&self.alpha, &self.mu, &self.q, &self.l].map(|x| zeros(x));
        Self { dimension: self.dimension, alpha, mu, q, l }
    }
}

impl Tangent for Network {
    fn zero_tangent(&self) -> Self {
        let (layers, ends) = (zeros(&self.layers), zeros(&self.ends));
        Self { width: self.width, layers, ends, initial_state: zeros(&self.initial_state) }
    }
}

fn zeros(like: &[f64]) -> Vec<f64> {
    vec![0.0; like.len()]
}

pub fn ba(scene: &Scene, jacobian: &mut SparseMatrix) {
    kernels::ba()(scene, jacobian);
}

pub fn det(matrix: &[f64], size: usize, gradient: &mut [f64]) {
    kernels::det()(matrix, size, gradient);
}

pub fn gmm(mixture: &Mixture, points: &[f64], prior: &Wishart, gradient: &mut Mixture) {
    kernels::gmm()(mixture, points, prior, gradient);
}

pub fn hello(x: f64) -> f64 {
    kernels::hello()(x)
}

pub fn ht(pose: &Pose, shares: &[Shares], model: &Model, measured: &Measurements) -> DMatrix<f64> {
    let entries = kernels::ht()(pose, shares, model, measured);
    let height = 3 * measured.points.len();
    DMatrix::from_vec(height, entries.len() / height, entries)
}

pub fn kmeans(centroids: &[f64], points: &[f64], d: usize, along: &[f64]) -> (Vec<f64>, Vec<f64>) {
    kernels::kmeans()(centroids, points, d, along)
}

pub fn llsq(x: &[f64], samples: usize, gradient: &mut [f64]) {
    kernels::llsq()(x, samples, gradient);
}

pub fn lse(x: &[f64], gradient: &mut [f64]) {
    kernels::lse()(x, gradient);
}

pub fn lstm(network: &Network, sequence: &[f64], gradient: &mut Network) {
    kernels::lstm()(network, sequence, gradient);
}

pub fn ode(x: &[f64], steps: usize, gradient: &mut [f64]) {
    kernels::ode()(x, steps, gradient);
}

/// The eval only checks its input with this, and both modes give the same flight.
pub fn squared_miss(control: f64, _: Mode) -> f64 {
    kernels::particle_miss()(control)
}

pub fn particle(start: f64, outer: Mode, inner: Mode) -> f64 {
    let kernel = match (outer, inner) {
        (Forward, Forward) => kernels::particle_ff(),
        (Forward, Reverse) => kernels::particle_fr(),
        (Reverse, Forward) => kernels::particle_rf(),
        (Reverse, Reverse) => kernels::particle_rr(),
    };
    kernel(start)
}

pub fn saddle(start: Point, outer: Mode, inner: Mode) -> [Point; 2] {
    let kernel = match (outer, inner) {
        (Forward, Forward) => kernels::saddle_ff(),
        (Forward, Reverse) => kernels::saddle_fr(),
        (Reverse, Forward) => kernels::saddle_rf(),
        (Reverse, Reverse) => kernels::saddle_rr(),
    };
    kernel(start)
}
