use ad_runtime::prelude::*;

#[differentiate]
fn square(x: f64) -> f64 {
    fn stop_gradient(x: f64) -> f64 {
        x * x
    }
    stop_gradient(x)
}

fn main() {}
