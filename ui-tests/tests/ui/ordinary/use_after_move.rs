use ad_runtime::prelude::*;

#[differentiate]
fn both(x: Vec<f64>) -> f64 {
    let moved = x;
    moved[0] * x[0]
}

fn main() {}
