//! The methods of `Peekable`.

use super::parts::{ask, lent, packed};
use crate::dispatch::How;
use crate::flag::{No, Yes};
use crate::iteration::{Pair, Traced};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use std::iter::Peekable;

/// `#[rules]` cannot write these, because the receiver's type already names the mode.
impl<'t, M: Mode, T, I: Iterator<Item = Pair<'t, M, T>>> Traced<'t, M, Peekable<I>> {
    pub fn __how_peek(&self) -> How<Yes, No, Yes, No> {
        How::default()
    }

    pub fn __ad_peek<'a>(&'a mut self, call: Call<'t, M, 1>) -> Ruled<'t, M, Option<&'a T>, 1>
    where
        't: 'a,
    {
        call.defer(|cx, _| {
            packed(cx, self.pairs.peek().map(|(item, source)| (item, lent(*source))))
        })
    }

    pub fn __how_next_if(&self) -> How<Yes, No, Yes, No> {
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
