//! Bodies that may run on a tape of their own, which is free again as soon as they have been read.

use crate::array::array;
use crate::mode::{Mode, Tail};
use crate::pullback::{Call, Outcome, Pullback, adjoints, give_each};
use crate::seeds::Seeded;
use crate::shadow::{Cx, Link, Scalar, Shadow, Source, Sweep};
use crate::tangent::Tangent;
use crate::tape::{Mark, Tape};

/// What a body gets beside its point: the sources of its captures, and then the point's.
#[derive(Clone, Copy)]
pub struct Inputs<'t, M: Mode, const K: usize> {
    pub(crate) cx: Cx<'t, M>,
    start: Mark,
    pub(crate) sources: [Source<'t, M>; K],
}

/// A body's value and its source.
pub type Answer<'t, M, Y> = (Y, Source<'t, M>);

impl<'t, M: Mode, const K: usize> Inputs<'t, M, K> {
    /// The backward sweep goes back to `start`.
    #[inline]
    pub(crate) fn new(cx: Cx<'t, M>, start: Mark, sources: [Source<'t, M>; K]) -> Self {
        Inputs { cx, start, sources }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call(self) -> Call<'t, M, K> {
        self.cx.call(array!(Shadow::CONSTANT; |index| self.sources[index].shadow))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn conclude<Y>(
        self,
        (value, shadow, pullback): Outcome<'t, M, Y, impl Pullback<'t, M, K>>,
    ) -> Answer<'t, M, Y> {
        (value, self.cx.conclude(self.sources, shadow, pullback))
    }

    #[inline]
    pub(crate) fn sweep(self) {
        self.cx.unwind(self.start);
    }

    /// Concludes and sweeps, from the cotangents that `seed` adds. The pullback stays off the tape.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn sweep_now<Y>(
        self,
        adjoint: &'t Scalar<M>,
        (value, shadow, pullback): Outcome<'t, M, Y, impl Pullback<'t, M, K>>,
        seed: impl FnOnce(&Y, Source<'t, M>),
    ) -> Answer<'t, M, Y> {
        let source = Source { shadow, scalar: Some(adjoint) };
        seed(&value, source);
        give_each(adjoints(self.sources), pullback.pull(self.cx, adjoint.take()));
        self.sweep();
        (value, source)
    }
}

/// Starts a sweep that lives on the tape. `tails` gives the tangents of each float of the point.
#[inline]
pub(super) fn enter<'i, M: Mode>(
    tape: &'i Tape,
    at: &impl Tangent,
    tails: impl FnMut() -> Tail<M>,
) -> (Inputs<'i, M, 1>, Seeded<'i, M>) {
    let cx = Cx::new(tape);
    let (start, point) = (cx.mark(), Seeded::new(cx, at, tails));
    (Inputs::new(cx, start, [point.source]), point)
}

/// What an operator keeps on the stack, so that a body of floats never touches the tape.
pub struct Frame<'t, M: Mode, const K: usize> {
    sweep: Sweep<'t, M>,
    /// The adjoints of the captures, and then the point's.
    pub(super) inputs: [Scalar<M>; K],
    pub(super) result: Scalar<M>,
}

impl<'t, M: Mode, const K: usize> Frame<'t, M, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(tape: &'t Tape) -> Self {
        Frame { sweep: Sweep::new(tape), inputs: Scalar::zeros(), result: Scalar::zero() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn cx(&'t self) -> Cx<'t, M> {
        self.sweep.cx()
    }

    /// The point's shadow. `tails` gives the tangents of each float.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn seed<X: Tangent>(
        &'t self,
        point: &X,
        mut tails: impl FnMut() -> Tail<M>,
    ) -> Seeded<'t, M> {
        if X::IS_FLOAT {
            let shadow = Shadow { tail: tails(), link: Link::NONE };
            return Seeded::lone(Source { shadow, scalar: Some(&self.inputs[K - 1]) });
        }
        Seeded::new(self.cx(), point, tails)
    }
}
