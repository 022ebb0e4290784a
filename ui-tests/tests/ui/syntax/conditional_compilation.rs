use ad_runtime::prelude::*;

#[differentiate]
fn binding(x: f64) -> f64 {
    #[cfg(test)]
    let x = 2.0 * x;
    x
}

#[differentiate]
fn arm(x: Option<f64>) -> f64 {
    match x {
        #[cfg(not(test))]
        Some(x) => x,
        _ => 0.0,
    }
}

#[differentiate]
fn element(x: f64) -> f64 {
    [
        #[cfg(test)]
        1.0,
        x,
    ][0]
}

#[differentiate]
fn statement(mut x: f64) -> f64 {
    #[cfg(not(test))]
    {
        x *= 2.0;
    }
    x
}

#[differentiate]
fn in_a_macro(x: f64) -> f64 {
    vec![#[cfg(test)] 1.0, x][0]
}

#[differentiate]
fn inner(mut x: f64) -> f64 {
    {
        #![cfg(test)]
        x *= 2.0;
    }
    x
}

#[differentiate]
fn indirect(mut x: f64) -> f64 {
    #[cfg_attr(not(test), cfg(test))]
    {
        x *= 2.0;
    }
    x
}

#[differentiate]
fn field(range: std::ops::Range<usize>, end: f64) -> f64 {
    let std::ops::Range { #[cfg(test)] end, .. } = range;
    end
}

fn main() {}
