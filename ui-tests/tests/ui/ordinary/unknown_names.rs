use ad_runtime::prelude::*;

#[differentiate]
fn variable(x: f64) -> f64 {
    x * scale
}

#[differentiate]
fn function(x: f64) -> f64 {
    square(x)
}

#[differentiate]
fn method(x: f64) -> f64 {
    x.square()
}

fn main() {}
