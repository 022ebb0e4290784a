use ad_runtime::prelude::*;

macro_rules! vec {
    ($($x:expr),*) => {
        Vec::from_iter([$($x),*].into_iter().rev())
    };
}

#[differentiate]
fn first(x: f64) -> f64 {
    vec![x, 2.0 * x][0]
}

fn main() {}
