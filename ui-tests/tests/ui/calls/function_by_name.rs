use ad_runtime::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[differentiate]
fn total(x: &[f64]) -> f64 {
    x.iter().copied().map(square).sum()
}

#[differentiate]
fn twice(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    f(f(x))
}

#[differentiate]
fn fourth(x: f64) -> f64 {
    twice(square, x)
}

fn main() {}
