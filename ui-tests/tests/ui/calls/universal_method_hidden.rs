use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Pair(f64, f64);

impl Pair {
    fn to_flat(&self) -> Vec<f64> {
        vec![self.1 * self.0]
    }

    fn zero_tangent(&self) -> f64 {
        self.1
    }

    fn into(self) -> f64 {
        self.1
    }
}

#[differentiate]
impl From<Pair> for f64 {
    fn from(pair: Pair) -> f64 {
        pair.0
    }
}

#[differentiate]
fn flat(pair: &Pair) -> f64 {
    pair.to_flat()[0]
}

#[differentiate]
fn zero(pair: &Pair) -> f64 {
    pair.zero_tangent()
}

#[differentiate]
fn converted(pair: Pair) -> f64 {
    pair.into()
}

#[derive(Tangent)]
struct Halving(f64);

#[differentiate]
impl Iterator for Halving {
    type Item = f64;

    fn next(&mut self) -> Option<f64> {
        self.0 *= 0.5;
        (self.0 > 0.1).then_some(self.0)
    }
}

impl Halving {
    fn sum(self) -> f64 {
        self.0
    }
}

#[differentiate]
fn total(x: f64) -> f64 {
    Halving(x).sum()
}

fn main() {}
