use ad_runtime::prelude::*;

#[differentiate]
fn mean(x: &[f64]) -> f64 {
    x.iter().sum::<f64>() / x.len()
}

fn main() {}
