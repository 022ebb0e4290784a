//! The items of the sequences that loops walk.
//!
//! An item's position follows from the number of the turn, so a turn's record holds no address
//! for it.

use super::loans::writable;
use super::logs::{IsShort, Short, Turn};
use crate::dispatch::{Both, Probe};
use crate::flag::{Flag, No, Yes};
use crate::typed::gate::{And, If, copyable, when};
use crate::typed::memory::Memory;
use crate::typed::mode::{Cx, Mode};
use crate::typed::shadow::{Adjoint, Shadow};
use crate::typed::shape::{Array, Blank, Inert, Mut, Nil, Seq, Shape};
use std::{array, slice, vec};

/// An iterator that `Kind` describes.
pub trait Walks<Kind> {}

/// The turn numbered `k` has the item at `k`.
pub struct InOrder;

/// The turn numbered `k` has the items from `k` on.
pub struct Windows;

/// The turn numbered `k` has the `k`th row of items.
pub struct Chunks;

impl<T> Walks<InOrder> for slice::Iter<'_, T> {}
impl<T> Walks<InOrder> for slice::IterMut<'_, T> {}
impl<T> Walks<InOrder> for vec::IntoIter<T> {}
impl<T, const N: usize> Walks<InOrder> for array::IntoIter<T, N> {}
impl<T> Walks<Windows> for slice::Windows<'_, T> {}
impl<T> Walks<Chunks> for slice::Chunks<'_, T> {}
impl<T> Walks<Chunks> for slice::ChunksExact<'_, T> {}
impl<T> Walks<Chunks> for slice::ChunksMut<'_, T> {}
impl<T> Walks<Chunks> for slice::ChunksExactMut<'_, T> {}

impl<I: Walks<Kind>, Kind> Probe<Both<I, Kind>> {
    pub fn is_foreign(&self) -> No {
        No
    }
}

impl<T: ?Sized> Probe<T, 1> {
    pub fn is_foreign(&self) -> Yes {
        Yes
    }
}

#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow this iterator",
    note = "walk a slice, an array or a `Vec` instead"
)]
pub trait Walkable {}

impl Walkable for No {}

/// Only an inactive sequence may have an iterator of its own.
#[inline(always)]
pub fn require_walk<M: Mode, L: Flag, K: Shape, IsForeign: Flag>(
    _: Shadow<'_, M, L, K>,
    _: IsForeign,
) where
    And<IsForeign, K::Active>: Walkable,
{
}

/// A shape whose items a loop can visit.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow these items",
    note = "walk a slice, an array or a `Vec` instead"
)]
pub trait Items: Shape {
    type Item: Shape;
    /// The slots of all items, if they have any.
    type Slots<'t, M: Mode>: Copy + 't;

    fn slots<'t, M: Mode>(
        whole: Self::Of<'t, M>,
        len: usize,
        tape: &'t Memory<'t>,
    ) -> Self::Slots<'t, M>;

    fn item<'t, M: Mode>(
        whole: &Self::Of<'t, M>,
        slots: Self::Slots<'t, M>,
        index: usize,
    ) -> <Self::Item as Shape>::Of<'t, M>;

    /// Adds an item's cotangent to the whole's.
    fn unitem<M: Mode>(
        whole: &mut Self::Bar<M>,
        slots: Self::Slots<'_, M>,
        turn: Turn,
        bar: <Self::Item as Shape>::Bar<M>,
    );
}

/// Implements `Items` with these three bodies.
macro_rules! items {
    ($(
        impl[$($generics:tt)*] $whole:ty => $item:ty {
            slots: $slots:ty;
            slots($start:pat_param, $len:pat_param, $tape:pat_param) $find:block
            item($of:pat_param, $found:pat_param, $index:pat_param) $read:block
            unitem($sum:pat_param, $kept:pat_param, $again:pat_param, $bar:pat_param) $undo:block
        }
    )*) => {$(
        impl<$($generics)*> $crate::typed::language::Items for $whole {
            type Item = $item;
            type Slots<'t, M: Mode> = $slots;

            #[inline(always)]
            fn slots<'t, M: Mode>(
                $start: Self::Of<'t, M>,
                $len: usize,
                $tape: &'t $crate::typed::memory::Memory<'t>,
            ) -> Self::Slots<'t, M> $find

            #[inline(always)]
            fn item<'t, M: Mode>(
                $of: &Self::Of<'t, M>,
                $found: Self::Slots<'t, M>,
                $index: usize,
            ) -> <$item as Shape>::Of<'t, M> $read

            #[inline(always)]
            fn unitem<M: Mode>(
                $sum: &mut Self::Bar<M>,
                $kept: Self::Slots<'_, M>,
                $again: $crate::typed::language::Turn,
                $bar: <$item as Shape>::Bar<M>,
            ) $undo
        }
    )*};
}
#[cfg(feature = "nalgebra")]
pub(in crate::typed) use items;

