use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Line {
    slope: f64,
}

fn main() {
    let _ = check_gradient!(|line| line.slope * 2.0, &Line { slope: 1.0 });
}
