//! Jacobians and Hessians in plain code. The body runs once a pass, each time on a fresh tape.

use super::arguments::{Infallible, Repeatable};
use super::body::{Answer, Inputs, enter};
use super::passes::Columns;
use crate::linear::Slopes;
use crate::mode::{Reverse, Tail};
use crate::number::{CurvatureOnly, Number};
use crate::order::{Base, WIDTH, WideFirst};
use crate::seeds::{Digest, each_float};
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::tape::Tape;

type Rows = Reverse<Base>;
type Curvatures = Reverse<WideFirst>;

/// Tails whose lanes move the point's floats from `start` on.
#[inline]
fn axes(start: usize) -> impl FnMut() -> Tail<Columns> {
    const AXES: [[f64; WIDTH]; WIDTH] = {
        let (mut axes, mut lane) = ([[0.0; WIDTH]; WIDTH], 0);
        while lane < WIDTH {
            axes[lane][lane] = 1.0;
            lane += 1;
        }
        axes
    };
    let mut lanes = (0_usize..).map(move |index| AXES.get(index.wrapping_sub(start)));
    move || ((), lanes.next().flatten().copied().unwrap_or([0.0; WIDTH]))
}

/// The matrix, and a summary of the value that the first pass gave.
type Found<'t> = Option<(Slopes<'t>, Option<Digest>)>;

/// The matrix, which the first pass makes. `is_alone` if no other follows.
#[inline]
fn matrix<'s, 't>(
    tape: &'t Tape,
    found: &'s mut Found<'t>,
    (at, value): (&impl Tangent, &impl Tangent),
    is_alone: bool,
) -> &'s mut Slopes<'t> {
    if let Some((_, Some(first))) = found {
        first.confirm(Digest::of(value), "the body of a Jacobian");
    }
    let digest = || (!is_alone).then(|| Digest::of(value));
    &mut found.get_or_insert_with(|| (Slopes::new(tape, flat_len(value), flat_len(at)), digest())).0
}

/// Fills the columns from `start` on.
#[inline]
fn column_pass<'t, X: Repeatable, Y: Tangent>(
    (tape, at, start): (&'t Tape, &X, usize),
    slopes: &mut Found<'t>,
    body: &impl for<'i> Fn(X, Inputs<'i, Columns, 1>) -> Answer<'i, Columns, Y>,
) -> Y {
    let own = tape.inner();
    let (value, source) = body(at.clone(), enter(&own, at, axes(start)).0);
    let (slopes, mut row) = (matrix(tape, slopes, (at, &value), flat_len(at) <= WIDTH), 0);
    each_float(&value, source, |number, _| {
        slopes.set_lanes(row, start, number.1);
        row += 1;
    });
    value
}

fn row_pass<'t, X: Repeatable, Y: Tangent>(
    (tape, at, row): (&'t Tape, &X, usize),
    slopes: &mut Found<'t>,
    body: &impl for<'i> Fn(X, Inputs<'i, Rows, 1>) -> Answer<'i, Rows, Y>,
) -> Y {
    let own = tape.inner();
    let (inputs, point) = enter(&own, at, || ());
    let (value, source) = body(at.clone(), inputs);
    let (slopes, mut index) = (matrix(tape, slopes, (at, &value), false), 0);
    each_float(&value, source, |_, float| {
        float.add(f64::from(index == row));
        index += 1;
    });
    if row < slopes.rows {
        inputs.sweep();
        slopes.set_row(row, point.bars());
    }
    value
}

const MADE: &str = "the first pass makes the matrix";

#[inline]
pub fn by_columns<'t, X: Repeatable, Y: Tangent>(
    tape: &'t Tape,
    at: X,
    body: impl for<'i> Fn(X, Inputs<'i, Columns, 1>) -> Answer<'i, Columns, Y>,
) -> (Y, Slopes<'t>) {
    let mut slopes = None;
    let value = column_pass((tape, &at, 0), &mut slopes, &body);
    for start in (WIDTH..flat_len(&at)).step_by(WIDTH) {
        column_pass((tape, &at, start), &mut slopes, &body);
    }
    (value, slopes.expect(MADE).0)
}

pub fn by_rows<'t, X: Repeatable, Y: Tangent>(
    tape: &'t Tape,
    at: X,
    body: impl for<'i> Fn(X, Inputs<'i, Rows, 1>) -> Answer<'i, Rows, Y>,
) -> (Y, Slopes<'t>) {
    let mut slopes = None;
    let value = row_pass((tape, &at, 0), &mut slopes, &body);
    for row in 1..flat_len(&value) {
        row_pass((tape, &at, row), &mut slopes, &body);
    }
    (value, slopes.expect(MADE).0)
}

/// The first pass tells the shape. A pass costs about the same in either mode.
#[inline]
pub fn by_shape<'t, X: Repeatable, Y: Tangent>(
    tape: &'t Tape,
    at: X,
    forward: impl for<'i> Fn(X, Inputs<'i, Columns, 1>) -> Answer<'i, Columns, Y>,
    reverse: impl for<'i> Fn(X, Inputs<'i, Rows, 1>) -> Answer<'i, Rows, Y>,
) -> (Y, Slopes<'t>) {
    let mut slopes = None;
    let value = column_pass((tape, &at, 0), &mut slopes, &forward);
    let (rows, starts) = (0..flat_len(&value), (WIDTH..flat_len(&at)).step_by(WIDTH));
    if starts.len() <= rows.len() {
        starts.for_each(|start| _ = column_pass((tape, &at, start), &mut slopes, &forward));
    } else {
        rows.for_each(|row| _ = row_pass((tape, &at, row), &mut slopes, &reverse));
    }
    (value, slopes.expect(MADE).0)
}

pub fn hessian<'t, X: Repeatable, Y: Infallible>(
    tape: &'t Tape,
    at: X,
    body: impl for<'i> Fn(X, Inputs<'i, Curvatures, 1>) -> Answer<'i, Curvatures, Y>,
) -> ((), Slopes<'t>) {
    let (len, _curvature) = (flat_len(&at), CurvatureOnly::begin());
    let (mut slopes, mut first) = (Slopes::new(tape, len, len), None);
    for start in (0..len).step_by(WIDTH) {
        let own = tape.inner();
        let (inputs, point) = enter(&own, &at, axes(start));
        let (value, source) = body(at.clone(), inputs);
        let digest = Digest::of(&value.level());
        first.get_or_insert(digest).confirm(digest, "the body of a Hessian");
        value.loss(source).add(Number::constant(1.0));
        inputs.sweep();
        point.bars().enumerate().for_each(|(row, bar)| slopes.set_lanes(row, start, bar.1));
    }
    ((), slopes)
}
