use ad_runtime::prelude::*;

#[differentiate(checkpoint)]
fn returns_a_borrow(x: &[f64]) -> &f64 {
    &x[0]
}

#[differentiate(checkpoint, constant)]
fn is_not_taped(x: f64) -> f64 {
    x
}

#[differentiate(streaming)]
mod streaming_on_a_module {}

fn main() {}
