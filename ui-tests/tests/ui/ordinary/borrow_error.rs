use ad_runtime::prelude::*;

#[differentiate]
fn grown(mut x: Vec<f64>) -> f64 {
    let first = &x[0];
    x.push(1.0);
    *first
}

fn main() {}
