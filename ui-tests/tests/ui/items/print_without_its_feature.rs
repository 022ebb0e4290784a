use ad_runtime::prelude::*;

#[differentiate(print)]
fn square(x: f64) -> f64 {
    x * x
}

fn main() {}
