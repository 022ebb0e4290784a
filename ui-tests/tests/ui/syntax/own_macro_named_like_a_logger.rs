use ad_runtime::prelude::*;

macro_rules! trace {
    ($matrix:expr) => {
        $matrix[0][0] + $matrix[1][1]
    };
}

#[differentiate]
fn dilation(strain: &[[f64; 2]; 2]) -> f64 {
    0.5 * trace!(strain)
}

fn main() {}
