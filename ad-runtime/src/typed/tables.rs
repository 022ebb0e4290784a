//! The shadow of an array that a loop fills, one item a turn.

use super::Hint;
use super::convert::{Converted, window};
use super::logs::Turn;
use super::register::{Cotangent, Typed};
use crate::dispatch::{Late, Probe, answers};
use crate::flag::{And, Flag, Kept, No, Not, Yes, when};
use crate::mode::Mode;
use crate::number::Number;
use crate::shadow::{Adjoint, Cx, Link, Slot};
use crate::shape::Shape;
use crate::tape::Row;
use std::marker::PhantomData;
use std::ops::Range;

type InMemory<L, H> = And<L, Not<<H as Shape>::Flat>>;

/// What undoes the storing of an item.
#[derive(Clone, Copy)]
pub struct Filled<'t, M: Mode, L0: Flag, K: Shape, L: Flag, H: Shape> {
    converted: Converted<'t, M, L0, K, L, H::Item>,
    adjoint: Kept<InMemory<L, H>, Adjoint<'t, M>>,
}

/// The indices of an array whose type may not be known yet.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn indices<T, const N: usize>(_: &Late<[T; N]>) -> Range<usize> {
    0..N
}

/// `array::from_fn`. The closure gets the index twice, as that of `mapped` gets an index and an item.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn indexed<T, const N: usize>(mut item: impl FnMut(usize, usize) -> T) -> [T; N] {
    crate::array::tabulated(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index| item(index, index),
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn mapped<S, T, const N: usize>(
    items: [S; N],
    mut change: impl FnMut(usize, S) -> T,
) -> [T; N] {
    let mut items = items.into_iter();
    crate::array::tabulated(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index| change(index, items.next().expect("both arrays have one length")),
    )
}

answers! {
    is_array:
    0 [T: Copy, const N: usize] [T; N] => Yes;
    1 [T: Copy, const N: usize] &[T; N] => Yes;
    2 [T: ?Sized] T => No;
}

/// A copy of the receiver of a `map` if the flag is set, and else a stand-in with the same `Item`.
pub trait Tabulate<T: ?Sized, Item> {
    type Items;

    fn items(self, receiver: &T, _: &Late<Item>) -> Self::Items;
}

macro_rules! tabulate {
    ($([$($generics:tt)*] $flag:ident, $type:ty, |$receiver:pat_param| -> $items:ty $body:block)*) => {$(
        impl<$($generics)*> Tabulate<$type, T> for $flag {
            type Items = $items;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn items(self, $receiver: &$type, _: &Late<T>) -> $items $body
        }
    )*};
}

tabulate! {
    [T: Copy, const N: usize] Yes, [T; N], |array| -> [T; N] { *array }
    [T: Copy, const N: usize] Yes, &[T; N], |array| -> [T; N] { **array }
    [T, Other: ?Sized] No, Other, |_| -> [T; 0] { [] }
}

/// Where the records of the turns that fill such an array are kept.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn keeping_for<H: Shape>(_: Hint<H>) -> H::Keeping {
    Default::default()
}

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unfilled<L: Flag, H: Shape>(
        self,
        _: Hint<H>,
        indices: Range<usize>,
    ) -> Typed<'t, M, L, H> {
        if const { InMemory::<L, H>::IS_SET } {
            return Typed::of_shadow(crate::shadow::Shadow::linked(Link::owning(
                self.zeros(indices.end),
            )));
        }
        Typed::constant()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fill<L0: Flag, K: Shape, L: Flag, H: Shape>(
        self,
        (table, index): (&mut Typed<'t, M, L, H>, usize),
        item: Typed<'t, M, L0, K>,
    ) -> Filled<'t, M, L0, K, L, H> {
        let (item, converted) = self.reshape::<L, _, _, H::Item>(PhantomData, item);
        if const { H::Flat::IS_SET }
            && let Some(tails) = L::edit(&mut table.tails)
        {
            let len = const { H::Item::LAYOUT.len };
            tails.items_mut()[index * len..][..len].copy_from_slice(item.tails().items());
        }
        let write = |first: Slot<'t, M>| self.write(first.offset(index), item.shadow());
        Filled {
            converted,
            adjoint: when!(InMemory<L, H>, Adjoint(table.link().first().map(write))),
        }
    }
}

impl<M: Mode, L0: Flag, K: Shape, L: Flag, H: Shape> Filled<'_, M, L0, K, L, H> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn undo(
        self,
        cx: Cx<'_, M>,
        item: &mut Cotangent<M, L0, K>,
        (table, turn): (Cotangent<M, L, H>, Turn),
    ) {
        let bar = if const { InMemory::<L, H>::IS_SET } {
            Cotangent::of_scalar(InMemory::<L, H>::open(self.adjoint).take())
        } else {
            let start = turn.number * const { H::Item::LAYOUT.len };
            Cotangent::new(window::<_, H, H::Item>(&table.bars(), start, M::Bar::ZERO))
        };
        self.converted.undo(cx, item, bar);
    }
}
