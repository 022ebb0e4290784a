use ad_runtime::prelude::*;

struct Float;

impl Float {
    fn sin(x: f64) -> f64 {
        x
    }
}

#[differentiate]
fn owner(x: f64) -> f64 {
    Float::sin(x)
}

fn main() {}
