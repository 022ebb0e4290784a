//! `sequence[index]`.

use crate::dispatch::{Indexed, IndexedMut};
use crate::flag::No;
use crate::mode::Mode;
use crate::shadow::{Cx, Link, Source};
use crate::shape::{Key, Unkeyed};
use crate::structure::Class;
use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

/// An index or a range.
pub trait Offset {
    type Key: Key;

    fn key(&self) -> Self::Key;
    fn read<'t, M: Mode>(&self, whole: Source<'t, M>, class: Class) -> Source<'t, M>;
    fn open<'t, M: Mode>(&self, cx: Cx<'t, M>, whole: Link<'t, M>, len: usize) -> Link<'t, M>;
}

impl Offset for usize {
    type Key = usize;

    #[inline(always)]
    fn key(&self) -> usize {
        *self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<'t, M: Mode>(&self, whole: Source<'t, M>, class: Class) -> Source<'t, M> {
        whole.part_of(*self, class.of_element())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open<'t, M: Mode>(&self, cx: Cx<'t, M>, whole: Link<'t, M>, len: usize) -> Link<'t, M> {
        Link::to_part(cx.open_sequence(whole, len), *self)
    }
}

macro_rules! ranges {
    ($($type:ty, |$range:pat_param| $start:expr;)*) => {$(
        impl Offset for $type {
            type Key = Unkeyed;

            #[inline(always)]
            fn key(&self) -> Unkeyed {
                Unkeyed
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read<'t, M: Mode>(&self, whole: Source<'t, M>, _: Class) -> Source<'t, M> {
                let $range = self;
                whole.suffix($start)
            }

            #[inline]
            fn open<'t, M: Mode>(&self, cx: Cx<'t, M>, whole: Link<'t, M>, len: usize) -> Link<'t, M> {
                let $range = self;
                cx.suffix_mut(whole, $start, len)
            }
        }
    )*};
}

ranges! {
    Range<usize>, |range| range.start;
    RangeFrom<usize>, |range| range.start;
    RangeInclusive<usize>, |range| *range.start();
    RangeFull, |_| 0;
    RangeTo<usize>, |_| 0;
    RangeToInclusive<usize>, |_| 0;
    (Bound<usize>, Bound<usize>), |(start, _)| match *start {
        Bound::Included(start) => start,
        Bound::Excluded(before) => before.wrapping_add(1),
        Bound::Unbounded => 0,
    };
}

macro_rules! sequences {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<I: Offset, $($generics)*> Indexed<I> for $type {
            type Eventful = No;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn element<'t, M: Mode>(&self, index: I, _: Cx<'t, M>, whole: Source<'t, M>, class: Class)
                -> Source<'t, M> {
                index.read(whole, class)
            }
        }

        impl<I: Offset, $($generics)*> IndexedMut<I> for $type {
            #[inline]
            fn element_mut<'t, M: Mode>(&mut self, index: I, cx: Cx<'t, M>, whole: Link<'t, M>)
                -> Link<'t, M> {
                index.open(cx, whole, self.len())
            }
        }
    )*};
}
sequences!([T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] std::collections::VecDeque<T>);
