//! The windows and chunks of a slice, which a loop walks as it does its items.

use super::Given;
use super::walks::{ForwardedFor, Lent, Walked, forward};
use crate::iteration::Access;
use crate::mode::Mode;
use std::slice;

/// A slice, or a container whose methods for pieces are its slice's.
pub trait Divisible: AsRef<[Self::Item]> + AsMut<[Self::Item]> {
    type Item;
}

impl<T> Divisible for [T] {
    type Item = T;
}

impl<T> Divisible for Vec<T> {
    type Item = T;
}

impl<T, const N: usize> Divisible for [T; N] {
    type Item = T;
}

/// The pieces of a slice of `len` items, which start `step` apart. Its shadow is the slice's.
pub struct Divided<I, const IS_EXCLUSIVE: bool> {
    pieces: I,
    len: usize,
    step: usize,
}

impl<I: Iterator, const IS_EXCLUSIVE: bool> IntoIterator for Divided<I, IS_EXCLUSIVE> {
    type Item = I::Item;
    type IntoIter = I;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_iter(self) -> I {
        self.pieces
    }
}

impl<I: Iterator, const IS_EXCLUSIVE: bool> Walked for Divided<I, IS_EXCLUSIVE> {
    type Element = ();
    const ACCESS: Access = if IS_EXCLUSIVE { Access::Exclusive } else { Access::Shared };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn length(&self) -> usize {
        self.len
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&self) -> Option<usize> {
        Some(self.step)
    }
}

macro_rules! pieces {
    ($reference:ty, $slice:ident, $is_exclusive:literal: $($name:ident -> $type:ident, |$size:ident| $step:expr;)*) => {
        pastey::paste! {
            impl<'a, T: Divisible + ?Sized> Lent<$reference> {$(
                #[track_caller]
                #[cfg_attr(not(debug_assertions), inline(always))]
                pub fn [<__ad_ $name>]<'t, M: Mode, C: Given<'t, M>>(self, $size: usize, call: C)
                    -> (Divided<slice::$type<'a, T::Item>, $is_exclusive>, C::Result, ForwardedFor<'t, M, C>) {
                    let items = T::$slice(self.0);
                    forward(Divided { len: items.len(), step: $step, pieces: items.$name($size) }, call)
                }
            )*}
        }
    };
}

pieces! { &'a T, as_ref, false:
    windows -> Windows, |size| 1;
    chunks -> Chunks, |size| size;
    chunks_exact -> ChunksExact, |size| size;
}

pieces! { &'a mut T, as_mut, true:
    chunks_mut -> ChunksMut, |size| size;
    chunks_exact_mut -> ChunksExactMut, |size| size;
}
