use ad_runtime::prelude::*;

#[differentiate]
fn square<F: num_traits::Float>(x: F) -> F {
    x * x
}

fn slope<F: num_traits::Float>(x: F) -> F {
    derivative!(|x: F| square(x), x)
}

fn main() {}
