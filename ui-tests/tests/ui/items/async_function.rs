use ad_runtime::prelude::*;

#[differentiate]
async fn square(x: f64) -> f64 {
    x * x
}

fn main() {}
