use ad_runtime::prelude::*;
use std::ops::{Range, RangeInclusive};

fn extent(x: f64) -> Range<f64> {
    0.0..x
}

fn bracket(x: f64) -> Option<RangeInclusive<f64>> {
    Some(0.0..=x)
}

fn verify(x: f64) -> Result<(), f64> {
    Err(x)
}

#[differentiate]
fn f(x: f64) -> f64 {
    let (span, ends) = (extent(x), bracket(x));
    span.end + ends.unwrap().end() + verify(x).unwrap_err()
}

fn main() {}
