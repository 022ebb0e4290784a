use ad_runtime::prelude::*;

#[differentiate]
fn f32(x: f64) -> f64 {
    x
}

fn main() {}
