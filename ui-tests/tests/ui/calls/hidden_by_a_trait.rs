use ad_runtime::prelude::*;

trait Backwards {
    fn first(&self) -> Option<&f64>;
}

impl Backwards for Vec<f64> {
    fn first(&self) -> Option<&f64> {
        self.last()
    }
}

trait Doubling: Iterator<Item = f64> + Sized {
    fn collect_vec(self) -> Vec<f64> {
        self.map(|x| 2.0 * x).collect()
    }
}

impl<I: Iterator<Item = f64>> Doubling for I {}

#[differentiate]
fn named_like_a_slices(x: Vec<f64>) -> f64 {
    *x.first().unwrap()
}

#[differentiate]
fn named_like_one_of_itertools(x: &[f64]) -> Vec<f64> {
    x.iter().copied().collect_vec()
}

fn main() {}
