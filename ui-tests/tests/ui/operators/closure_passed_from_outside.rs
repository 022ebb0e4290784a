use ad_runtime::prelude::*;

#[differentiate]
fn apply(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    f(x)
}

fn main() {
    let square = |x: f64| x * x;
    gradient!(|x: f64| apply(square, x), 1.0);
}
