use ad_runtime::prelude::*;

macro_rules! vector {
    ($x:expr, $y:expr) => {
        [$y, $x]
    };
}

#[differentiate]
fn first(x: f64) -> f64 {
    vector![x, 2.0 * x][0]
}

fn main() {}
