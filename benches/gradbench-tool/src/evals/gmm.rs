//! The input and output of the `gmm` eval.

use ad_runtime::prelude::*;
use serde_json::{Value, json};

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::Fields;
use crate::objectives::gmm::{Mixture, Wishart, log_posterior, triangle_length};
use crate::timing::Runs;

pub const MODULE: Module = &[("objective", time_primal), ("jacobian", time_gradient)];

fn read(input: &Value) -> Result<(Mixture, Vec<f64>, Wishart, Runs), String> {
    let input = Fields::of("`input`", input)?;
    let d = input.count("d", 1)?;
    let k = input.count("k", 1)?;
    let points = input.matrix("x", input.count("n", 1)?, d)?;
    let mixture = Mixture {
        dimension: d,
        alpha: input.vector("alpha", k)?,
        mu: input.matrix("mu", k, d)?,
        q: input.matrix("q", k, d)?,
        l: input.matrix("l", k, triangle_length(d))?,
    };
    let prior = Wishart { gamma: input.get("gamma")?, extra_degrees: input.get("m")? };
    if prior.gamma <= 0.0 {
        return Err(format!("`gamma` is {}, expected more than 0", prior.gamma));
    }
    Ok((mixture, points, prior, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (mixture, points, prior, runs) = read(input)?;
    let (value, timings) = runs.time(|| log_posterior(&mixture, &points, &prior));
    Ok(Evaluation::new(value, timings))
}

fn time_gradient(input: &Value) -> Result<Evaluation, String> {
    let (mixture, points, prior, runs) = read(input)?;
    let mut gradient = mixture.zero_tangent();
    let (_, timings) = runs.time(|| derivatives::gmm(&mixture, &points, &prior, &mut gradient));
    let components = mixture.alpha.len();
    let output = json!({
        "alpha": gradient.alpha,
        "mu": rows(&gradient.mu, components),
        "q": rows(&gradient.q, components),
        "l": rows(&gradient.l, components),
    });
    Ok(Evaluation::new(output, timings))
}

/// Unlike `chunks`, this can give empty rows, which `l` has in one dimension.
fn rows(entries: &[f64], height: usize) -> Vec<&[f64]> {
    let width = entries.len() / height;
    (0..height).map(|i| &entries[i * width..][..width]).collect()
}
