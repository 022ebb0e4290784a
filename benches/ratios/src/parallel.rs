//! How much of a plain function's speed-up on two threads its gradient gets.

use crate::timing::{compare, rival, scatter};
use ad_runtime::prelude::*;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

const WIDTH: usize = 64;

/// The loss of a sum of ridge functions, one observation a turn.
#[differentiate]
fn loss(weights: &[f64], #[tangent(skip)] observations: &[f64]) -> f64 {
    observations.par_chunks(WIDTH).map(|row| residual(weights, row).powi(2)).sum()
}

#[differentiate]
fn residual(weights: &[f64], #[tangent(skip)] row: &[f64]) -> f64 {
    weights.iter().zip(row).map(|(weight, x)| (weight * x).tanh()).sum::<f64>() - 1.0
}

pub fn run() {
    let weights = Vec::from_iter((0..WIDTH).map(scatter));
    let observations = Vec::from_iter((0..WIDTH * 20_000).map(scatter));
    let [one, two] = [1, 2]
        .map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().expect("a pool"));
    let plain = || loss(&weights, &observations);
    let gradient = || gradient!(|weights| loss(weights, &observations), &weights[..]);
    let [plain_one, plain_two, gradient_one, gradient_two] = compare(
        "A parallel loss of 20,000 observations",
        [
            rival("plain, one thread", || one.install(plain)),
            rival("plain, two threads", || two.install(plain)),
            rival("gradient, one thread", || one.install(gradient)),
            rival("gradient, two threads", || two.install(gradient)),
        ],
    );
    let (plain, gradient) = (plain_one / plain_two, gradient_one / gradient_two);
    println!(
        "  speed-up: plain {plain:.2}, gradient {gradient:.2}, which is {:.0}% of it",
        100.0 * gradient / plain
    );
}
