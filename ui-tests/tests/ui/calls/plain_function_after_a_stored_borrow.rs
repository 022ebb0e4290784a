use ad_runtime::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[differentiate]
fn area(scale: f64) -> f64 {
    let mut radius = 0.5;
    let mut lengths = Vec::new();
    lengths.push(&mut radius);
    for length in lengths {
        *length *= scale;
    }
    3.0 * square(radius)
}

fn main() {}
