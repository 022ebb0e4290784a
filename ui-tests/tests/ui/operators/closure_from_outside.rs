use ad_runtime::prelude::*;

fn main() {
    let square = |x: f64| x * x;
    gradient!(|x: f64| square(x), 1.0);
}
