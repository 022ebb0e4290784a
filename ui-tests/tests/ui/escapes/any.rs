use ad_runtime::prelude::*;

#[differentiate]
fn relay(x: f64) -> f64 {
    let erased: &dyn std::any::Any = &x;
    *erased.downcast_ref::<f64>().unwrap()
}

fn main() {}
