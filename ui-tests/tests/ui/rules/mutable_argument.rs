use ad_runtime::prelude::*;

#[differentiate(jvp = rule)]
fn double(x: &mut f64) {
    *x *= 2.0;
}

fn main() {}
