use ad_runtime::prelude::*;

static mut LAST: f64 = 0.0;

#[differentiate]
fn relay(x: f64) -> f64 {
    unsafe {
        LAST = x;
        LAST
    }
}

fn main() {}
