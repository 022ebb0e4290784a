//! Gradients through large matrices.

use crate::timing::{compare, rival, scatter};
use ad_runtime::prelude::*;
use nalgebra::{DMatrix, DVector};

const SIZE: usize = 256;

#[differentiate]
fn product(a: &DMatrix<f64>, b: &DMatrix<f64>) -> f64 {
    (a * b).norm_squared()
}

#[differentiate]
fn solve(a: &DMatrix<f64>, b: &DVector<f64>) -> f64 {
    a.clone().lu().solve(b).expect("regular").norm_squared()
}

#[differentiate]
fn log_determinant(a: &DMatrix<f64>) -> f64 {
    2.0 * a.clone().cholesky().expect("positive definite").l().diagonal().map(f64::ln).sum()
}

pub fn run() {
    let [a, b] =
        [0, 1].map(|shift| DMatrix::from_fn(SIZE, SIZE, |i, j| scatter(i * SIZE + j + shift)));
    let (definite, load) = (
        &a * a.transpose() + DMatrix::identity(SIZE, SIZE),
        DVector::from_fn(SIZE, |i, _| scatter(i)),
    );
    compare(
        "256×256 product, by both factors",
        [
            rival("plain", || product(&a, &b)),
            rival("gradient", || gradient!(|(a, b)| product(a, b), (&a, &b))),
        ],
    );
    compare(
        "256×256 solve, by the matrix and the vector",
        [
            rival("plain", || solve(&definite, &load)),
            rival("gradient", || gradient!(|(a, b)| solve(a, b), (&definite, &load))),
        ],
    );
    compare(
        "256×256 Cholesky log-determinant",
        [
            rival("plain", || log_determinant(&definite)),
            rival("gradient", || gradient!(log_determinant, &definite)),
        ],
    );
}
