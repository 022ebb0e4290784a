//! The shape of a `&mut` that is kept or returned, and of a variable that lends one.

use super::{Sequences, Shape};
use crate::flag::{Flag, No};
use crate::typed::mode::Mode;
use std::cell::Cell;
use std::marker::PhantomData;

/// A pointer to a slot. It is null only where the value has no such `&mut`, as in a `None`.
pub struct Mut<K>(PhantomData<K>);

type Pointer<'t, M, K> = Option<&'t <K as Shape>::Slot<'t, M>>;

impl<K: Shape> Mut<K> {
    #[inline(always)]
    pub(in crate::typed) fn read<'t, M: Mode>(pointer: Pointer<'t, M, K>) -> K::Of<'t, M> {
        match pointer {
            Some(slot) => K::load::<M>(slot),
            None => K::constant::<M>(),
        }
    }

    #[inline(always)]
    pub(in crate::typed) fn write<'t, M: Mode>(pointer: Pointer<'t, M, K>, shadow: K::Of<'t, M>) {
        match pointer {
            Some(slot) => K::store::<M>(slot, shadow),
            None => {
                assert!(!K::Active::IS_SET, "a derivative is written through a constant `&mut`")
            }
        }
    }
}

impl<K: Shape> Shape for Mut<K> {
    type Active = K::Active;
    type Inline = No;
    type Lends = K::Active;
    type Indexer = K::Indexer;
    type Of<'t, M: Mode> = Pointer<'t, M, K>;
    type Bar<M: Mode> = ();
    type Slot<'t, M: Mode> = Cell<Pointer<'t, M, K>>;

    #[inline(always)]
    fn constant<'t, M: Mode>() -> Self::Of<'t, M> {
        None
    }

    #[inline(always)]
    fn zero<M: Mode>() {}

    #[inline(always)]
    fn add<M: Mode>((): &mut (), (): ()) {}

    #[inline(always)]
    fn slot<'t, M: Mode>(shadow: Self::Of<'t, M>) -> Self::Slot<'t, M> {
        Cell::new(shadow)
    }

    #[inline(always)]
    fn load<'t, M: Mode>(slot: &Self::Slot<'t, M>) -> Self::Of<'t, M> {
        slot.get()
    }

    #[inline(always)]
    fn store<'t, M: Mode>(slot: &Self::Slot<'t, M>, shadow: Self::Of<'t, M>) {
        slot.set(shadow);
    }

    #[inline(always)]
    fn give<M: Mode>(_: &Self::Slot<'_, M>, (): ()) {}

    #[inline(always)]
    fn take<M: Mode>(_: &Self::Slot<'_, M>) {}

    #[inline(always)]
    fn each<M: Mode>(_: &mut Self::Bar<M>, _: &mut impl FnMut(&mut M::Number)) {}

    #[inline(always)]
    fn sequences<'t, M: Mode>(_: &mut Self::Of<'t, M>, _: &mut impl Sequences<'t, M>) {}
}
