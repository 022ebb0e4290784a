//! The log posterior of a Gaussian mixture with a Wishart prior on its precision matrices.
//!
//! A component's precision matrix is `QᵀQ`, where the factor `Q` is lower triangular.

use std::f64::consts::{PI, SQRT_2, TAU};

use ad_runtime::prelude::*;

use super::lse::log_sum_exp;

/// Each vector holds its components' entries one component after another.
#[derive(Tangent)]
pub struct Mixture {
    pub dimension: usize,
    /// The logarithms of the weights, before they are normalised.
    pub alpha: Vec<f64>,
    /// The means.
    pub mu: Vec<f64>,
    /// The logarithms of the factors' diagonals.
    pub q: Vec<f64>,
    /// The factors' entries below the diagonal, by column.
    pub l: Vec<f64>,
}

pub struct Wishart {
    pub gamma: f64,
    /// The degrees of freedom beyond `dimension + 1`.
    pub extra_degrees: usize,
}

#[differentiate]
pub fn log_posterior(mixture: &Mixture, points: &[f64], prior: &Wishart) -> f64 {
    let mut diagonals = vec![0.0; mixture.q.len()];
    for i in 0..diagonals.len() {
        diagonals[i] = mixture.q[i].exp();
    }
    log_likelihood(mixture, &diagonals, points) + log_prior(mixture, &diagonals, prior)
}

#[differentiate]
fn log_likelihood(mixture: &Mixture, diagonals: &[f64], points: &[f64]) -> f64 {
    let d = mixture.dimension;
    let components = mixture.alpha.len();
    let count = points.len() / d;

    let lowers = lower_rows(mixture);
    let mut log_peaks = vec![0.0; components];
    for k in 0..components {
        log_peaks[k] = mixture.alpha[k] + sum(&mixture.q[k * d..(k + 1) * d]);
    }

    let mut centered = vec![0.0; components * d];

    let mut log_densities = vec![0.0; components];
    let mut total = 0.0;
    for i in 0..count {
        let point = &points[i * d..(i + 1) * d];
        center(point, &mixture.mu, &mut centered);
        score(&log_peaks, diagonals, &lowers, &centered, &mut log_densities);
        total += log_sum_exp(&log_densities);
    }
    total - count as f64 * (0.5 * d as f64 * TAU.ln() + log_sum_exp(&mixture.alpha))
}

#[differentiate]
fn log_prior(mixture: &Mixture, diagonals: &[f64], prior: &Wishart) -> f64 {
    let trace = squared_norm(diagonals) + squared_norm(&mixture.l);
    mixture.alpha.len() as f64 * log_normalizer(prior, mixture.dimension)
        + prior.extra_degrees as f64 * sum(&mixture.q)
        - 0.5 * prior.gamma * prior.gamma * trace
}

/// `l` with each factor's entries by row. A product is then a series of dot products, which
/// beats updating the output once for each column.
#[differentiate]
fn lower_rows(mixture: &Mixture) -> Vec<f64> {
    let d = mixture.dimension;
    let mut by_row = vec![0.0; mixture.l.len()];
    let mut next = 0;
    for k in 0..mixture.alpha.len() {
        let start = k * triangle_length(d);
        for column in 0..d {
            for row in column + 1..d {
                by_row[start + triangle_length(row) + column] = mixture.l[next];
                next += 1;
            }
        }
    }
    by_row
}

/// The point's offset from each mean.
#[differentiate]
fn center(point: &[f64], means: &[f64], out: &mut [f64]) {
    let d = point.len();
    for k in 0..means.len() / d {
        let mean = &means[k * d..][..d];
        let offset = &mut out[k * d..][..d];
        for i in 0..d {
            offset[i] = point[i] - mean[i];
        }
    }
}

/// Each component's log density, `log_peak - |Qx|² / 2` for the offset `x`.
#[differentiate]
fn score(log_peaks: &[f64], diagonals: &[f64], lowers: &[f64], offsets: &[f64], out: &mut [f64]) {
    let d = offsets.len() / out.len();
    let triangle: usize = triangle_length(d);
    for k in 0..out.len() {
        let x = &offsets[k * d..][..d];
        let diagonal = &diagonals[k * d..][..d];
        let lower = &lowers[k * triangle..][..triangle];
        let mut squares = 0.0;
        for i in 0..d {
            let row = &lower[i * (i + 1) / 2 - i..][..i];
            let mut entry = diagonal[i] * x[i];
            for j in 0..i {
                entry += row[j] * x[j];
            }
            squares += entry * entry;
        }
        out[k] = log_peaks[k] - 0.5 * squares;
    }
}

#[differentiate]
fn sum(x: &[f64]) -> f64 {
    x.iter().sum()
}

#[differentiate]
fn squared_norm(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

pub fn triangle_length(dimension: usize) -> usize {
    dimension * (dimension - 1) / 2
}

/// The logarithm of the constant factor in the prior's density.
fn log_normalizer(prior: &Wishart, dimension: usize) -> f64 {
    let d = dimension as f64;
    let degrees = d + 1.0 + prior.extra_degrees as f64;
    degrees * d * (prior.gamma / SQRT_2).ln() - log_multivariate_gamma(0.5 * degrees, dimension)
}

fn log_multivariate_gamma(x: f64, dimension: usize) -> f64 {
    let terms = (0..dimension).map(|j| libm::lgamma(x - 0.5 * j as f64));
    0.5 * triangle_length(dimension) as f64 * PI.ln() + terms.sum::<f64>()
}
