//! `into_iter` on containers, and on references to them.

use crate::iteration::{Items, Iterable, Positional, Traced};
use ad_macros::rules;

#[rules(Positional)]
impl<C: Positional + IntoIterator> C {
    fn into_iter(self, [this]: Sources) -> Traced<'t, M, Items<'t, M, C::IntoIter>> {
        cx.trace(cx.items(self, this))
    }
}

impl<T> PositionalHow for [T] {}

#[rules(Iterable)]
impl<C: Iterable> C {
    fn into_iter(self, [this]: Sources) -> Traced<'t, M, C::Pairs<'t, M>> {
        cx.trace(self.pairs(cx, this))
    }
}
