#![allow(non_snake_case)]

use ad_runtime::prelude::*;

const ONE: f64 = 1.0;

#[differentiate]
fn imported(E: f64, strain: f64) -> f64 {
    let stress = E * strain;
    {
        use std::f64::consts::*;
        stress * E
    }
}

#[differentiate]
fn matched(x: f64) -> f64 {
    match x {
        ONE => ONE * x,
        _ => x,
    }
}

fn main() {}
