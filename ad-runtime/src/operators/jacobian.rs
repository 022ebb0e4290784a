//! Jacobians and Hessians in plain code. The body runs once a pass, each time on a fresh tape.

use super::arguments::{Infallible, Repeatable, descend};
use super::body::{Answer, Frame, Inputs};
use super::entry::Nested;
use super::passes::Columns;
use crate::linear::Slopes;
use crate::mode::{Jet, Mode, Reverse, Tail};
use crate::number::CurvatureOnly;
use crate::order::{Base, First, Order, WIDTH, WideFirst};
use crate::seeds::{Digest, Seeded, each_float, unit};
use crate::shadow::Source;
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::tape::Tape;

type Rows = Reverse<Base>;
type Curvatures = Reverse<WideFirst>;

/// Tails whose lanes move the point's floats from `start` on.
#[cfg_attr(not(debug_assertions), inline(always))]
fn axes(start: usize) -> impl FnMut() -> Tail<Columns> {
    /// The last moves no float.
    static AXES: [[f64; WIDTH]; WIDTH + 1] = {
        let (mut axes, mut lane) = ([[0.0; WIDTH]; WIDTH + 1], 0);
        while lane < WIDTH {
            axes[lane][lane] = 1.0;
            lane += 1;
        }
        axes
    };
    let mut count = 0_usize;
    #[cfg_attr(not(debug_assertions), inline(always))]
    move || {
        count += 1;
        ((), AXES[(count - 1).wrapping_sub(start).min(WIDTH)])
    }
}

/// A Hessian's last few columns are cheaper one by one.
const NARROW: usize = 2;

/// A body that runs its own backward sweep.
trait Swept<M: Mode, X, Y>: for<'i> Fn(X, Nested<'i, '_, M, 1, Y>) -> Answer<'i, M, Y> {}

impl<M: Mode, X, Y, F: for<'i> Fn(X, Nested<'i, '_, M, 1, Y>) -> Answer<'i, M, Y>> Swept<M, X, Y> for F {}

/// Runs a body from these tangents, and its backward sweep from the cotangents that `seed` adds.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pass<M: Mode, X: Repeatable, Y>(
    (tape, at): (&Tape, &X),
    body: &impl Swept<M, X, Y>,
    (tails, seed): (impl FnMut() -> Tail<M>, impl Fn(&Y, Source<'_, M>)),
    read: impl for<'i> FnOnce(Answer<'i, M, Y>, Seeded<'i, M>),
) {
    let own = tape.inner();
    let frame = Frame::<M, 1>::new(&own);
    let (start, point) = (frame.cx().mark(), frame.seed(at, tails));
    let inputs = Inputs::new(frame.cx(), start, [point.source]);
    read(body(at.clone(), Nested { inputs, seed: Some((&frame.result, &seed)) }), point);
}

/// A Jacobian that is under way.
struct Jacobian<'t, X, Y> {
    tape: &'t Tape,
    at: X,
    /// The first pass gives these. Its value is summarised if another may follow.
    value: Option<Y>,
    matrix: Option<(Slopes<'t>, Option<Digest>)>,
}

/// The matrix, which the first pass makes. `is_alone` if no other follows.
#[cfg_attr(not(debug_assertions), inline(always))]
fn matrix<'s, 't>(
    (tape, found): (&'t Tape, &'s mut Option<(Slopes<'t>, Option<Digest>)>),
    (at, value): (&impl Tangent, &impl Tangent),
    is_alone: bool,
) -> &'s mut Slopes<'t> {
    let digest = if is_alone { None } else { Some(Digest::of(value)) };
    if let (Some((_, Some(first))), Some(digest)) = (&found, digest) {
        first.confirm(digest, "the body of a Jacobian");
    }
    &mut found.get_or_insert_with(|| (Slopes::new(tape, flat_len(value), flat_len(at)), digest)).0
}

impl<'t, X: Repeatable, Y: Tangent> Jacobian<'t, X, Y> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(tape: &'t Tape, at: X) -> Self {
        Jacobian { tape, at, value: None, matrix: None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rows(&self) -> usize {
        self.matrix.as_ref().map_or(0, |matrix| matrix.0.rows)
    }

    /// Fills the columns, unless it is to stop after the first pass, which tells the number of rows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, body: &impl Swept<Columns, X, Y>, stops: impl Fn(usize) -> bool) -> bool {
        let (ends, len) = ((self.tape, &self.at), flat_len(&self.at));
        for start in (0..len.max(1)).step_by(WIDTH) {
            if start == WIDTH && stops(self.rows()) {
                return false;
            }
            pass(ends, body, (axes(start), |_, _| ()), #[cfg_attr(not(debug_assertions), inline(always))] |(value, source), _| {
                let slopes = matrix((ends.0, &mut self.matrix), (ends.1, &value), len <= WIDTH);
                let mut row = 0;
                each_float(&value, source, #[cfg_attr(not(debug_assertions), inline(always))] |number, _| {
                    slopes.set_lanes(row, start, number.1);
                    row += 1;
                });
                self.value.get_or_insert(value);
            });
        }
        true
    }

    /// Fills the rows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(&mut self, body: &impl Swept<Rows, X, Y>) {
        let (ends, mut row) = ((self.tape, &self.at), 0);
        while row < self.rows().max(1) {
            let seed = move |value: &Y, source: Source<'_, Rows>| {
                let mut index = 0;
                each_float(value, source, #[cfg_attr(not(debug_assertions), inline(always))] |_, float| {
                    float.add(f64::from(index == row));
                    index += 1;
                });
            };
            pass(ends, body, (|| (), seed), #[cfg_attr(not(debug_assertions), inline(always))] |(value, _), point| {
                let slopes = matrix((ends.0, &mut self.matrix), (ends.1, &value), false);
                if row < slopes.rows {
                    slopes.set_row(row, point.bars());
                }
                self.value.get_or_insert(value);
            });
            row += 1;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(self) -> (Y, Slopes<'t>) {
        self.value.zip(self.matrix.map(|matrix| matrix.0)).expect("the body has run")
    }
}

