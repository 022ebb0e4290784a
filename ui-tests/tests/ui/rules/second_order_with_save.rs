use ad_runtime::prelude::*;

#[differentiate(save = solve, jvp = root_jvp)]
fn root(x: f64) -> f64 {
    x.sqrt()
}

fn solve(x: f64) -> (f64, f64) {
    (x.sqrt(), 0.5 / x.sqrt())
}

fn root_jvp(_: f64, _: &f64, slope: &f64, dx: &f64) -> f64 {
    slope * dx
}

fn main() {
    hvp!(root, 1.0, &1.0);
}
