//! Each objective where it has a closed form.

use std::f64::consts::{FRAC_PI_2, LN_2, TAU};

use serde_json::{Value, json};

use crate::driver::Tool;
use crate::inputs::{run_once, with};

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

#[test]
fn ba_rotates_projects_and_distorts() {
    let input = json!({
        "n": 2, "m": 3, "p": 7, "w": 0.5, "x": [3, 2, 5], "feat": [1, 2],
        "cam": [0, 0, FRAC_PI_2, 1, 2, 4, 10, 5, 6, 0.5, 0.25],
    });
    // The offset (2, 0, 1) turns to (0, 2, 1), which the lens stretches 7 times.
    let errors = output("ba", "objective", input);
    assert_close(&errors["reproj_error"]["elements"][0], 0.5 * (5.0 - 1.0));
    assert_close(&errors["reproj_error"]["elements"][1], 0.5 * (146.0 - 2.0));
    assert_eq!(errors["reproj_error"]["repeated"], 7);
    assert_eq!(errors["w_err"], json!({ "element": 0.75, "repeated": 7 }));
}

#[test]
fn ht_bends_spreads_mirrors_and_places_a_finger() {
    let identities = vec![[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]; 21];
    // Every vertex follows bone 3 alone, which inherits bone 2's angles.
    let weights = vec![(0..21).map(|bone| u8::from(bone == 3)).collect::<Vec<_>>(); 3];
    let model = json!({
        "bone_count": 21, "parents": (-1..20).collect::<Vec<_>>(), "is_mirrored": true,
        "base_relatives": identities, "inverse_base_absolutes": identities, "weights": weights,
        "base_positions": [[1, 2, 3, 1], [4, 0, 0, 1], [0, 0, 0, 1]], "triangles": [[0, 1, 2]],
    });
    let mut theta = [0.0; 26];
    theta[..8].copy_from_slice(&[0.0, 0.0, FRAC_PI_2, 10.0, 20.0, 30.0, FRAC_PI_2, FRAC_PI_2]);
    let data = json!({ "model": model, "correspondences": [0], "points": [[0, 0, 0]] });
    let input = json!({ "theta": theta, "us": [], "data": data });
    // (x, y, z) goes to (z, x, y), then to (-z, x, y), and then to (10 - x, 20 - z, 30 + y).
    for (shares, spot) in
        [(json!([]), [9.0, 17.0, 32.0]), (json!([[0.5, 0.25]]), [8.5, 18.5, 31.0])]
    {
        let residuals = output("ht", "objective", with(input.clone(), "us", shares));
        for (axis, coordinate) in spot.into_iter().enumerate() {
            assert_close(&residuals[axis], -coordinate);
        }
    }
}

#[test]
fn kmeans_points_from_each_mean_to_its_centroid() {
    let input = json!({ "points": [[0, 0], [2, 0], [9, 9]], "centroids": [[0, 1], [7, 8]] });
    assert_close(&output("kmeans", "cost", input.clone()), 1.0 + 5.0 + 5.0);
    assert_eq!(output("kmeans", "dir", input), json!([[-1.0, 1.0], [-2.0, -1.0]]));
}

#[test]
fn det_of_a_vandermonde_matrix_is_the_product_of_its_differences() {
    for (size, expected) in [(1, 1.0), (2, 1.0), (3, 2.0), (4, 12.0), (5, 288.0)] {
        let matrix: Vec<_> =
            (1..=size).flat_map(|x: u32| (0..size).map(move |power| x.pow(power))).collect();
        assert_close(&output("det", "primal", json!({ "A": matrix, "ell": size })), expected);
    }
}
