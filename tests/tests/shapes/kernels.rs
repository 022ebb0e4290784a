//! A kernel does no work for the arguments that are constant in a call.

use ad_runtime::prelude::*;

const DATA: [f64; 6] = [1.5, 0.25, -2.0, 0.75, 3.0, -1.25];

#[differentiate]
pub fn weighted(weights: &[f64], values: &[f64], gain: f64) -> f64 {
    let mut total = 0.0;
    for index in 0..weights.len() {
        total += gain * weights[index] * values[index];
    }
    total
}

#[differentiate]
fn mixed(matrix: &[f64], vector: &[f64], shift: f64, out: &mut [f64]) {
    let width = matrix.len() / out.len();
    for row in 0..out.len() {
        let mut decay = 1.0;
        for column in 0..width {
            out[row] += decay * (matrix[row * width + column] / vector[column]).sin();
            decay *= shift.max(vector[column]);
        }
    }
}

#[differentiate]
fn folded(matrix: &[f64], vector: &[f64], shift: f64) -> f64 {
    let mut out = vec![1.0; 2];
    mixed(matrix, vector, shift, &mut out);
    out[0] * out[1]
}

cases! {
    fn each_factor_of_a_sum_may_be_constant(x) {
        weighted(x, &DATA, 2.0) * weighted(&DATA, x, 3.0) + weighted(&DATA, &DATA, x[0])
            - weighted(x, x, 0.5) * weighted(x, &DATA, x[1])
    }

    fn each_input_of_a_nest_may_be_constant(x) {
        folded(x, &DATA, 0.5) * folded(&DATA, x, 0.5) + folded(&DATA, &DATA, x[2])
            - folded(x, x, 0.5) * folded(&DATA, x, x[4])
    }
}

#[differentiate]
pub fn eliminate(rows: &mut [Vec<f64>], to: usize, from: usize, factor: f64) {
    for column in 0..rows[to].len() {
        rows[to][column] -= factor * rows[from][column];
    }
}

#[differentiate]
fn shift(rows: &mut [Vec<f64>], to: usize, from: usize) {
    for column in 1..6 {
        rows[to][column] += rows[from][column - 1] * rows[to][column];
    }
}

#[differentiate]
fn overlap(rows: &[&[f64]], row: usize) -> f64 {
    (0..row).map(|column| rows[row][column] * rows[row - 1][column]).sum()
}

cases! {
    fn two_rows_may_be_the_same_or_share_a_block(x) {
        let mut rows = vec![x.to_vec(); 3];
        for (to, from) in [(0, 1), (1, 1), (2, 0)] {
            eliminate(&mut rows, to, from, x[to]);
            shift(&mut rows, from, from);
            shift(&mut rows, to, from);
        }
        rows.iter().flatten().map(|entry| (entry * 1e-3).atan()).sum::<f64>()
    }

    fn pieces_and_adapters_find_their_elements(x) {
        let (mut values, mut total) = (x.to_vec(), 0.0);
        for (piece, window) in values.chunks_mut(4).zip(x.windows(3).skip(1)) {
            for (value, factor) in piece.iter_mut().rev().zip(window) {
                *value *= factor / x[0];
            }
        }
        for (i, value) in (1..=4).rev().zip(values.iter().step_by(2).take(3)) {
            total = total * x[i] + value;
        }
        total
    }

    fn a_loop_without_turns_may_name_a_row_that_is_not_there(x) {
        let rows = [x, &DATA[..], &x[1..]];
        let mut table = vec![x.to_vec()];
        for column in 0..table.len() - 1 {
            table[7][column] *= x[0];
        }
        overlap(&rows, 0) + overlap(&rows, 1) * overlap(&rows, 2) * table[0][1]
    }
}