macro_rules! constant_items {
    ($([$($generics:tt)*] $whole:ty => $item:ty;)*) => {
        items! {$(
            impl[$($generics)*] $whole => $item {
                slots: ();
                slots(_, _, _) {}
                item(_, _, _) {}
                unitem(_, _, _, _) {}
            }
        )*}
    };
}

constant_items! {
    [const DROPS: bool] Blank<DROPS> => Blank<DROPS>;
    [const DROPS: bool] Mut<Blank<DROPS>> => Blank<DROPS>;
    [] Inert => Nil;
    [] Mut<Inert> => Nil;
}

items! {
    impl[K: Shape, const N: usize] Array<K, N> => K {
        slots: ();
        slots(_, _, _) {}
        item(whole, _, index) { whole[index] }
        unitem(whole, _, turn, bar) { K::add::<M>(&mut whole[turn.number], bar) }
    }

    impl[K: Shape] (K,) => K {
        slots: ();
        slots(_, _, _) {}
        item(whole, _, _) { whole.0 }
        unitem(whole, _, _, bar) { K::add::<M>(&mut whole.0, bar) }
    }

    impl[K: Shape] Seq<K> => K {
        slots: &'t [K::Slot<'t, M>];
        slots(whole, _, _) { whole }
        item(_, slots, index) { Mut::<K>::read::<M>(slots.get(index)) }
        // Unlike a test of each index, this test moves out of the loop, which can then be vectorised.
        unitem(_, slots, turn, bar) {
            if K::Inline::IS_SET && !slots.is_empty() {
                assert!(turn.count <= slots.len());
                K::give::<M>(&slots[turn.number], bar);
            }
        }
    }

    impl[K: Shape] Mut<Seq<K>> => Mut<K> {
        slots: &'t [K::Slot<'t, M>];
        slots(pointer, len, tape) { pointer.map_or(&[], |slot| writable::<M, K>(slot, len, tape)) }
        item(_, slots, index) { slots.get(index) }
        unitem(_, _, _, _) {}
    }

    impl[K: Shape, const N: usize] Mut<Array<K, N>> => Mut<K> {
        slots: ();
        slots(_, _, _) {}
        item(pointer, _, index) { pointer.map(|slots| &slots[index]) }
        unitem(_, _, _, _) {}
    }
}

/// What a loop keeps of a sequence.
pub struct Walk<'t, M: Mode, L: Flag, K: Items>(If<L, K::Slots<'t, M>>);

copyable!([M: Mode, L: Flag, K: Items] Walk<'_, M, L, K>);

macro_rules! short_arrays {
    ($($len:literal)*) => {$(
        impl<M: Mode, L: Flag, K: Shape> IsShort for Walk<'_, M, L, Array<K, $len>> {
            type Keeping = Short<$len>;
        }
    )*};
}
short_arrays!(1 2 3 4);

impl<'t, M: Mode> Cx<'t, M> {
    #[inline(always)]
    pub fn walk<L: Flag, K: Items>(
        self,
        whole: Shadow<'t, M, L, K>,
        len: usize,
    ) -> Walk<'t, M, L, K> {
        Walk(when!(L, K::slots::<M>(whole.0.open(), len, self.tape)))
    }
}

#[inline(always)]
pub fn item<'t, M: Mode, L: Flag, K: Items>(
    walk: Walk<'t, M, L, K>,
    whole: &Shadow<'t, M, L, K>,
    index: usize,
) -> Shadow<'t, M, L, K::Item> {
    Shadow(when!(L, K::item::<M>(&whole.0.open(), walk.0.open(), index)))
}

#[inline(always)]
pub fn unitem<M: Mode, L: Flag, K: Items>(
    walk: Walk<'_, M, L, K>,
    whole: &mut Adjoint<M, L, K>,
    turn: Turn,
    bar: Adjoint<M, L, K::Item>,
) {
    if const { L::IS_SET } {
        K::unitem::<M>(whole.0.open_mut(), walk.0.open(), turn, bar.0.open());
    }
}
