#![allow(non_snake_case)]

use ad_runtime::prelude::*;

#[differentiate]
fn imported(E: f64, strain: f64) -> f64 {
    let stress = E * strain;
    {
        use std::f64::consts::*;
        stress * E
    }
}

fn main() {}
