use ad_runtime::prelude::*;

#[differentiate]
struct Line {
    slope: f64,
}

fn main() {}
