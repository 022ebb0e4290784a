use ad_runtime::prelude::*;

fn main() {
    let mut calls = 0;
    jacobian!(
        |x: [f64; 2]| {
            calls += 1;
            [x[0] * x[1], x[1]]
        },
        [2.0, 3.0]
    );
    println!("{calls}");
}
