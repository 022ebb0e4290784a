use ad_runtime::prelude::*;

#[derive(Tangent)]
#[tangent(self)]
struct Weighted {
    value: f64,
    #[tangent(skip)]
    weight: f64,
}

fn main() {}
