//! The two ends of an operator in plain code. A point or a value that is flat never touches the tape.

use super::arguments::{Objective, descend};
use super::body::Frame;
use crate::array::unrolled;
use crate::dispatch::{Probe, answers};
use crate::flag::{Flag, No, Yes};
use crate::mode::{Jet, Mode, Tail};
use crate::number::Number;
use crate::order::Order;
use crate::seeds::{Seeded, each_float, fill};
use crate::shadow::{Link, Source};
use crate::shape::{Any, Capped, End, FloatsOf, Shape, Shaped};
use crate::structure::Classed;
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::tape::{Mark, Row};
use crate::typed::{Arguments, Cotangent, Hint, Pull, Typed, TypedCall, zero};

/// The pullback of a body whose point and value have the shapes `K` and `R`.
pub trait BodyPull<'t, M: Mode, K, R>:
    Pull<'t, M, Inputs = Arguments<Yes, K, End>, Live = Yes, Shape = R>
{
}

impl<'t, M: Mode, K, R, P> BodyPull<'t, M, K, R> for P where
    P: Pull<'t, M, Inputs = Arguments<Yes, K, End>, Live = Yes, Shape = R>
{
}

pub type BodyCall<'t, M, K, R> = TypedCall<'t, M, Arguments<Yes, K, End>, Yes, R>;
pub type BodyOutcome<'t, M, Y, R, P> = (Y, Typed<'t, M, Yes, R>, P);

/// A tuple of flat values and of `&`s to them, which is how several inputs are passed.
pub trait FlatInputs {
    type Shape: Shape;
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($part:ident)*) => {
        impl<$($part: Classed<Exclusive = No, Pointee: Shaped + Sized>),*> FlatInputs for ($($part,)*) {
            type Shape = <($($part::Pointee,)*) as Shaped>::Shape;
        }
    };
}

tuples!(A B C D E F G H);

answers! {
    point_shape:
    0 [T: Shaped] T => Hint<Capped<T::Shape>>;
    1 [T: Shaped] &T => Hint<Capped<T::Shape>>;
    2 [T: FlatInputs] T => Hint<Capped<T::Shape>>;
    3 [T: ?Sized] T => Hint<Any>;
}

/// The shadow of a point.
#[derive(Clone, Copy)]
pub struct Point<'t, M: Mode, K: Shape> {
    pub(super) frame: &'t Frame<'t, M, 1>,
    start: Mark,
    shadow: Typed<'t, M, Yes, K>,
    /// It is empty if the shape is flat.
    seeded: Seeded<'t, M>,
}

