use ad_runtime::prelude::*;

fn stop_gradient(x: f64) -> f64 {
    x * x
}

#[differentiate]
fn first(x: f64) -> f64 {
    stop_gradient(x)
}

fn main() {}
