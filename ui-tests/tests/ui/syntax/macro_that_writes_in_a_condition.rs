use ad_runtime::prelude::*;

macro_rules! store {
    ($place:expr, $value:expr) => {{
        $place = $value;
        $place > 0.0
    }};
}

#[differentiate]
fn changes_an_active_variable(mut x: f64) -> f64 {
    assert!(store!(x, x * x));
    x
}

#[differentiate]
fn activates_a_constant(x: f64, start: u32) -> f64 {
    let mut y = f64::from(start);
    y += 1.0;
    let sign = if store!(y, y * x) { 1.0 } else { -1.0 };
    sign * y
}

#[differentiate]
fn changes_a_field(mut pair: (f64, f64)) -> f64 {
    assert!(store!(pair.0, pair.1));
    pair.0 * pair.1
}

fn main() {}
