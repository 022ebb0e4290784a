use ad_runtime::prelude::*;

#[differentiate]
fn root(p: f64) -> f64 {
    implicit!(|x: f64| x * x - p, if p == 1.0 { return p } else { p.sqrt() })
}

fn main() {}
