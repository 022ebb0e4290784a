//! The classical Runge-Kutta method on `y[0]' = x[0]`, `y[i]' = x[i] * y[i - 1]`, from `y = 0`.

use ad_runtime::prelude::*;
use serde_json::Value;

use super::{Evaluation, Module};
use crate::input::Fields;
use crate::timing::Runs;

pub const MODULE: Module = [("primal", time_primal), ("gradient", time_gradient)];

const END_TIME: f64 = 2.0;

#[differentiate]
fn solve(x: &[f64], steps: usize) -> Vec<f64> {
    let h = END_TIME / steps as f64;
    let mut y = vec![0.0; x.len()];
    for _ in 0..steps {
        step(x, h, &mut y);
    }
    y
}

/// The part of the solution whose gradient the eval asks for.
#[differentiate]
fn last_component(x: &[f64], steps: usize) -> f64 {
    let y = solve(x, steps);
    y[y.len() - 1]
}

/// A component's slope depends only on the component before it, so one pass over memory serves
/// all four stages.
#[differentiate]
fn step(x: &[f64], #[tangent(skip)] h: f64, y: &mut [f64]) {
    let x = &x[..y.len()];
    let half = 0.5 * h;
    let sixth = h / 6.0;
    // The previous component at each stage. Ones give the first component its constant slope.
    let mut stage1 = 1.0;
    let mut stage2 = 1.0;
    let mut stage3 = 1.0;
    let mut stage4 = 1.0;
    for i in 0..y.len() {
        let k1 = x[i] * stage1;
        let k2 = x[i] * stage2;
        let k3 = x[i] * stage3;
        let k4 = x[i] * stage4;
        let start = y[i];
        stage1 = start;
        stage2 = start + half * k1;
        stage3 = start + half * k2;
        stage4 = start + h * k3;
        y[i] = start + sixth * (k1 + 2.0 * (k2 + k3) + k4);
    }
}

fn read(input: &Value) -> Result<(Vec<f64>, usize, Runs), String> {
    let input = Fields::of("`input`", input)?;
    Ok((input.nonempty("x")?, input.count("s", 1)?, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (x, steps, runs) = read(input)?;
    let (y, timings) = runs.time(|| solve(&x, steps));
    Ok(Evaluation::new(y, timings))
}

fn time_gradient(input: &Value) -> Result<Evaluation, String> {
    let (x, steps, runs) = read(input)?;
    let x = x.as_slice();
    let mut gradient = x.zero_tangent();
    let (_, timings) = runs.time(|| gradient_into!(|x| last_component(x, steps), x, &mut gradient));
    Ok(Evaluation::new(gradient, timings))
}
