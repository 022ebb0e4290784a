//! Gradient of a multilevel regression's log density, with small scalar helpers in the hot loop.

use everyday::prelude::*;
use std::f64::consts::{PI, TAU};

#[derive(Tangent)]
struct Observation {
    group: usize,
    x: f64,
    y: f64,
}

#[derive(Tangent, Clone)]
struct Group {
    intercept: f64,
    slope: f64,
}

#[derive(Tangent, Clone)]
struct Parameters {
    mean: Group,
    log_spread: f64,
    log_noise: f64,
    groups: Vec<Group>,
}

#[differentiate]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiate]
fn normal_lpdf(x: f64, mean: f64, sd: f64) -> f64 {
    -0.5 * square((x - mean) / sd) - sd.ln() - 0.5 * TAU.ln()
}

#[differentiate]
fn half_cauchy_lpdf(x: f64, scale: f64) -> f64 {
    (2.0 / (PI * scale)).ln() - square(x / scale).ln_1p()
}

#[differentiate]
fn log_density(p: &Parameters, data: &[Observation]) -> f64 {
    let (spread, noise) = (p.log_spread.exp(), p.log_noise.exp());
    let mut lp = normal_lpdf(p.mean.intercept, 0.0, 10.0) + normal_lpdf(p.mean.slope, 0.0, 10.0);
    lp += half_cauchy_lpdf(spread, 2.5) + p.log_spread;
    lp += half_cauchy_lpdf(noise, 2.5) + p.log_noise;
    for group in &p.groups {
        lp += normal_lpdf(group.intercept, p.mean.intercept, spread);
        lp += normal_lpdf(group.slope, p.mean.slope, spread);
    }
    for observation in data {
        let group = &p.groups[observation.group];
        lp += normal_lpdf(observation.y, group.intercept + group.slope * observation.x, noise);
    }
    lp
}

fn main() {
    let mut rng = everyday::Rng(9);
    let groups: Vec<_> =
        (0..85).map(|_| Group { intercept: rng.normal(), slope: rng.normal() }).collect();
    let mut observe = |_| Observation {
        group: rng.uniform(0.0, 85.0) as usize,
        x: rng.normal(),
        y: rng.normal(),
    };
    let data: Vec<_> = (0..12_000).map(&mut observe).collect();
    let at = Parameters {
        mean: Group { intercept: 0.3, slope: -0.2 },
        log_spread: 0.1,
        log_noise: 0.4,
        groups,
    };
    everyday::gradient(
        "hierarchical",
        &at,
        |p| log_density(p, &data),
        |p| gradient!(|p| log_density(p, &data), p),
    );
}
