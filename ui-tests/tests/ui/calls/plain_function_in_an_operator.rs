use ad_runtime::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

fn main() {
    hvp!(|x: f64| square(x), 1.0, &1.0);
}
