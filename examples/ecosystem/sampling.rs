//! Samples the posterior of a normal's mean and variance with nuts-rs, and compares it with the
//! exact one.

use ad_runtime::prelude::*;
use nuts_rs::rand::{Rng, SeedableRng, rngs::ChaCha8Rng};
use nuts_rs::{
    Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings,
};
use std::collections::HashMap;
use std::error::Error;
use std::fmt;

const HEIGHTS: [f64; 12] = [1.62, 1.75, 1.81, 1.58, 1.69, 1.77, 1.9, 1.66, 1.72, 1.84, 1.6, 1.73];
const DIMENSIONS: usize = 2;

/// The position is the mean and the logarithm of the deviation. The prior is flat in both.
#[differentiate]
fn log_density(position: &[f64], #[tangent(skip)] data: &[f64]) -> f64 {
    let (mean, log_deviation) = (position[0], position[1]);
    let deviation = log_deviation.exp();
    data.iter().map(|y| -0.5 * ((y - mean) / deviation).powi(2) - log_deviation).sum()
}

struct Posterior(&'static [f64]);

impl CpuLogpFunc for Posterior {
    type LogpError = Overflow;
    type FlowParameters = ();
    type ExpandedVector = Vec<f64>;

    fn dim(&self) -> usize {
        DIMENSIONS
    }

    /// The gradient goes straight into the sampler's buffer, with no allocation.
    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, Overflow> {
        let density = gradient_into!(|at| log_density(at, self.0), position, gradient);
        if density.is_finite() { Ok(density) } else { Err(Overflow) }
    }

    fn expand_vector<R: Rng + ?Sized>(
        &mut self,
        _: &mut R,
        position: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}

impl HasDims for Posterior {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), DIMENSIONS as u64)])
    }
}

/// The sampler counts it as a divergence, and goes on.
#[derive(Debug)]
struct Overflow;

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the density is not finite")
    }
}

impl Error for Overflow {}

impl LogpError for Overflow {
    fn is_recoverable(&self) -> bool {
        true
    }
}

fn average(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn main() -> Result<(), Box<dyn Error>> {
    let settings = DiagNutsSettings { num_tune: 500, num_draws: 4500, ..Default::default() };
    let math = CpuMath::new(Posterior(&HEIGHTS));
    let mut chain = settings.new_chain(0, math, &mut ChaCha8Rng::seed_from_u64(1))?;
    chain.set_position(&[0.0; DIMENSIONS])?;

    let (total, mut draws, mut steps) = (settings.num_tune + settings.num_draws, Vec::new(), 0);
    for count in 1..=total {
        let (position, progress) = chain.draw()?;
        if !progress.tuning {
            draws.push(position);
            steps += progress.num_steps;
        }
        if count % 1000 == 0 {
            println!("draw {count} of {total}, step size {:.3}", progress.step_size);
        }
    }

    // The mean has a t distribution, and the variance a scaled inverse chi-squared one.
    let (count, centre) = (HEIGHTS.len() as f64, average(HEIGHTS.into_iter()));
    let variance = HEIGHTS.iter().map(|y| (y - centre).powi(2)).sum::<f64>() / (count - 3.0);
    let mean = average(draws.iter().map(|draw| draw[0]));
    let spread = average(draws.iter().map(|draw| (draw[0] - mean).powi(2))).sqrt();
    let rows = [
        ("mean", mean, centre, 0.002),
        ("its deviation", spread, (variance / count).sqrt(), 0.1),
        ("variance", average(draws.iter().map(|draw| (2.0 * draw[1]).exp())), variance, 0.1),
    ];
    println!("\n               sampled    exact");
    for (name, sampled, exact, tolerance) in rows {
        println!("{name:<13} {sampled:8.5} {exact:8.5}");
        assert!((sampled / exact - 1.0).abs() < tolerance, "the posterior is wrong");
    }

    // With a wrong gradient the sampler would still be right, but would need many short steps.
    let steps = steps as f64 / draws.len() as f64;
    println!("\n{steps:.1} gradients a draw");
    assert!(steps < 8.0, "the sampler crawls");
    Ok(())
}
