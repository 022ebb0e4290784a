use ad_runtime::prelude::*;

trait Scalar: num_traits::Float {}

#[differentiate]
fn energy<S: Scalar>(x: S) -> S {
    x * x.sin()
}

fn main() {}
