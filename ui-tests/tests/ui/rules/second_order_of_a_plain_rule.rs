use ad_runtime::prelude::*;

#[differentiate(jvp = square_jvp)]
fn square(x: f64) -> f64 {
    x * x
}

fn square_jvp(x: f64, dx: &f64) -> f64 {
    2.0 * x * dx
}

fn main() {
    hvp!(square, 1.0, &1.0);
}
