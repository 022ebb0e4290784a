//! Each eval's derivative. The tool in `benches/enzyme` replaces this file and shares the rest.

use ad_runtime::prelude::*;
use nalgebra::DMatrix;

use crate::objectives::ba::{
    Block, Observation, Scene, SparseMatrix, fill_jacobian, reprojection_error, weight_error,
};
use crate::objectives::det::determinant;
use crate::objectives::gmm::{Mixture, MixtureTangent, Wishart, log_posterior};
use crate::objectives::hello::square;
use crate::objectives::ht::{Measurements, Model, Pose, Shares, residuals, shifted};
use crate::objectives::kmeans::cost;
use crate::objectives::llsq::fit_error;
use crate::objectives::lse::log_sum_exp;
use crate::objectives::lstm::{Network, NetworkTangent, loss};
use crate::objectives::ode::last_component;
pub use crate::objectives::particle::best_control as particle;
pub use crate::objectives::saddle::saddle_point as saddle;

pub const TOOL: &str = "ad-runtime";

pub fn ba(scene: &Scene, jacobian: &mut SparseMatrix) {
    fill_jacobian(scene, jacobian, block, |weight| derivative!(weight_error, weight));
}

fn block(scene: &Scene, seen: &Observation) -> Block {
    let feature = seen.feature;
    let slopes = jacobian!(
        |(camera, point, weight)| reprojection_error(camera, point, weight, feature),
        (&scene.cameras[seen.camera], &scene.points[seen.point], seen.weight)
    );
    std::array::from_fn(|row| std::array::from_fn(|column| slopes[(row, column)]))
}

pub fn det(matrix: &[f64], size: usize, gradient: &mut Vec<f64>) {
    gradient_into!(|matrix| determinant(matrix, size), matrix, gradient);
}

pub fn gmm(mixture: &Mixture, points: &[f64], prior: &Wishart, gradient: &mut MixtureTangent) {
    gradient_into!(|mixture| log_posterior(mixture, points, prior), mixture, gradient);
}

pub fn hello(x: f64) -> f64 {
    gradient!(square, x)
}

/// Two columns for the shares, and then the pose's.
pub fn ht(pose: &Pose, shares: &[Shares], model: &Model, measured: &Measurements) -> DMatrix<f64> {
    // A residual depends on no shares but its own point's, so shifting them all at once gives the
    // two columns that the eval packs those slopes into.
    jacobian!(
        |(shift, pose)| residuals(pose, &shifted(shares, shift), model, measured),
        ([0.0; 2], pose),
        mode = forward
    )
}

/// The gradient, and the Hessian's product with `along`.
pub fn kmeans(centroids: &[f64], points: &[f64], d: usize, along: &[f64]) -> (Vec<f64>, Vec<f64>) {
    jvp!(|centroids| gradient!(|centroids| cost(centroids, points, d), centroids), centroids, along)
}

pub fn llsq(x: &[f64], samples: usize, gradient: &mut Vec<f64>) {
    gradient_into!(|x| fit_error(x, samples), x, gradient);
}

pub fn lse(x: &[f64], gradient: &mut Vec<f64>) {
    gradient_into!(log_sum_exp, x, gradient);
}

pub fn lstm(network: &Network, sequence: &[f64], gradient: &mut NetworkTangent) {
    gradient_into!(|network| loss(network, sequence), network, gradient);
}

pub fn ode(x: &[f64], steps: usize, gradient: &mut Vec<f64>) {
    gradient_into!(|x| last_component(x, steps), x, gradient);
}
