use ad_runtime::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[differentiate]
fn area(radius: f64) -> f64 {
    3.0 * square(radius)
}

fn main() {}
