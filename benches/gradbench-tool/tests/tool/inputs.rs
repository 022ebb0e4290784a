//! Small valid inputs.

use serde_json::{Value, json};

pub fn gmm(d: usize) -> Value {
    let (k, n) = (2, 5);
    run_once(json!({
        "d": d, "k": k, "n": n, "m": 2, "gamma": 1.3,
        "x": matrix(n, d, 1),
        "alpha": vector(k, 2),
        "mu": matrix(k, d, 3),
        "q": matrix(k, d, 4),
        "l": matrix(k, d * (d - 1) / 2, 5),
    }))
}

pub fn lstm() -> Value {
    let (layers, width) = (2, 3);
    run_once(json!({
        "main_params": matrix(2 * layers, 4 * width, 1),
        "extra_params": matrix(3, width, 2),
        "state": matrix(2 * layers, width, 3),
        "sequence": matrix(5, width, 4),
    }))
}

pub fn ode() -> Value {
    run_once(json!({ "x": vector(4, 1), "s": 3 }))
}

pub fn lse() -> Value {
    run_once(json!({ "x": vector(6, 1) }))
}

pub fn llsq() -> Value {
    run_once(json!({ "x": vector(4, 1), "n": 7 }))
}

pub fn run_once(input: Value) -> Value {
    with(with(input, "min_runs", json!(1)), "min_seconds", json!(0))
}

pub fn with(mut input: Value, field: &str, value: Value) -> Value {
    input[field] = value;
    input
}

/// Irregular numbers in [-1, 1], so that an entry read from the wrong place shows.
fn vector(length: usize, seed: usize) -> Vec<f64> {
    (0..length).map(|i| ((i * i + 17 * seed) as f64).sin()).collect()
}

fn matrix(height: usize, width: usize, seed: usize) -> Vec<Vec<f64>> {
    (0..height).map(|row| vector(width, 10 * seed + row)).collect()
}
