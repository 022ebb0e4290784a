use ad_runtime::prelude::*;

mod gamma {
    pub fn gamma(x: f64) -> f64 {
        x * x
    }
}
use gamma::gamma;

#[differentiate]
fn beta(a: f64) -> f64 {
    gamma(2.0) * gamma(a)
}

fn main() {}
