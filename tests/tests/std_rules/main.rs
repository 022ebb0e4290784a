//! The rules of std, one module for each file of them.
#![allow(clippy::all, reason = "a case spells out the method that it tests")]

#[macro_use(cases)]
extern crate ad_tests;

use ad_runtime::prelude::*;

/// Its entries are far enough apart that finite differences cross no comparison.
const POINT: [f64; 6] = [0.7, -1.4, 0.9, 2.1, -0.3, 1.6];

mod adapters;
mod array;
mod collect;
mod conversions;
mod cow;
mod entry;
mod functions;
mod heap;
mod into_iter;
mod iteration;
mod iterator;
mod keys;
mod maps;
mod option;
mod pointers;
mod result;
mod slice;
mod sort;
mod sums;
mod traits;
mod vec;

/// Depends on each element in a way of its own, and uses none of the rules under test.
#[differentiate]
fn weigh(values: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..values.len() {
        total += (0.3 * values[i] + i as f64).sin() * (1.0 + 0.1 * i as f64);
    }
    total
}

#[differentiate]
fn weigh_rows(rows: &[Vec<f64>]) -> f64 {
    let mut total = 0.0;
    for i in 0..rows.len() {
        total += weigh(&rows[i]) * (1.0 + i as f64);
    }
    total
}

/// Weighs the items in order.
#[differentiate]
fn drain(items: impl Iterator<Item = f64>) -> f64 {
    let mut total = 0.0_f64;
    for item in items {
        total = 0.7 * total + (item + 0.1 * total).sin();
    }
    total
}

#[differentiate]
fn rows(x: &[f64]) -> Vec<Vec<f64>> {
    vec![vec![x[0], x[1]], vec![x[2]], vec![x[3], 1.0, x[4] * x[5]]]
}
