use ad_runtime::prelude::*;

fn main() {
    jvp!(|x: f64| x, 1.0);
    gradient!(|a: f64, b: f64| a * b, (1.0, 2.0));
    gradient!(2.0 * x, 1.0);
}
