use ad_runtime::prelude::*;

#[differentiate]
fn doubled(x: f64) -> f64 {
    let total = x;
    total += x;
    total
}

fn main() {}
