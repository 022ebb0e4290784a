use ad_runtime::prelude::*;

#[differentiate]
fn mean(x: &[f64]) -> f64 {
    let count: f64 = x.len();
    x.iter().sum::<f64>() / count
}

fn main() {}