impl<'t, M: Mode, K: Shape> Point<'t, M, K> {
    /// `tails` gives the tangents of each float.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(
        frame: &'t Frame<'t, M, 1>,
        at: &impl Tangent,
        mut tails: impl FnMut() -> Tail<M>,
    ) -> Self {
        let start = frame.cx().mark();
        if const { !K::Flat::IS_SET } {
            let seeded = frame.seed(at, tails);
            return Point { frame, start, shadow: Typed::of_shadow(seeded.source.shadow), seeded };
        }
        assert!(flat_len(at) == K::LAYOUT.len, "a flat shape has all the floats of its type");
        let mut row = K::Floats::filled(M::Order::NO_TAIL);
        unrolled!(FloatsOf<K>, |index| row.items_mut()[index] = tails());
        Point {
            frame,
            start,
            shadow: Typed::new(row, Link::NONE),
            seeded: Seeded::lone(Source::CONSTANT),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn call<R: Shape>(&self, (_, hint): (Hint<K>, Hint<R>)) -> BodyCall<'t, M, K, R> {
        let cx = self.frame.cx();
        cx.typed_call(hint, cx.none().after(self.shadow))
    }

    /// Whether a backward sweep would use nothing up, so that another can follow it.
    #[cfg_attr(not(feature = "nalgebra"), expect(dead_code))]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn can_sweep_again(&self) -> bool {
        K::Flat::IS_SET && self.frame.cx().has_only_pullbacks()
    }

    /// Runs the backward sweep.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn sweep<R: Shape>(
        &self,
        pullback: &impl BodyPull<'t, M, K, R>,
        bar: Cotangent<M, Yes, R>,
    ) -> Gradient<'t, M, K> {
        let (cx, mut row) = (self.frame.cx(), zero());
        pullback.pull_lent(cx, bar).give(&mut row);
        if const { !K::Flat::IS_SET } {
            self.seeded.source.add(row.scalar());
        }
        cx.unwind(self.start);
        Gradient { row, seeded: self.seeded }
    }

    /// The cotangent of a value, which `seed` adds to its source.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seeded<R: Shape>(
        &self,
        shadow: Typed<'t, M, Yes, R>,
        seed: impl FnOnce(Source<'t, M>),
    ) -> Cotangent<M, Yes, R> {
        seed(Source { shadow: shadow.shadow(), scalar: Some(&self.frame.result) });
        Cotangent::of_scalar(self.frame.result.take())
    }

    /// The cotangent that gives each float of a value the weight of its index.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn weighted<R: Shape>(
        &self,
        (value, shadow): (&impl Tangent, Typed<'t, M, Yes, R>),
        weight: impl Fn(usize) -> M::Bar,
    ) -> Cotangent<M, Yes, R> {
        if const { R::Flat::IS_SET } {
            return row_of(weight);
        }
        let mut index = 0;
        self.seeded(
            shadow,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |source| {
                each_float(
                    value,
                    source,
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |_, float| {
                        float.add(weight(index));
                        index += 1;
                    },
                )
            },
        )
    }

    /// The cotangent of an objective. If it is flat, its first float counts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn descending<R: Shape>(
        &self,
        value: &impl Objective,
        shadow: Typed<'t, M, Yes, R>,
    ) -> Cotangent<M, Yes, R> {
        if const { R::Flat::IS_SET } {
            return row_of(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |index| if index == 0 { Number::constant(1.0) } else { M::Bar::ZERO },
            );
        }
        self.seeded(
            shadow,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |source| descend(value, source),
        )
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn row_of<M: Mode, R: Shape>(bar: impl Fn(usize) -> M::Bar) -> Cotangent<M, Yes, R> {
    let mut row = R::Floats::filled(M::Bar::ZERO);
    unrolled!(FloatsOf<R>, |index| row.items_mut()[index] = bar(index));
    Cotangent::new(row)
}

/// Shows `visit` the index and the tangents of each float of a value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn each_tangent<M: Mode, R: Shape>(
    (value, shadow): (&impl Tangent, Typed<'_, M, Yes, R>),
    mut visit: impl FnMut(usize, Jet<M>),
) {
    if const { R::Flat::IS_SET } {
        let tails = shadow.tails();
        return unrolled!(FloatsOf<R>, |index| visit(
            index,
            M::Order::join(0.0, tails.items()[index])
        ));
    }
    let mut index = 0;
    each_float(
        value,
        shadow.shadow().source(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |number, _| {
            visit(index, number);
            index += 1;
        },
    );
}

/// The cotangents of a point's floats.
pub struct Gradient<'t, M: Mode, K: Shape> {
    row: Cotangent<M, Yes, K>,
    seeded: Seeded<'t, M>,
}

impl<M: Mode, K: Shape> Gradient<'_, M, K> {
    #[cfg_attr(not(feature = "nalgebra"), expect(dead_code))]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn each(self, mut visit: impl FnMut(usize, M::Bar)) {
        if const { K::Flat::IS_SET } {
            let row = self.row.bars();
            return unrolled!(FloatsOf<K>, |index| visit(index, row.items()[index]));
        }
        self.seeded.bars().enumerate().for_each(|(index, bar)| visit(index, bar));
    }

    /// Overwrites the floats of `target`, which has the point's shape.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read_into(self, target: &mut impl Tangent, read: impl Fn(M::Bar) -> f64) {
        if const { K::Flat::IS_SET } {
            return fill(
                target,
                self.row.bars().items().iter().map(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |&bar| read(bar),
                ),
            );
        }
        self.seeded.read_into(target, read);
    }
}
