use ad_runtime::prelude::*;

#[differentiate(forward)]
fn square(x: f64) -> f64 {
    x * x
}

fn main() {
    gradient!(square, 1.0);
}
