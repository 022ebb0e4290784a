use ad_runtime::prelude::*;
use rayon::prelude::*;

#[differentiate]
fn energy(x: &[f64], stiffness: f64) -> f64 {
    let spring = |x: f64| stiffness * x * x;
    x.par_iter().map(|x| Some(*x).map_or(0.0, spring)).sum()
}

fn main() {}
