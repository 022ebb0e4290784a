use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Halving(f64);

impl Iterator for Halving {
    type Item = f64;
    fn next(&mut self) -> Option<f64> {
        self.0 /= 2.0;
        Some(self.0)
    }
}

#[differentiate]
fn total(terms: Halving) -> f64 {
    terms.take(3).sum()
}

fn main() {}
