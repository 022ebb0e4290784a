use ad_runtime::prelude::*;

#[differentiate]
fn width(from: f64, to: f64) -> f64 {
    let range = from..to;
    range.end - range.start
}

#[derive(Tangent)]
struct Bounds {
    low: f64,
    high: f64,
}

fn sample(range: std::ops::RangeInclusive<f64>) -> f64 {
    range.start().midpoint(*range.end())
}

#[differentiate]
fn middle(bounds: &Bounds) -> f64 {
    sample(bounds.low..=bounds.high)
}

fn main() {}
