use ad_runtime::prelude::*;

fn main() {
    gradient!(|x: f64| vec![x, x], 1.0);
}
