//! The methods of slices, which `Vec`s and arrays have too.

use crate::iteration::{Items, Traced};
use ad_macros::rules;
use std::slice::Iter;

#[rules(Slice)]
impl<T> [T] {
    fn iter<'a>(&'a self, [this]: Sources) -> Traced<'t, M, Items<'t, M, Iter<'a, T>>> {
        cx.trace(cx.items(self, this))
    }
}

impl<T> SliceHow for Vec<T> {}
impl<T, const N: usize> SliceHow for [T; N] {}
