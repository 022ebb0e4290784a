use ad_runtime::prelude::*;

#[differentiate]
fn through_bits(x: f64) -> f64 {
    f64::from_bits(x.to_bits())
}

#[differentiate]
fn transmuted(x: [f32; 2]) -> f64 {
    f64::from_bits(unsafe { std::mem::transmute::<[f32; 2], u64>(x) })
}

fn main() {}
