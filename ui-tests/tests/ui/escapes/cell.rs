use ad_runtime::prelude::*;
use std::cell::Cell;

#[differentiate]
fn relay(cell: &Cell<f64>, x: f64) -> f64 {
    cell.set(x);
    cell.get()
}

fn main() {}
