use ad_runtime::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Tangent, Clone, Debug, PartialEq, PartialOrd)]
struct Time(f64);

impl Eq for Time {}

impl Ord for Time {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl std::hash::Hash for Time {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

#[differentiate]
fn schedule(events: &mut BTreeMap<Time, f64>, at: f64) {
    events.insert(Time(at), 1.0);
}

#[differentiate]
fn count(events: &mut BTreeMap<Time, f64>, at: f64) {
    *events.entry(Time(at)).or_default() += 1.0;
}

#[differentiate]
fn note(times: &mut BTreeSet<Time>, at: f64) {
    if times.insert(Time(at)) {
        println!("new");
    }
}

#[differentiate]
fn sorted(times: &[f64]) -> Option<BTreeSet<Time>> {
    times.iter().map(|&at| Some(Time(at))).collect()
}

#[differentiate]
fn split(times: &[f64]) -> (Vec<f64>, BTreeSet<Time>) {
    times.iter().map(|&at| (at, Time(at))).unzip()
}

#[differentiate]
fn single(at: f64) -> BTreeSet<Time> {
    BTreeSet::from([Time(at)])
}

#[differentiate]
fn constant_key(events: &mut BTreeMap<Time, f64>, size: f64) {
    events.insert(Time(0.0), size);
}

fn main() {}
