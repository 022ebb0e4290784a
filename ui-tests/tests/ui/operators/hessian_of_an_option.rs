use ad_runtime::prelude::*;

fn main() {
    let _ = hessian!(|x: [f64; 2]| Some(x[0] * x[1]), [1.0, 2.0]);
}
