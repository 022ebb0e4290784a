use ad_runtime::prelude::*;

#[differentiate(reverse)]
fn square(x: f64) -> f64 {
    x * x
}

fn main() {
    derivative!(square, 1.0);
}
