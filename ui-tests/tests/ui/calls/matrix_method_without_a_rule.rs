use ad_runtime::prelude::*;
use nalgebra::Matrix2;

#[differentiate]
fn growth(m: &Matrix2<f64>) -> f64 {
    m.udu().unwrap().d.x
}

fn main() {}
