//! What some of std's iterators have beyond `Iterator`'s methods.
//!
//! `#[rules]` cannot write these, because the receiver's type already names the mode. The plain
//! methods are for the dead branch of a call.

use super::cloning::{Repeated, Token};
use super::functions::Endless;
use super::parts::{ask, lent, packed};
use super::slice::Pieces;
use super::stages::{Generating, Staged, staged};
use crate::dispatch::{ByMut, ByRef, How};
use crate::flag::No;
use crate::iteration::{Pair, Traced};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use std::iter::{Peekable, Repeat, RepeatN, Take, repeat_n};
use std::slice::ChunksExact;

impl<'t, M: Mode, T, I: Iterator<Item = Pair<'t, M, T>>> Traced<'t, M, Peekable<I>> {
    pub fn peek(&mut self) -> Option<&T> {
        self.pairs.peek().map(|(item, _)| item)
    }

    pub fn __how_to_differentiate_peek(&self) -> ByMut {
        How::default()
    }

    pub fn __ad_peek(&mut self, call: Call<'t, M, 1>) -> Ruled<'t, M, Option<&T>, 1> {
        call.defer(|cx, _| {
            packed(cx, self.pairs.peek().map(|(item, source)| (item, lent(*source))))
        })
    }

    /// It has no rule, and is refused.
    pub fn peek_mut(&mut self) -> Option<&mut T> {
        self.pairs.peek_mut().map(|(item, _)| item)
    }

    pub fn next_if(&mut self, f: impl FnOnce(&T) -> bool) -> Option<T> {
        self.pairs.next_if(|(item, _)| f(item)).map(|(item, _)| item)
    }

    pub fn __how_to_differentiate_next_if(&self) -> ByMut {
        How::default()
    }

    pub fn __ad_next_if(
        &mut self,
        f: impl FnOnce(&T) -> bool,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, Option<T>, 2> {
        call.defer(|cx, _| packed(cx, self.pairs.next_if(|pair| ask(cx, pair, f))))
    }
}

impl<'a, 't, M: Mode, T> Pieces<'t, M, ChunksExact<'a, T>> {
    pub fn remainder(&self) -> &'a [T] {
        self.pairs.inner.remainder()
    }

    pub fn __how_to_differentiate_remainder(&self) -> ByRef<No> {
        How::default()
    }

    pub fn __ad_remainder(&self, call: Call<'t, M, 1>) -> Ruled<'t, M, &'a [T], 1> {
        call.defer(|_, _| (self.remainder(), self.pairs.stage.piece(self.remainder())))
    }
}

/// `take` of an endless iterator has a length, and that of `repeat` has a back too. std knows so only
/// if no other adapter comes in between.
impl<'t, M: Mode, T: Clone> Repeated<'t, M, Repeat<Token>, T> {
    pub fn __ad_take(
        self,
        n: usize,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, Repeated<'t, M, Take<Repeat<Token>>, T>, 2> {
        call.defer(|cx, _| cx.trace(staged(cx, self.pairs.inner.take(n), self.pairs.stage)))
    }
}

impl<'t, M: Mode, F> Traced<'t, M, Endless<'t, M, Generating<F>>> {
    pub fn __ad_take(self, n: usize, call: Call<'t, M, 2>) -> Ruled<'t, M, Counted<'t, M, F>, 2> {
        call.defer(|cx, _| cx.trace(staged(cx, repeat_n((), n), self.pairs.stage)))
    }
}

type Counted<'t, M, F> = Traced<'t, M, Staged<'t, M, RepeatN<()>, Generating<F>>>;
