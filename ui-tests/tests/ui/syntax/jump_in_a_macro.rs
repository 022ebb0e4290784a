use ad_runtime::prelude::*;

macro_rules! run {
    ($action:expr) => {
        $action
    };
}

#[differentiate]
fn first(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for value in x {
        total += value;
        run!(break);
    }
    total
}

fn main() {}
