use ad_runtime::prelude::*;

#[differentiate]
fn slope(x: f64) -> f64 {
    let mut last = 0.0;
    gradient!(
        |y: f64| {
            last = y;
            y * y
        },
        x
    ) + last
}

fn main() {}
