use ad_runtime::prelude::*;

#[differentiate]
fn deferred(x: f64) -> f64 {
    let _later = async move { x };
    x
}

fn main() {}
