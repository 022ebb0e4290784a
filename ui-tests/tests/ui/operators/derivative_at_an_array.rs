use ad_runtime::prelude::*;

fn main() {
    derivative!(|x: [f64; 2]| x[0], [1.0, 2.0]);
}
