use ad_runtime::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[differentiate]
fn total(x: &[f64]) -> f64 {
    x.iter().copied().map(square).sum()
}

fn main() {}
