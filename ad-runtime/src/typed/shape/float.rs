//! The shape of `f32` and `f64`.

use super::{Owned, Sequences, Shape, Unindexed};
use crate::flag::{Flag, No, Yes};
use crate::number::Number;
use crate::typed::gate::{If, when};
use crate::typed::mode::{Mode, Split, Tangents};
use std::cell::Cell;

pub struct Float;

/// In a plain gradient there are no tangents, so this takes eight bytes.
pub struct FloatSlot<M: Mode> {
    tangents: Cell<Tangents<M>>,
    adjoint: Cell<If<M::Reverse, M::Number>>,
}

impl Owned for Float {}

impl Shape for Float {
    const IS_FLOAT: bool = true;
    type Active = Yes;
    type Inline = Yes;
    type Lends = No;
    type Indexer = Unindexed;
    type Of<'t, M: Mode> = Tangents<M>;
    type Bar<M: Mode> = M::Number;
    type Slot<'t, M: Mode> = FloatSlot<M>;

    #[inline(always)]
    fn constant<'t, M: Mode>() -> Self::Of<'t, M> {
        M::Number::NO_TANGENTS
    }

    #[inline(always)]
    fn zero<M: Mode>() -> M::Number {
        Number::ZERO
    }

    #[inline(always)]
    fn add<M: Mode>(sum: &mut M::Number, term: M::Number) {
        *sum = *sum + term;
    }

    /// The zero is positive, so that a row of fresh slots is cleared by `memset`.
    #[inline(always)]
    fn slot<'t, M: Mode>(shadow: Self::Of<'t, M>) -> Self::Slot<'t, M> {
        let adjoint = when!(M::Reverse, Number::constant(0.0));
        FloatSlot { tangents: Cell::new(shadow), adjoint: Cell::new(adjoint) }
    }

    #[inline(always)]
    fn load<'t, M: Mode>(slot: &Self::Slot<'t, M>) -> Self::Of<'t, M> {
        slot.tangents.get()
    }

    #[inline(always)]
    fn store<'t, M: Mode>(slot: &Self::Slot<'t, M>, shadow: Self::Of<'t, M>) {
        slot.tangents.set(shadow);
    }

    #[inline(always)]
    fn give<M: Mode>(slot: &Self::Slot<'_, M>, bar: M::Number) {
        slot.adjoint.set(when!(M::Reverse, slot.adjoint.get().open() + bar));
    }

    #[inline(always)]
    fn take<M: Mode>(slot: &Self::Slot<'_, M>) -> M::Number {
        let adjoint = slot.adjoint.replace(when!(M::Reverse, Number::ZERO));
        if const { M::Reverse::IS_SET } { adjoint.open() } else { Number::ZERO }
    }

    #[inline(always)]
    fn each<M: Mode>(bar: &mut Self::Bar<M>, visit: &mut impl FnMut(&mut M::Number)) {
        visit(bar);
    }

    #[inline(always)]
    fn sequences<'t, M: Mode>(_: &mut Self::Of<'t, M>, _: &mut impl Sequences<'t, M>) {}
}
