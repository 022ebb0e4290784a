use ad_runtime::prelude::*;

struct Vector;

#[differentiate]
impl Vector {
    fn sqrt(x: f64) -> f64 {
        x * x
    }
}

#[differentiate]
fn like_a_method_of_nalgebra(x: f64) -> f64 {
    Vector::sqrt(x)
}

fn main() {}
