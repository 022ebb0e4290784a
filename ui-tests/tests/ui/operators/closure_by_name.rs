use ad_runtime::prelude::*;

fn main() {
    let square = |x: f64| x * x;
    gradient!(square, 1.0);
}
