//! The determinant of a matrix, by recursive expansion along the first row.

use ad_runtime::prelude::*;

/// The tape of a minor of this size fits the cache. That of a whole 11 by 11 matrix is gigabytes.
const CHECKPOINT_SIZE: usize = 7;

#[differentiate]
pub fn determinant(matrix: &[f64], size: usize) -> f64 {
    minor(matrix, size, size, (1 << size) - 1)
}

/// The determinant of the last `size` rows, in the columns whose bits are set in `columns`.
#[differentiate]
fn minor(matrix: &[f64], width: usize, size: usize, columns: u32) -> f64 {
    let row = (width - size) * width;
    if size == 1 {
        return matrix[row + columns.trailing_zeros() as usize];
    }
    let mut total = 0.0;
    let mut sign = 1.0;
    let mut unvisited = columns;
    for _ in 0..size {
        let column = unvisited.trailing_zeros();
        unvisited &= unvisited - 1;
        let others = columns & !(1 << column);
        let rest: f64 = if size - 1 == CHECKPOINT_SIZE {
            checkpoint(matrix, width, others)
        } else {
            minor(matrix, width, size - 1, others)
        };
        total += sign * matrix[row + column as usize] * rest;
        sign = -sign;
    }
    total
}

#[differentiate(checkpoint)]
fn checkpoint(matrix: &[f64], width: usize, columns: u32) -> f64 {
    minor(matrix, width, CHECKPOINT_SIZE, columns)
}
