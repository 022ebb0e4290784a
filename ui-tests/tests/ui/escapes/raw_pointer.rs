use ad_runtime::prelude::*;

#[differentiate]
fn relay(x: f64) -> f64 {
    let pointer = &raw const x;
    unsafe { *pointer }
}

fn main() {}