#[inline]
pub fn by_columns<'t, X: Repeatable, Y: Tangent>(
    tape: &'t Tape,
    at: X,
    body: impl for<'i> Fn(X, Nested<'i, '_, Columns, 1, Y>) -> Answer<'i, Columns, Y>,
) -> (Y, Slopes<'t>) {
    let mut jacobian = Jacobian::new(tape, at);
    jacobian.push(&body, |_| false);
    jacobian.finish()
}

#[inline]
pub fn by_rows<'t, X: Repeatable, Y: Tangent>(
    tape: &'t Tape,
    at: X,
    body: impl for<'i> Fn(X, Nested<'i, '_, Rows, 1, Y>) -> Answer<'i, Rows, Y>,
) -> (Y, Slopes<'t>) {
    let mut jacobian = Jacobian::new(tape, at);
    jacobian.pull(&body);
    jacobian.finish()
}

/// Takes the mode with fewer passes, which cost about the same in either. Unless the value's type
/// bounds the number of rows, the first pass tells it.
#[inline]
pub fn by_shape<'t, X: Repeatable, Y: Tangent>(
    tape: &'t Tape,
    at: X,
    forward: impl for<'i> Fn(X, Nested<'i, '_, Columns, 1, Y>) -> Answer<'i, Columns, Y>,
    reverse: impl for<'i> Fn(X, Nested<'i, '_, Rows, 1, Y>) -> Answer<'i, Rows, Y>,
) -> (Y, Slopes<'t>) {
    let passes = flat_len(&at).div_ceil(WIDTH);
    let is_short = Y::IS_FIXED && passes > 1 && size_of::<Y>() <= passes * size_of::<f64>();
    let mut jacobian = Jacobian::new(tape, at);
    if is_short || !jacobian.push(&forward, |rows| rows + 1 < passes) {
        jacobian.pull(&reverse);
    }
    jacobian.finish()
}

/// Shows `read` each row's part of the columns that these tangents pick.
#[cfg_attr(not(debug_assertions), inline(always))]
fn curvatures<O: Order, X: Repeatable, Y: Infallible>(
    (ends, first): ((&Tape, &X), &mut Option<Digest>),
    (body, tails): (&impl Swept<Reverse<O>, X, Y>, impl FnMut() -> O::Tail),
    mut read: impl FnMut(usize, O::Number),
) {
    pass(ends, body, (tails, descend), #[cfg_attr(not(debug_assertions), inline(always))] |(value, _), point| {
        let digest = Digest::of(&value.level());
        first.get_or_insert(digest).confirm(digest, "the body of a Hessian");
        point.bars().enumerate().for_each(|(row, bar)| read(row, bar));
    });
}

#[inline]
pub fn hessian<'t, X: Repeatable, Y: Infallible>(
    tape: &'t Tape,
    at: X,
    wide: impl for<'i> Fn(X, Nested<'i, '_, Curvatures, 1, Y>) -> Answer<'i, Curvatures, Y>,
    narrow: impl for<'i> Fn(X, Nested<'i, '_, Reverse<First>, 1, Y>) -> Answer<'i, Reverse<First>, Y>,
) -> ((), Slopes<'t>) {
    let (len, _curvature) = (flat_len(&at), CurvatureOnly::begin());
    let (mut slopes, mut first) = (Slopes::new(tape, len, len), None);
    let rest = if len > WIDTH && len % WIDTH <= NARROW { len % WIDTH } else { 0 };
    for start in (0..len - rest).step_by(WIDTH) {
        let read = |row, bar: Jet<Curvatures>| slopes.set_lanes(row, start, bar.1);
        curvatures(((tape, &at), &mut first), (&wide, axes(start)), read);
    }
    for column in len - rest..len {
        let mut axis = unit(column, len);
        let tails = || ((), [axis.next().unwrap_or(0.0)]);
        let read = |row, bar: Jet<Reverse<First>>| slopes.set(row, column, bar.1[0]);
        curvatures(((tape, &at), &mut first), (&narrow, tails), read);
    }
    ((), slopes)
}
