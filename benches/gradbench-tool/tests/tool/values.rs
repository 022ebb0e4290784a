//! Each objective where it has a closed form.

use std::f64::consts::{LN_2, TAU};

use serde_json::{Value, json};

use crate::driver::Tool;
use crate::inputs::run_once;

fn output(module: &str, function: &str, input: Value) -> Value {
    Tool::start().output(module, function, &run_once(input))
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    let error = found.as_f64().unwrap() - expected;
    assert!(error.abs() < 1e-12, "found {found}, expected {expected}");
}

#[test]
fn hello_squares_and_doubles() {
    let mut tool = Tool::start();
    assert_close(&tool.output("hello", "square", &json!(3)), 9.0);
    assert_close(&tool.output("hello", "double", &json!(0.0)), 0.0);
    assert_close(&tool.output("hello", "double", &json!(1.5)), 3.0);
}

#[test]
fn gmm_of_one_normal_has_a_gamma_prior() {
    let input = json!({
        "d": 1, "k": 1, "n": 1, "m": 4, "gamma": 2, "x": [[3]],
        "alpha": [0.3], "mu": [[1]], "q": [[LN_2]], "l": [[]],
    });
    // The precision is 4, and its prior has shape 3 and rate 2.
    let log_likelihood = 0.5 * (4.0 / TAU).ln() - 8.0;
    let log_prior = 64.0_f64.ln() - 8.0;
    assert_close(&output("gmm", "objective", input), log_likelihood + log_prior);
}

#[test]
fn lstm_without_weights_has_every_gate_half_open() {
    let input = json!({
        "main_params": [[0, 0, 0, 0], [0, 0, 0, 0]], "extra_params": [[1], [2], [3]],
        "state": [[5], [1]], "sequence": [[0], [1]],
    });
    let score = 0.5_f64.tanh() + 3.0;
    let expected = (score.exp() + 2.0).ln() - score;
    assert_close(&output("lstm", "objective", input), expected);
}

#[test]
fn ode_is_exact_up_to_the_fourth_degree() {
    let y = output("ode", "primal", json!({ "x": [1, 2, 3, 4], "s": 3 }));
    for (i, expected) in [2.0, 4.0, 8.0, 16.0].into_iter().enumerate() {
        assert_close(&y[i], expected);
    }
}

#[test]
fn lse_neither_overflows_nor_underflows() {
    for x in [-1000.0, 1000.0] {
        assert_close(&output("lse", "primal", json!({ "x": [x, x] })), x + LN_2);
    }
}

#[test]
fn llsq_takes_the_sign_of_zero_as_zero() {
    assert_close(&output("llsq", "primal", json!({ "x": [0, 1], "n": 3 })), 0.0);
    assert_close(&output("llsq", "primal", json!({ "x": [2, 1], "n": 3 })), 6.0);
}
