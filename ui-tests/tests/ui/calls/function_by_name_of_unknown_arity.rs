use ad_runtime::prelude::*;

#[differentiate]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiate]
fn apply(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    f(x)
}

#[differentiate]
fn area(x: f64) -> f64 {
    apply(square, x)
}

fn main() {}
