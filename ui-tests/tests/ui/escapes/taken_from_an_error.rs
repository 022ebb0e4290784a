use ad_runtime::prelude::*;

struct Unfinished {
    last: f64,
}

#[differentiate]
fn root(a: f64) -> Result<f64, Unfinished> {
    Err(Unfinished { last: a })
}

#[differentiate]
fn handled(x: f64) -> f64 {
    root(x).unwrap_or_else(|error| error.last)
}

#[differentiate]
fn matched(x: f64) -> f64 {
    match root(x) {
        Ok(value) => value,
        Err(Unfinished { last }) => 2.0 * last,
    }
}

#[differentiate]
fn unwrapped(x: f64) -> f64 {
    let error = root(x).unwrap_err();
    error.last.sin()
}

fn main() {}
