use ad_runtime::prelude::*;

#[differentiate]
fn next(mut stack: Vec<f64>) -> f64 {
    match stack.len() {
        2 if stack.remove(0) > 0.0 => stack[0],
        _ => 0.0,
    }
}

fn main() {}
