//! Operators whose points, values and captures are flat.

use crate::POINT;
use crate::records::Pair;
use ad_runtime::last_tape_size;
use ad_runtime::prelude::*;
use ad_tests::{assert_within, difference_gradient, direction};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[differentiate]
fn coupled(x: &[f64]) -> f64 {
    (0..x.len()).map(|index| (x[index] * x[(index + 1) % x.len()]).sin() * x[0]).sum()
}

#[differentiate]
fn saddle(y: [f64; 2], by: Pair) -> f64 {
    (y[0] * by.a).sin() * y[1] * y[1] * by.b
}

#[test]
fn a_flat_point_needs_no_tape() {
    let (y, by) = ([POINT[0], POINT[1]], Pair { a: POINT[2], b: POINT[3] });
    let got = gradient!(|(y, by)| saddle(*y, by), (&y, by));
    assert_eq!(last_tape_size(), 0);
    let want =
        difference_gradient(|x| saddle([x[0], x[1]], Pair { a: x[2], b: x[3] }), &POINT[..4]);
    assert_within("gradient", &got.to_flat(), &want, 1e-8);
}

#[test]
fn the_rows_of_a_flat_jacobian_share_a_run() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    let ends = |x: &[f64]| [x[0] * x[11], x[5].sin() * x[0]];
    let at: [f64; 12] = direction(12).try_into().unwrap();
    let matrix = jacobian!(
        |x| {
            RUNS.fetch_add(1, Relaxed);
            [x[0] * x[11], x[5].sin() * x[0]]
        },
        at
    );
    assert_eq!(RUNS.load(Relaxed), 1);
    for row in 0..2 {
        let want = difference_gradient(|x| ends(x)[row], &at);
        assert_within("row", matrix.row(row).transpose().as_slice(), &want, 1e-8);
    }
}

#[test]
fn rows_that_go_through_memory_run_apart() {
    let at: [f64; 12] = direction(12).try_into().unwrap();
    let matrix = jacobian!(|x| [coupled(&x.to_vec()), x[1]], at);
    assert_within(
        "row",
        matrix.row(0).transpose().as_slice(),
        &difference_gradient(coupled, &at),
        1e-8,
    );
    assert_eq!(matrix.row(1).sum(), 1.0);
}

#[test]
fn the_last_columns_of_a_hessian() {
    for len in [8, 9, 10, 11, 17] {
        let at = direction(len);
        let matrix = hessian!(coupled, &at[..]);
        for column in 0..len {
            let want = difference_gradient(|x| gradient!(coupled, x)[column], &at);
            assert_within("column", matrix.column(column).as_slice(), &want, 1e-7);
        }
    }
}

cases! {
    fn an_inner_gradient(x) {
        let by = Pair { a: x[2], b: x[3] };
        let [a, b] = gradient!(|y: [f64; 2]| saddle(y, by) * x[4], [x[0], x[1]]);
        let [c, _] = gradient!(|y: [f64; 2]| saddle(y, by), [a, x[5]]);
        a * b + c
    }

    fn an_inner_product_with_an_active_direction(x) {
        let (by, along) = (Pair { a: x[2], b: 0.4 }, [x[3], x[4]]);
        let (value, slope) = jvp!(|y: [f64; 2]| saddle(y, by), [x[0], x[1]], &along);
        let (pair, [_, second]) = jvp!(|y: [f64; 2]| [y[0] * by.a, y[0] * y[1]], [value, x[5]], &along);
        value * slope + pair[1] * second
    }

    fn an_inner_derivative_in_another(x) {
        let (a, b) = (x[0], x[1]);
        derivative!(|s: f64| s * derivative!(|t: f64| (a * s * t).sin(), s * b), x[2])
    }
}
