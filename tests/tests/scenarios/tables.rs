//! Bookkeeping in sets stays inactive, and a map carries active values, at every order.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, check};
use std::collections::{HashMap, HashSet};

#[differentiate]
fn visit_once(x: f64, ids: &[usize]) -> f64 {
    let mut seen = HashSet::new();
    let mut product = 1.0;
    for id in ids {
        if !seen.contains(id) {
            seen.insert(*id);
            product *= x;
        }
    }
    product
}

#[differentiate]
fn grouped(x: &[f64], groups: &[&str]) -> f64 {
    let mut totals: HashMap<&str, f64> = HashMap::new();
    totals.insert("offset", x[0] * x[1]);
    for (x, group) in x.iter().zip(groups) {
        *totals.entry(group).or_insert(0.0) += x * x;
    }
    let absent = totals.get("absent").copied().unwrap_or(2.0);
    totals["a"] * totals["b"] * absent + totals["offset"].sin()
}

#[test]
fn a_set_of_visited_keys() {
    let ids = [4, 9, 4, 1, 9];
    assert_close("derivative", &[derivative!(|x| visit_once(x, &ids), 2.0)], &[12.0]);
    let second = derivative!(|x| gradient!(|x| visit_once(x, &ids), x), 3.0);
    assert_close("second derivative", &[second], &[18.0]);
}

#[test]
fn a_map_of_running_totals() {
    check!(|x| grouped(x, &["a", "b", "a"]), [0.5, -1.5, 2.0]);
}
