use ad_runtime::prelude::*;

trait Curve {
    fn at(&self, t: f64) -> f64;
}

struct Identity;

#[differentiate]
impl Curve for Identity {
    fn at(&self, t: f64) -> f64 {
        t
    }
}

fn main() {}
