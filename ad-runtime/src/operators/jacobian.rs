//! Jacobians and Hessians in plain code. The body runs once a pass, each time on a fresh tape.

use super::arguments::{Infallible, Repeatable};
use super::body::Frame;
use super::passes::Columns;
use super::point::{BodyCall, BodyOutcome, BodyPull, Point, each_tangent};
use crate::array::array;
use crate::flag::Flag;
use crate::linear::Slopes;
use crate::mode::{Mode, Reverse, Tail};
use crate::number::{CurvatureOnly, Number};
use crate::order::{Base, First, Order, WIDTH, WideFirst};
use crate::seeds::{Digest, unit};
use crate::shape::Shape;
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::tape::Tape;
use crate::typed::Hint;
use std::marker::PhantomData;

type Rows = Reverse<Base>;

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

/// What a body gets beside its point. `J` is what the pass does with its outcome.
pub struct Pass<'i, 'j, M: Mode, K: Shape, J> {
    point: Point<'i, M, K>,
    job: &'j mut J,
}

/// Fills a part of a matrix.
pub trait Job<M: Mode, Y> {
    fn finish<'i, K: Shape, R: Shape>(
        &mut self,
        point: Point<'i, M, K>,
        outcome: BodyOutcome<'i, M, Y, R, impl BodyPull<'i, M, K, R>>,
    );
}

impl<'i, M: Mode, K: Shape, J> Pass<'i, '_, M, K, J> {
    /// The hints are those of the point and of the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call<R: Shape>(&self, hints: (Hint<K>, Hint<R>)) -> BodyCall<'i, M, K, R> {
        self.point.call(hints)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn conclude<Y, R: Shape>(
        self,
        outcome: BodyOutcome<'i, M, Y, R, impl BodyPull<'i, M, K, R>>,
    ) -> PhantomData<Y>
    where
        J: Job<M, Y>,
    {
        self.job.finish(self.point, outcome);
        PhantomData
    }
}

/// Runs a body from these tangents.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pass<M: Mode, K: Shape, X: Repeatable, J, T>(
    (tape, at): (&Tape, &X),
    (tails, job): (impl FnMut() -> Tail<M>, &mut J),
    body: &impl Fn(X, Pass<'_, '_, M, K, J>) -> T,
) {
    let own = tape.inner();
    let frame = Frame::new(&own);
    body(at.clone(), Pass { point: Point::new(&frame, at, tails), job });
}

/// A Jacobian that is under way.
pub struct Jacobian<'t, Y> {
    tape: &'t Tape,
    columns: usize,
    /// The first column or row that the next pass fills.
    next: usize,
    /// The first pass gives these. Its value is summarised if another may follow.
    value: Option<Y>,
    matrix: Option<(Slopes<'t>, Option<Digest>)>,
}

impl<Y: Tangent> Job<Columns, Y> for Jacobian<'_, Y> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish<'i, K: Shape, R: Shape>(
        &mut self,
        _: Point<'i, Columns, K>,
        (value, shadow, _): BodyOutcome<'i, Columns, Y, R, impl BodyPull<'i, Columns, K, R>>,
    ) {
        let (start, slopes) = (self.next, self.matrix(&value, self.columns <= WIDTH));
        each_tangent(
            (&value, shadow),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |row, number| slopes.set_lanes(row, start, number.1),
        );
        self.next += WIDTH;
        self.value.get_or_insert(value);
    }
}

impl<Y: Tangent> Job<Rows, Y> for Jacobian<'_, Y> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish<'i, K: Shape, R: Shape>(
        &mut self,
        point: Point<'i, Rows, K>,
        (value, shadow, pullback): BodyOutcome<'i, Rows, Y, R, impl BodyPull<'i, Rows, K, R>>,
    ) {
        let (start, is_reused) = (self.next, R::Flat::IS_SET && point.can_sweep_again());
        let slopes = self.matrix(&value, is_reused && self.matrix.is_none());
        let end = if is_reused { slopes.rows } else { start + 1 };
        for row in start..end.min(slopes.rows) {
            let bar = point.weighted(
                (&value, shadow),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |index| f64::from(index == row),
            );
            point.sweep(&pullback, bar).each(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |column, slope| slopes.set(row, column, slope),
            );
        }
        self.next = end;
        self.value.get_or_insert(value);
    }
}

