use ad_runtime::prelude::*;

#[differentiate(streaming)]
fn running(x: &[f64]) -> f64 {
    let mut level = 0.0;
    x.iter()
        .map(|x| {
            level += x;
            level * level
        })
        .sum()
}

fn main() {}
