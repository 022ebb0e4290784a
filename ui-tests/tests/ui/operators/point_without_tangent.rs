use ad_runtime::prelude::*;

struct Line {
    slope: f64,
}

fn main() {
    gradient!(|line: &Line| line.slope, &Line { slope: 1.0 });
}
