use ad_runtime::prelude::*;

macro_rules! leave_if {
    ($condition:expr) => {
        if $condition {
            return;
        }
    };
}

#[differentiate]
fn closure(x: f64) -> f64 {
    let mut product = 1.0;
    let mut step = |turn: usize| {
        product *= x;
        leave_if!(turn == 1);
    };
    step(1);
    product
}

fn main() {}