impl<'t, Y: Tangent> Jacobian<'t, Y> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(tape: &'t Tape, at: &impl Tangent) -> Self {
        Jacobian { tape, columns: flat_len(at), next: 0, value: None, matrix: None }
    }

    /// The matrix, which the first pass makes. `is_alone` if no other follows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn matrix(&mut self, value: &Y, is_alone: bool) -> &mut Slopes<'t> {
        let digest = if is_alone { None } else { Some(Digest::of(value)) };
        if let (Some((_, Some(first))), Some(digest)) = (&self.matrix, digest) {
            first.confirm(digest, "the body of a Jacobian");
        }
        &mut self
            .matrix
            .get_or_insert_with(
                #[cfg_attr(not(debug_assertions), inline(always))]
                || (Slopes::new(self.tape, flat_len(value), self.columns), digest),
            )
            .0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rows(&self) -> Option<usize> {
        self.matrix.as_ref().map(|matrix| matrix.0.rows)
    }

    /// Fills the columns, unless it `stops` after the first pass, which tells the number of rows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<X: Repeatable, K: Shape, T>(
        &mut self,
        at: &X,
        body: &impl Fn(X, Pass<'_, '_, Columns, K, Self>) -> T,
        stops: impl Fn(usize) -> bool,
    ) -> bool {
        loop {
            pass((self.tape, at), (axes(self.next), self), body);
            if self.next >= self.columns {
                return true;
            } else if self.rows().is_some_and(&stops) {
                return false;
            }
        }
    }

    /// Fills the rows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<X: Repeatable, K: Shape, T>(
        &mut self,
        at: &X,
        body: &impl Fn(X, Pass<'_, '_, Rows, K, Self>) -> T,
    ) {
        self.next = 0;
        while self.rows().is_none_or(|rows| self.next < rows) {
            pass((self.tape, at), (|| (), self), body);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(self) -> (Y, Slopes<'t>) {
        self.value.zip(self.matrix.map(|matrix| matrix.0)).expect("the body has run")
    }
}

#[inline]
pub fn by_columns<'t, X: Repeatable, K: Shape, Y: Tangent>(
    tape: &'t Tape,
    at: X,
    body: impl Fn(X, Pass<'_, '_, Columns, K, Jacobian<'t, Y>>) -> PhantomData<Y>,
) -> (Y, Slopes<'t>) {
    let mut jacobian = Jacobian::new(tape, &at);
    jacobian.push(&at, &body, |_| false);
    jacobian.finish()
}

#[inline]
pub fn by_rows<'t, X: Repeatable, K: Shape, Y: Tangent>(
    tape: &'t Tape,
    at: X,
    body: impl Fn(X, Pass<'_, '_, Rows, K, Jacobian<'t, Y>>) -> PhantomData<Y>,
) -> (Y, Slopes<'t>) {
    let mut jacobian = Jacobian::new(tape, &at);
    jacobian.pull(&at, &body);
    jacobian.finish()
}

/// Takes the mode with fewer passes, which cost about the same in either. Unless the value's type
/// bounds the number of rows, the first pass tells it.
#[inline]
pub fn by_shape<'t, X: Repeatable, K: Shape, Y: Tangent>(
    tape: &'t Tape,
    at: X,
    forward: impl Fn(X, Pass<'_, '_, Columns, K, Jacobian<'t, Y>>) -> PhantomData<Y>,
    reverse: impl Fn(X, Pass<'_, '_, Rows, K, Jacobian<'t, Y>>) -> PhantomData<Y>,
) -> (Y, Slopes<'t>) {
    let mut jacobian = Jacobian::new(tape, &at);
    let passes = jacobian.columns.div_ceil(WIDTH);
    let is_short = Y::IS_FIXED && passes > 1 && size_of::<Y>() <= (passes + 1) * size_of::<f64>();
    if is_short || !jacobian.push(&at, &forward, |rows| rows + 1 < passes) {
        jacobian.pull(&at, &reverse);
    }
    jacobian.finish()
}

/// A Hessian that is under way.
pub struct Hessian<'t> {
    slopes: Slopes<'t>,
    /// The first column that the next pass fills.
    next: usize,
    first: Option<Digest>,
}

impl<O: Order<Lower = Base>, Y: Infallible> Job<Reverse<O>, Y> for Hessian<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish<'i, K: Shape, R: Shape>(
        &mut self,
        point: Point<'i, Reverse<O>, K>,
        (value, shadow, pullback): BodyOutcome<
            'i,
            Reverse<O>,
            Y,
            R,
            impl BodyPull<'i, Reverse<O>, K, R>,
        >,
    ) {
        let digest = Digest::of(&value.level());
        match self.first {
            Some(first) => first.confirm(digest, "the body of a Hessian"),
            None => self.first = Some(digest),
        }
        point.sweep(&pullback, point.descending(&value, shadow)).each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |row, bar| match O::Number::LANES {
                WIDTH => self.slopes.set_lanes(row, self.next, array!(0.0; |lane| bar.lane(lane))),
                _ => self.slopes.set(row, self.next, bar.lane(0)),
            },
        );
        self.next += O::Number::LANES;
    }
}

#[inline]
pub fn hessian<'t, X: Repeatable, K: Shape, Y>(
    tape: &'t Tape,
    at: X,
    wide: impl Fn(X, Pass<'_, '_, Reverse<WideFirst>, K, Hessian<'t>>) -> PhantomData<Y>,
    narrow: impl Fn(X, Pass<'_, '_, Reverse<First>, K, Hessian<'t>>) -> PhantomData<Y>,
) -> ((), Slopes<'t>) {
    let (len, _curvature) = (flat_len(&at), CurvatureOnly::begin());
    let mut hessian = Hessian { slopes: Slopes::new(tape, len, len), next: 0, first: None };
    let rest = if len > WIDTH && len % WIDTH <= NARROW { len % WIDTH } else { 0 };
    for start in (0..len - rest).step_by(WIDTH) {
        pass((tape, &at), (axes(start), &mut hessian), &wide);
    }
    for column in len - rest..len {
        let mut axis = unit(column, len);
        pass((tape, &at), (|| ((), [axis.next().unwrap_or(0.0)]), &mut hessian), &narrow);
    }
    ((), hessian.slopes)
}
