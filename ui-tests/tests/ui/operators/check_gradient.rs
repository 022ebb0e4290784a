use ad_runtime::prelude::*;

fn main() {
    let _ = check_gradient!(|x: f64| x * x);
    let _ = check_gradient!(|x: f64| x * x, 1.0, 1e-6);
}
