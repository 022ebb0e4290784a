//! nalgebra's matrices, vectors and views.
#![allow(clippy::all, reason = "a case spells out the form that it tests")]

#[macro_use(cases)]
extern crate ad_tests;

use ad_runtime::prelude::*;
use nalgebra::{DMatrix, DVector, Dim, Matrix, Matrix3, RawStorage, Vector3};

/// Its entries are far enough apart that finite differences cross no comparison.
const POINT: [f64; 6] = [0.7, -1.4, 0.9, 2.1, -0.3, 1.6];

mod access;
mod algebra;
mod constants;
mod constructors;
mod decompositions;
mod edits;
mod functions;
mod generics;
mod operators;
mod orders;
mod reshaping;
mod spectra;
mod stored;
mod tangents;
mod views;

/// Depends on each entry in a way of its own, and uses no rule but indexing.
#[differentiate]
fn weigh<R: Dim, C: Dim, S: RawStorage<f64, R, C>>(matrix: &Matrix<f64, R, C, S>) -> f64 {
    let mut entries = Vec::new();
    for index in 0..matrix.len() {
        entries.push(matrix[index]);
    }
    weigh_slice(&entries)
}

#[differentiate]
fn weigh_slice(values: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..values.len() {
        total += (0.3 * values[i] + i as f64).sin() * (1.0 + 0.1 * (i % 7) as f64);
    }
    total
}

/// A matrix of full rank without structure, whose entries all vary.
#[differentiate]
fn dense(x: &[f64], rows: usize, columns: usize) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |i, j| {
        let phase = (3 * i * i + 5 * i * j + 7 * j * j + i) as f64;
        (0.5 * x[(i + 2 * j) % 6] + 0.2 * x[(i + j + 1) % 6] + phase).sin()
    })
}

/// Far from singular, with its large entries off the diagonal so that an LU has to pivot.
#[differentiate]
fn regular(x: &[f64], len: usize) -> DMatrix<f64> {
    let mut matrix = dense(x, len, len);
    for i in 0..len {
        matrix[(i, (i + 1) % len)] += (len + i) as f64;
    }
    matrix
}

/// Either triangle is that of a positive definite matrix, but the two differ.
#[differentiate]
fn dominant(x: &[f64], len: usize) -> DMatrix<f64> {
    let mut matrix = dense(x, len, len);
    for i in 0..len {
        matrix[(i, i)] += (len + 2 * i + 1) as f64;
    }
    matrix
}

#[differentiate]
fn column(x: &[f64], len: usize) -> DVector<f64> {
    DVector::from_fn(len, |i, _| x[i % 6] * x[(i + 1) % 6] + 0.1 * i as f64)
}

#[differentiate]
fn square(x: &[f64]) -> Matrix3<f64> {
    Matrix3::new(x[0], x[1], x[2], x[3], x[4], x[5], x[0] * x[1], 0.5, x[2] * x[3])
}

#[differentiate]
fn pair(x: &[f64]) -> (Vector3<f64>, Vector3<f64>) {
    (Vector3::new(x[0], x[1], x[2]), Vector3::new(x[3], x[4], x[5]))
}
