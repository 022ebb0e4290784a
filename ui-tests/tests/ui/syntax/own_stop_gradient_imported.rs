use ad_runtime::prelude::*;

mod own {
    pub fn stop_gradient(x: f64) -> f64 {
        x * x
    }
}

#[differentiate]
fn square(x: f64) -> f64 {
    use own::stop_gradient;
    stop_gradient(x)
}

fn main() {}
