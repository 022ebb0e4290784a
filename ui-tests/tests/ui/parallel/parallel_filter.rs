use ad_runtime::prelude::*;
use rayon::prelude::*;

#[differentiate]
fn positive_part(x: &[f64]) -> f64 {
    x.par_iter().filter(|x| **x > 0.0).map(|x| x * x).sum()
}

fn main() {}
