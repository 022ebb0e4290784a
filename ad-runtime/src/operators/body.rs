//! Bodies that may run on a tape of their own, which is free again as soon as they have been read.

use crate::mode::Mode;
use crate::pullback::{Call, Outcome, Pullback};
use crate::shadow::{Cx, Source};
use crate::tape::Mark;
use std::array::from_fn;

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

    #[inline]
    pub fn call(self) -> Call<'t, M, K> {
        self.cx.call(from_fn(|index| self.sources[index].shadow))
    }

    #[inline]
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
}
