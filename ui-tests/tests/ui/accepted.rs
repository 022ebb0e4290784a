use ad_runtime::prelude::*;

#[differentiate]
fn square(x: f64) -> f64 {
    x * x
}

fn main() {
    assert_eq!(gradient!(square, 3.0), 6.0);
}
