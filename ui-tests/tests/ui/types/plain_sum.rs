use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Total(f64);

impl std::iter::Sum<f64> for Total {
    fn sum<I: Iterator<Item = f64>>(terms: I) -> Self {
        Self(terms.sum())
    }
}

#[differentiate]
fn total(x: &[f64]) -> Total {
    x.iter().copied().sum()
}

fn main() {}
