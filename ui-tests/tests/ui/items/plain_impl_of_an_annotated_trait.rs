use ad_runtime::prelude::*;

#[differentiate]
trait Curve {
    fn at(&self, t: f64) -> f64;
}

struct Identity;

impl Curve for Identity {
    fn at(&self, t: f64) -> f64 {
        t
    }
}

fn main() {}
