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

fn main() {}
