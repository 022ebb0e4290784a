use ad_runtime::prelude::*;

fn main() {
    gradient!(
        |x: f64| {
            let count: usize = x;
            x * count as f64
        },
        1.0
    );
}
