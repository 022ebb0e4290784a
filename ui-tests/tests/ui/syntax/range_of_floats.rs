use ad_runtime::prelude::*;

#[differentiate]
fn width(from: f64, to: f64) -> f64 {
    let range = from..to;
    range.end - range.start
}

fn main() {}
