use ad_runtime::prelude::*;

fn put(slot: &mut f64, value: f64) {
    *slot = value;
}

#[differentiate]
fn relay(x: f64) -> f64 {
    let mut slot = 0.0;
    put(&mut slot, x);
    slot
}

fn main() {}
