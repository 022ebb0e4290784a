use ad_runtime::prelude::*;
use std::collections::LinkedList;

#[differentiate]
fn collected(x: &[f64]) -> f64 {
    let list: LinkedList<f64> = x.iter().copied().collect();
    *list.front().unwrap()
}

#[differentiate]
fn unzipped(x: &[f64]) -> f64 {
    let (kept, _): (Vec<f64>, LinkedList<f64>) = x.iter().map(|&v| (v, v)).unzip();
    kept[0]
}

fn main() {}
