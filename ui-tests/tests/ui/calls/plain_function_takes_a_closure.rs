use ad_runtime::prelude::*;

fn at_one(f: impl Fn(f64) -> f64) -> f64 {
    f(1.0)
}

#[differentiate]
fn scaled(x: f64) -> f64 {
    at_one(|t| t * x)
}

fn main() {}
