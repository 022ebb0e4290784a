//! The shapes that hold nothing.

use super::{Owned, Sequences, Shape, Unindexed};
use crate::flag::No;
use crate::typed::mode::Mode;

/// An active value may be written to it only if it `DROPS` derivatives.
pub struct Blank<const DROPS: bool>;

/// The shape of a constant of any type, and of a type without a shape.
pub type Nil = Blank<false>;

/// The shape of a field or a parameter with `#[tangent(skip)]`.
pub type Skipped = Blank<true>;

/// The shape of an integer, a string and the like. Unlike `Nil`, it can be a type parameter's.
pub struct Inert;

impl Owned for Inert {}

macro_rules! empty {
    ($([$($generics:tt)*] $shape:ty),*) => {$(
        impl<$($generics)*> Shape for $shape {
            type Active = No;
            type Inline = No;
            type Lends = No;
            type Indexer = Unindexed;
            type Of<'t, M: Mode> = ();
            type Bar<M: Mode> = ();
            type Slot<'t, M: Mode> = ();

            #[inline(always)]
            fn constant<'t, M: Mode>() -> Self::Of<'t, M> {}

            #[inline(always)]
            fn zero<M: Mode>() {}

            #[inline(always)]
            fn add<M: Mode>((): &mut (), (): ()) {}

            #[inline(always)]
            fn slot<'t, M: Mode>((): Self::Of<'t, M>) -> Self::Slot<'t, M> {}

            #[inline(always)]
            fn load<'t, M: Mode>((): &Self::Slot<'t, M>) -> Self::Of<'t, M> {}

            #[inline(always)]
            fn store<'t, M: Mode>((): &Self::Slot<'t, M>, (): Self::Of<'t, M>) {}

            #[inline(always)]
            fn give<M: Mode>((): &Self::Slot<'_, M>, (): ()) {}

            #[inline(always)]
            fn take<M: Mode>((): &Self::Slot<'_, M>) {}

            #[inline(always)]
            fn each<M: Mode>(_: &mut Self::Bar<M>, _: &mut impl FnMut(&mut M::Number)) {}

            #[inline(always)]
            fn sequences<'t, M: Mode>(_: &mut Self::Of<'t, M>, _: &mut impl Sequences<'t, M>) {}
        }
    )*};
}
empty!([const DROPS: bool] Blank<DROPS>, [] Inert);
