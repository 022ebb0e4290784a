//! The shape of an array, whose items travel by value.

use super::{Builtin, Field, Owned, Position, Record, Sequences, Shape};
use crate::typed::gate::{copies, tabulated, unrolled};
use crate::typed::mode::Mode;
use std::marker::PhantomData;

pub struct Array<K, const N: usize>(PhantomData<K>);

impl<K: Shape, const N: usize> Owned for Array<K, N> {}
impl<K: Shape, const N: usize> Record for Array<K, N> {}

/// Runs the statement for each index of the array.
macro_rules! each {
    ($index:ident => $statement:expr) => {
        unrolled::<N>(
            #[inline(always)]
            |$index| $statement,
        )
    };
}

impl<K: Shape, const N: usize> Shape for Array<K, N> {
    type Active = K::Active;
    type Inline = K::Inline;
    type Lends = K::Lends;
    type Indexer = Builtin;
    type Of<'t, M: Mode> = [K::Of<'t, M>; N];
    type Bar<M: Mode> = [K::Bar<M>; N];
    type Slot<'t, M: Mode> = [K::Slot<'t, M>; N];

    #[inline(always)]
    fn constant<'t, M: Mode>() -> Self::Of<'t, M> {
        copies(K::constant::<M>())
    }

    #[inline(always)]
    fn zero<M: Mode>() -> Self::Bar<M> {
        copies(K::zero::<M>())
    }

    #[inline(always)]
    fn add<M: Mode>(sum: &mut Self::Bar<M>, term: Self::Bar<M>) {
        each!(index => K::add::<M>(&mut sum[index], term[index]));
    }

    #[inline(always)]
    fn slot<'t, M: Mode>(shadow: Self::Of<'t, M>) -> Self::Slot<'t, M> {
        tabulated(
            #[inline(always)]
            |index| K::slot::<M>(shadow[index]),
        )
    }

    #[inline(always)]
    fn load<'t, M: Mode>(slot: &Self::Slot<'t, M>) -> Self::Of<'t, M> {
        let mut shadow = Self::constant::<M>();
        each!(index => shadow[index] = K::load::<M>(&slot[index]));
        shadow
    }

    #[inline(always)]
    fn store<'t, M: Mode>(slot: &Self::Slot<'t, M>, shadow: Self::Of<'t, M>) {
        each!(index => K::store::<M>(&slot[index], shadow[index]));
    }

    #[inline(always)]
    fn give<M: Mode>(slot: &Self::Slot<'_, M>, bar: Self::Bar<M>) {
        each!(index => K::give::<M>(&slot[index], bar[index]));
    }

    #[inline(always)]
    fn take<M: Mode>(slot: &Self::Slot<'_, M>) -> Self::Bar<M> {
        let mut bar = Self::zero::<M>();
        each!(index => bar[index] = K::take::<M>(&slot[index]));
        bar
    }

    #[inline(always)]
    fn each<M: Mode>(bar: &mut Self::Bar<M>, visit: &mut impl FnMut(&mut M::Number)) {
        each!(index => K::each::<M>(&mut bar[index], visit));
    }

    #[inline(always)]
    fn sequences<'t, M: Mode>(shadow: &mut Self::Of<'t, M>, visitor: &mut impl Sequences<'t, M>) {
        each!(index => K::sequences::<M>(&mut shadow[index], visitor));
    }
}

impl<K: Shape, const N: usize, I: Position> Field<I, K> for Array<K, N> {
    #[inline(always)]
    fn of<'a, 't, M: Mode>(whole: &'a mut Self::Of<'t, M>, at: I) -> &'a mut K::Of<'t, M> {
        &mut whole[at.index()]
    }

    #[inline(always)]
    fn bar<M: Mode>(whole: &mut Self::Bar<M>, at: I) -> &mut K::Bar<M> {
        &mut whole[at.index()]
    }

    #[inline(always)]
    fn slot_of<'a, 't, M: Mode>(whole: &'a Self::Slot<'t, M>, at: I) -> &'a K::Slot<'t, M> {
        &whole[at.index()]
    }
}
