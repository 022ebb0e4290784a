//! The determinant of a matrix, by recursive expansion along the first row.

use ad_runtime::prelude::*;
use serde_json::Value;

use super::{Evaluation, Module};
use crate::input::Fields;
use crate::timing::Runs;

pub const MODULE: Module = &[("primal", time_primal), ("gradient", time_gradient)];

/// The largest in the eval. The time and the tape grow with the factorial of the size.
const MAX_SIZE: usize = 11;

#[differentiate]
fn determinant(matrix: &[f64], size: usize) -> f64 {
    if size == 1 { matrix[0] } else { minor(matrix, size, size, (1 << size) - 1) }
}

/// The determinant of the last `size` rows, in the columns whose bits are set in `columns`.
#[differentiate]
fn minor(matrix: &[f64], width: usize, size: usize, columns: u32) -> f64 {
    let row = (width - size) * width;
    // The same products as one more level would make, with fewer than half of the calls to tape.
    if size == 2 {
        let (left, right) = (columns.trailing_zeros() as usize, columns.ilog2() as usize);
        let below = row + width;
        return matrix[row + left] * matrix[below + right]
            - matrix[row + right] * matrix[below + left];
    }
    let mut total = 0.0;
    let mut sign = 1.0;
    let mut unvisited = columns;
    for _ in 0..size {
        let column = unvisited.trailing_zeros();
        unvisited &= unvisited - 1;
        let rest: f64 = minor(matrix, width, size - 1, columns & !(1 << column));
        total += sign * matrix[row + column as usize] * rest;
        sign = -sign;
    }
    total
}

fn read(input: &Value) -> Result<(Vec<f64>, usize, Runs), String> {
    let input = Fields::of("`input`", input)?;
    let size = input.bounded_count("ell", MAX_SIZE)?;
    Ok((input.vector("A", size * size)?, size, Runs::read(input)?))
}

fn time_primal(input: &Value) -> Result<Evaluation, String> {
    let (matrix, size, runs) = read(input)?;
    let (value, timings) = runs.time(|| determinant(&matrix, size));
    Ok(Evaluation::new(value, timings))
}

fn time_gradient(input: &Value) -> Result<Evaluation, String> {
    let (matrix, size, runs) = read(input)?;
    let matrix = matrix.as_slice();
    let mut gradient = matrix.zero_tangent();
    let (_, timings) =
        runs.time(|| gradient_into!(|matrix| determinant(matrix, size), matrix, &mut gradient));
    Ok(Evaluation::new(gradient, timings))
}
