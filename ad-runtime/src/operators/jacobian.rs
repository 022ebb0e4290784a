//! Jacobians and Hessians in plain code. The body runs once a pass.

use super::arguments::Objective;
use super::flat::{Seeded, each_float};
use super::outermost::{Run, tidy};
use crate::linear::Slopes;
use crate::mode::{Forward, Mode, Reverse};
use crate::order::{Base, WIDTH, WideFirst};
use crate::pullback::{Call, Outcome, Pullback};
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::tape::Tape;
use std::array::from_fn;

type Columns = Forward<WideFirst>;
type Rows = Reverse<Base>;
type Curvatures = Reverse<WideFirst>;

/// A run whose lanes move the point's floats from `start` on.
#[inline]
fn along_axes<'t, M: Mode<Order = WideFirst>>(
    tape: &'t Tape,
    at: &impl Tangent,
    start: usize,
) -> Run<'t, M, ()> {
    let mut index = 0;
    let axis = move || {
        index += 1;
        ((), from_fn(|lane| f64::from(start + lane + 1 == index)))
    };
    Run::new(tape, (), |cx| Seeded::new(cx, at, axis))
}

#[track_caller]
fn check_rows(slopes: &Slopes, value: &impl Tangent) {
    assert!(
        flat_len(value) == slopes.rows,
        "the body of a Jacobian runs several times, and has to give the same result each time"
    );
}

/// Fills the columns from `start` on. The first pass makes the matrix.
#[inline]
fn column_pass<'t, X: Tangent + Clone, Y: Tangent, P>(
    (tape, at, start): (&'t Tape, &X, usize),
    slopes: &mut Option<Slopes<'t>>,
    body: &impl Fn(X, Call<'t, Columns, 1>) -> Outcome<'t, Columns, Y, P>,
) -> Y {
    let (value, shadow, _) = body(at.clone(), along_axes(tape, at, start).call());
    let slopes = slopes.get_or_insert_with(|| Slopes::new(tape, flat_len(&value), flat_len(at)));
    check_rows(slopes, &value);
    let mut row = 0;
    each_float(&value, shadow.source(), |number, _| {
        slopes.set_row(row, start, number.1.into_iter().map(tidy));
        row += 1;
    });
    value
}

/// Fills a row. The first pass makes the matrix.
fn row_pass<'t, X: Tangent + Clone, Y: Tangent, P: Pullback<'t, Rows, 1>>(
    (tape, at, row): (&'t Tape, &X, usize),
    slopes: &mut Option<Slopes<'t>>,
    body: &impl Fn(X, Call<'t, Rows, 1>) -> Outcome<'t, Rows, Y, P>,
) -> Y {
    let run = Run::new(tape, (), |cx| Seeded::new(cx, at, || ()));
    let (value, source) = run.conclude(body(at.clone(), run.call()));
    let slopes = slopes.get_or_insert_with(|| Slopes::new(tape, flat_len(&value), flat_len(at)));
    check_rows(slopes, &value);
    let mut index = 0;
    each_float(&value, source, |_, float| {
        float.add(f64::from(index == row));
        index += 1;
    });
    if row < slopes.rows {
        run.sweep();
        slopes.set_row(row, 0, run.point.bars().map(tidy));
    }
    value
}

const MADE: &str = "the first pass makes the matrix";

#[inline]
pub fn by_columns<'t, X: Tangent + Clone, Y: Tangent, P>(
    tape: &'t Tape,
    at: X,
    body: impl Fn(X, Call<'t, Columns, 1>) -> Outcome<'t, Columns, Y, P>,
) -> (Y, Slopes<'t>) {
    let mut slopes = None;
    let value = column_pass((tape, &at, 0), &mut slopes, &body);
    for start in (WIDTH..flat_len(&at)).step_by(WIDTH) {
        column_pass((tape, &at, start), &mut slopes, &body);
    }
    (value, slopes.expect(MADE))
}

pub fn by_rows<'t, X: Tangent + Clone, Y: Tangent, P: Pullback<'t, Rows, 1>>(
    tape: &'t Tape,
    at: X,
    body: impl Fn(X, Call<'t, Rows, 1>) -> Outcome<'t, Rows, Y, P>,
) -> (Y, Slopes<'t>) {
    let mut slopes = None;
    let value = row_pass((tape, &at, 0), &mut slopes, &body);
    for row in 1..flat_len(&value) {
        row_pass((tape, &at, row), &mut slopes, &body);
    }
    (value, slopes.expect(MADE))
}

/// The first pass tells the shape. A pass costs about the same in either mode.
#[inline]
pub fn by_shape<'t, X: Tangent + Clone, Y: Tangent, P, Q: Pullback<'t, Rows, 1>>(
    tape: &'t Tape,
    at: X,
    forward: impl Fn(X, Call<'t, Columns, 1>) -> Outcome<'t, Columns, Y, P>,
    reverse: impl Fn(X, Call<'t, Rows, 1>) -> Outcome<'t, Rows, Y, Q>,
) -> (Y, Slopes<'t>) {
    let mut slopes = None;
    let value = column_pass((tape, &at, 0), &mut slopes, &forward);
    let (rows, starts) = (0..flat_len(&value), (WIDTH..flat_len(&at)).step_by(WIDTH));
    if starts.len() <= rows.len() {
        starts.for_each(|start| _ = column_pass((tape, &at, start), &mut slopes, &forward));
    } else {
        rows.for_each(|row| _ = row_pass((tape, &at, row), &mut slopes, &reverse));
    }
    (value, slopes.expect(MADE))
}

pub fn hessian<
    't,
    X: Tangent + Clone,
    Y: Objective<Gradient<()> = ()>,
    P: Pullback<'t, Curvatures, 1>,
>(
    tape: &'t Tape,
    at: X,
    body: impl Fn(X, Call<'t, Curvatures, 1>) -> Outcome<'t, Curvatures, Y, P>,
) -> ((), Slopes<'t>) {
    let len = flat_len(&at);
    let mut slopes = Slopes::new(tape, len, len);
    for start in (0..len).step_by(WIDTH) {
        let run = along_axes(tape, &at, start);
        run.descend(body(at.clone(), run.call()));
        for (row, bar) in run.point.bars().enumerate() {
            slopes.set_row(row, start, bar.1.into_iter().map(tidy));
        }
    }
    ((), slopes)
}
