use ad_runtime::prelude::*;

#[differentiate]
fn opposite(x: &[f64]) -> f64 {
    !x.iter().sum::<f64>()
}

fn main() {}
