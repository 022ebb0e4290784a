use ad_runtime::prelude::*;

#[derive(Tangent)]
struct Triple(f64, f64, f64);

macro_rules! pair {
    ($first:ident) => {
        ($first, _)
    };
}

#[differentiate]
fn alternatives(x: (bool, f64, f64)) -> f64 {
    let ((true, value, _) | (false, _, value)) = x;
    value
}

#[differentiate]
fn after_the_rest(Triple(.., last): Triple) -> f64 {
    last
}

#[differentiate]
fn from_a_macro(x: (f64, f64)) -> f64 {
    let pair!(first) = x;
    first
}

fn main() {}
