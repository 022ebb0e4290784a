use ad_runtime::prelude::*;

#[differentiate]
fn slope(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    derivative!(|y: f64| f(y), x)
}

fn main() {}
