use ad_runtime::prelude::*;

#[differentiate]
fn slope(p: f64) -> f64 {
    pullback!(|x: f64| x * x, p).0
}

fn main() {}
