//! The classical Runge-Kutta method on `y[0]' = x[0]`, `y[i]' = x[i] * y[i - 1]`, from `y = 0`.

use ad_runtime::prelude::*;

const END_TIME: f64 = 2.0;

#[differentiate]
pub fn solve(x: &[f64], steps: usize) -> Vec<f64> {
    let n = x.len();
    let h = END_TIME / steps as f64;
    let mut y = vec![0.0; n];
    let mut k1 = vec![0.0; n];
    let mut k2 = vec![0.0; n];
    let mut k3 = vec![0.0; n];
    let mut k4 = vec![0.0; n];
    for _ in 0..steps {
        slope(x, &y, &mut k1);
        slope_ahead(x, &y, &k1, 0.5 * h, &mut k2);
        slope_ahead(x, &y, &k2, 0.5 * h, &mut k3);
        slope_ahead(x, &y, &k3, h, &mut k4);
        advance(&mut y, &k1, &k2, &k3, &k4, h);
    }
    y
}

/// The part of the solution whose gradient the eval asks for.
#[differentiate]
pub fn last_component(x: &[f64], steps: usize) -> f64 {
    let y = solve(x, steps);
    y[y.len() - 1]
}

#[differentiate]
fn slope(x: &[f64], y: &[f64], out: &mut [f64]) {
    let n = out.len();
    let x = &x[..n];
    let y = &y[..n];
    out[0] = x[0];
    for i in 1..n {
        out[i] = x[i] * y[i - 1];
    }
}

/// The slope at `y + h * k`. Storing that point would cost another pass over memory.
#[differentiate]
fn slope_ahead(x: &[f64], y: &[f64], k: &[f64], h: f64, out: &mut [f64]) {
    let n = out.len();
    let x = &x[..n];
    let y = &y[..n];
    let k = &k[..n];
    out[0] = x[0];
    for i in 1..n {
        out[i] = x[i] * (y[i - 1] + h * k[i - 1]);
    }
}

#[differentiate]
fn advance(y: &mut [f64], k1: &[f64], k2: &[f64], k3: &[f64], k4: &[f64], h: f64) {
    let n = y.len();
    let k1 = &k1[..n];
    let k2 = &k2[..n];
    let k3 = &k3[..n];
    let k4 = &k4[..n];
    let weight = h / 6.0;
    for i in 0..n {
        y[i] += weight * (k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]);
    }
}
