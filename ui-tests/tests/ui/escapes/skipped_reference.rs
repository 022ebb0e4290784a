use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Output<'a> {
    #[tangent(skip)]
    slot: &'a mut f64,
}

#[differentiate]
fn reset(mut x: f64) -> f64 {
    let output = Output { slot: &mut x };
    *output.slot = 2.0;
    x
}

fn main() {}
