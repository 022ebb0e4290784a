use ad_runtime::prelude::*;

fn main() {
    gradient!(|x: f64| (x, x * x), 1.0);
    hvp!(|x: f64| Some((x, vec![x])), 1.0, &1.0);
    gradient!(|x: f64| (x, 3), 1.0);
}
