//! `pullback!`, `implicit!` and the sparse operators.

mod large_roots;
mod no_roots;
mod patterns;
mod pullbacks;
mod roots;
mod sparse_matrices;

/// The derivative of a root by one float, in each mode.
macro_rules! slopes {
    (|$p:ident| $root:expr, $at:expr) => {
        [ad_runtime::derivative!(|$p: f64| $root, $at), ad_runtime::gradient!(|$p: f64| $root, $at)]
    };
}
use slopes;

fn wavy(len: usize) -> Vec<f64> {
    (0..len).map(|index| 0.9 + 0.6 * (1.7 * index as f64).sin()).collect()
}
