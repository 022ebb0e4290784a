//! A constant that every step reads is copied once, and again only when it has changed.

use ad_runtime::{last_tape_size, prelude::*};
use ad_tests::{check, direction};
use nalgebra::{DMatrix, DVector};

#[differentiate]
fn dot(row: &[f64], x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for j in 0..x.len() {
        sum += row[j] * x[j];
    }
    sum
}

#[differentiate]
fn evolve(a: &DMatrix<f64>, rows: &[Vec<f64>], start: &[f64], steps: usize) -> f64 {
    let mut x = DVector::from_column_slice(start);
    for _ in 0..steps {
        x = a * &x;
        x = DVector::from_fn(x.len(), |i, _| dot(&rows[i], x.as_slice()));
    }
    x[0]
}

#[test]
fn a_step_takes_less_tape_than_the_matrix() {
    const LEN: usize = 300;
    let (a, rows) = (DMatrix::from_element(LEN, LEN, 0.003), vec![vec![0.003; LEN]; LEN]);
    let tape = |steps| {
        gradient!(|x: &[f64]| evolve(&a, &rows, x, steps), &[1.0; LEN][..]);
        last_tape_size()
    };
    let step = (tape(6) - tape(2)) / 4;
    assert!(step < size_of_val(a.as_slice()) / 4, "a step took {step} bytes");
}

#[test]
fn a_solver_that_changes_between_steps_keeps_its_own_factors() {
    #[differentiate]
    fn implicit(x: &[f64]) -> f64 {
        let mut state = DVector::from_column_slice(x);
        for step in 0..4 {
            let mut a = DMatrix::from_fn(9, 9, |i, j| 1.0 / (1 + i.abs_diff(j)) as f64);
            a[(8, 8)] += (step / 2) as f64 * x[0] * x[0];
            state = a.clone().lu().solve(&state).unwrap() + a.qr().solve(&state).unwrap();
        }
        state.norm()
    }
    check!(|x| implicit(x), direction(9));
}

#[test]
fn a_buffer_that_is_refilled_is_copied_again() {
    fn refill(buffer: &mut [f64], step: usize) {
        buffer[69] = step as f64;
    }
    #[differentiate]
    fn driven(x: &[f64]) -> f64 {
        let (mut buffer, mut total) = (DMatrix::from_element(1, 70, 0.01), 0.0);
        for step in 0..3 {
            refill(buffer.as_mut_slice(), step);
            total += dot(buffer.as_slice(), x).sin();
            total += (&buffer * DVector::from_column_slice(x))[0].cos();
        }
        total
    }
    check!(|x| driven(x), direction(70));
}
