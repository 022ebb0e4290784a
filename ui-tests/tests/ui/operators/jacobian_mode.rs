use ad_runtime::prelude::*;

fn main() {
    jacobian!(|x: f64| x * x, 2.0, mode = backward);
    hessian!(|x: f64| x * x, 2.0, mode = forward);
}
