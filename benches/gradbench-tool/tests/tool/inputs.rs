//! Small valid inputs.

use serde_json::{Value, json};

/// The functions of `particle` and `saddle`.
pub const PAIRINGS: [&str; 4] = ["rr", "ff", "fr", "rf"];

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

pub fn ba() -> Value {
    run_once(json!({
        "n": 2, "m": 3, "p": 10, "w": 0.7, "x": [0.4, -0.3, 3], "feat": vector(2, 1),
        "cam": [0.3, -0.2, 0.5, 0.1, 0.6, -0.9, 1.7, 0.2, -0.4, 0.3, 0.8],
    }))
}

/// Points that are matched to triangles.
pub fn ht() -> Value {
    let (bones, vertices) = (22, 5);
    let parents: Vec<i64> =
        (0..bones as i64).map(|bone| if bone % 4 == 1 { 0 } else { bone - 1 }).collect();
    let transforms = |seed| (0..bones).map(|bone| affine(seed + bone)).collect::<Vec<_>>();
    let positions: Vec<_> =
        matrix(vertices, 3, 1).iter().map(|p| [p[0], p[1], p[2], 1.0]).collect();
    let model = json!({
        "bone_count": bones, "parents": parents, "is_mirrored": false,
        "base_relatives": transforms(10),
        "inverse_base_absolutes": transforms(40),
        "base_positions": positions,
        "weights": matrix(vertices, bones, 2),
        "triangles": [[0, 1, 2], [4, 2, 3]],
    });
    run_once(json!({
        "theta": vector(26, 3),
        "us": matrix(3, 2, 4),
        "data": { "model": model, "correspondences": [1, 0, 1], "points": matrix(3, 3, 5) },
    }))
}

/// Points that are matched to vertices.
pub fn ht_simple() -> Value {
    with(with(ht(), "us", json!([])), "data/correspondences", json!([4, 0, 2]))
}

pub fn kmeans() -> Value {
    let points = matrix(12, 3, 1);
    // Next to a point each, so that no cluster is empty.
    let centroids: Vec<_> = points[..3].iter().map(|p| [p[0] + 0.01, p[1], p[2] - 0.02]).collect();
    run_once(json!({ "points": points, "centroids": centroids }))
}

pub fn det(size: usize) -> Value {
    run_once(json!({ "A": vector(size * size, 1), "ell": size }))
}

pub fn particle() -> Value {
    run_once(json!({ "w": 0 }))
}

pub fn saddle() -> Value {
    run_once(json!({ "start": [1, -0.5] }))
}

pub fn run_once(input: Value) -> Value {
    with(with(input, "min_runs", json!(1)), "min_seconds", json!(0))
}

/// `field` may be a path, such as `data/points`.
pub fn with(mut input: Value, field: &str, value: Value) -> Value {
    *field.split('/').fold(&mut input, |object, name| &mut object[name]) = value;
    input
}

/// Irregular numbers in [-1, 1], so that an entry read from the wrong place shows.
fn vector(length: usize, seed: usize) -> Vec<f64> {
    (0..length).map(|i| ((i * i + 17 * seed) as f64).sin()).collect()
}

fn matrix(height: usize, width: usize, seed: usize) -> Vec<Vec<f64>> {
    (0..height).map(|row| vector(width, 10 * seed + row)).collect()
}

fn affine(seed: usize) -> Vec<Vec<f64>> {
    [matrix(3, 4, seed), vec![vec![0.0, 0.0, 0.0, 1.0]]].concat()
}
