//! The arguments of a call, as a list of types.

use super::Closed;
use super::convert::{Converted, Spilled};
use super::register::{Cotangent, Typed, add, zero};
use crate::flag::{And, Flag, No, Not, Or, Yes};
use crate::mode::{Mode, Tail};
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Cx, Link, Shadow};
use crate::shape::{Any, Blank, End, Fields, Parts, Shape};
use crate::tape::{Joined, Row};
use std::marker::PhantomData;

/// The flags and the shapes of a call's arguments. Past its end come constants.
pub trait Signature: Copy + 'static {
    type Live: Flag;
    type Shape: Shape;
    type Rest: Signature;
    /// Their shapes, as the parts of one record.
    type Parts: Parts;
    /// Whether each that is live has a flat shape.
    type Flat: Flag;
    type Shadows<'t, M: Mode>: Copy + 't;
    type Cotangents<M: Mode>: Copy + 'static;
    /// Where their erased copies are, if `F` is set.
    type Spills<'t, M: Mode, F: Flag>: Copy + 't;
    /// Where the erased shadows are that they have been read from.
    type Loads<'t, M: Mode>: Copy + 't;

    fn split<'t, M: Mode>(
        shadows: Self::Shadows<'t, M>,
    ) -> (First<'t, M, Self>, Shadows<'t, M, Self::Rest>);
    fn part<M: Mode>(
        cotangents: Self::Cotangents<M>,
    ) -> (FirstBar<M, Self>, Cotangents<M, Self::Rest>);
    fn join<M: Mode>(
        first: FirstBar<M, Self>,
        rest: Cotangents<M, Self::Rest>,
    ) -> Self::Cotangents<M>;
    fn zeros<M: Mode>() -> Self::Cotangents<M>;
    fn of_erased<'t, M: Mode>(shadows: &[Shadow<'t, M>]) -> Self::Shadows<'t, M>;

    fn spill<'t, M: Mode, F: Flag>(
        cx: Cx<'t, M>,
        shadows: Self::Shadows<'t, M>,
        erased: &mut [Shadow<'t, M>],
    ) -> Self::Spills<'t, M, F>;

    fn unspill<M: Mode, F: Flag>(
        spills: Self::Spills<'_, M, F>,
        bars: &[M::Bar],
    ) -> Self::Cotangents<M>;

    fn load<'t, M: Mode>(
        cx: Cx<'t, M>,
        erased: &[Shadow<'t, M>],
    ) -> (Self::Shadows<'t, M>, Self::Loads<'t, M>);

    fn unload<M: Mode>(
        cx: Cx<'_, M>,
        loads: Self::Loads<'_, M>,
        cotangents: Self::Cotangents<M>,
        bars: &mut [M::Bar],
    );

    // Between flat arguments and one row of all their floats.
    fn tails<M: Mode>(shadows: Self::Shadows<'_, M>) -> RowOf<Self, Tail<M>>;
    fn of_tails<'t, M: Mode>(row: RowOf<Self, Tail<M>>) -> Self::Shadows<'t, M>;
    fn bars<M: Mode>(cotangents: Self::Cotangents<M>) -> RowOf<Self, M::Bar>;
    fn of_bars<M: Mode>(row: RowOf<Self, M::Bar>) -> Self::Cotangents<M>;

    /// Shows `visit` each argument, with its key.
    fn scatter<'t, M: Mode, Q: super::KeyList>(
        shadows: Self::Shadows<'t, M>,
        visit: &mut impl super::Scatter<'t, M>,
    );
    fn gather<M: Mode, Q: super::KeyList>(visit: &impl super::Gather<M>) -> Self::Cotangents<M>;
}

/// One `T` for each float of these arguments.
pub type RowOf<S, T> = <<S as Signature>::Parts as Parts>::Floats<T>;

type First<'t, M, S> = Typed<'t, M, <S as Signature>::Live, <S as Signature>::Shape>;
pub(super) type FirstBar<M, S> = Cotangent<M, <S as Signature>::Live, <S as Signature>::Shape>;

/// An argument, and then the `Rest`.
#[derive(Clone, Copy)]
pub struct Arguments<L, K, Rest>(PhantomData<(L, K, Rest)>);

#[derive(Clone, Copy)]
pub struct Shadows<'t, M: Mode, S: Signature>(pub(super) S::Shadows<'t, M>, pub(super) Closed);

#[derive(Clone, Copy)]
pub struct Cotangents<M: Mode, S: Signature>(pub(super) S::Cotangents<M>, pub(super) Closed);

impl Signature for End {
    type Live = No;
    type Shape = Blank;
    type Rest = End;
    type Parts = End;
    type Flat = Yes;
    type Shadows<'t, M: Mode> = ();
    type Cotangents<M: Mode> = ();
    type Spills<'t, M: Mode, F: Flag> = ();
    type Loads<'t, M: Mode> = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split<'t, M: Mode>((): Self::Shadows<'t, M>) -> (First<'t, M, Self>, Shadows<'t, M, End>) {
        (Typed::constant(), Shadows((), Closed))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<M: Mode>((): ()) -> (FirstBar<M, Self>, Cotangents<M, End>) {
        (zero(), Cotangents((), Closed))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn join<M: Mode>(_: FirstBar<M, Self>, _: Cotangents<M, End>) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros<M: Mode>() {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_erased<'t, M: Mode>(_: &[Shadow<'t, M>]) -> Self::Shadows<'t, M> {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spill<'t, M: Mode, F: Flag>(
        _: Cx<'t, M>,
        (): Self::Shadows<'t, M>,
        _: &mut [Shadow<'t, M>],
    ) -> Self::Spills<'t, M, F> {
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unspill<M: Mode, F: Flag>((): Self::Spills<'_, M, F>, _: &[M::Bar]) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load<'t, M: Mode>(
        _: Cx<'t, M>,
        _: &[Shadow<'t, M>],
    ) -> (Self::Shadows<'t, M>, Self::Loads<'t, M>) {
        ((), ())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unload<M: Mode>(
        _: Cx<'_, M>,
        (): Self::Loads<'_, M>,
        (): Self::Cotangents<M>,
        _: &mut [M::Bar],
    ) {
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tails<M: Mode>((): Self::Shadows<'_, M>) -> RowOf<Self, Tail<M>> {
        Row::filled(M::Order::NO_TAIL)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_tails<'t, M: Mode>(_: RowOf<Self, Tail<M>>) -> Self::Shadows<'t, M> {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bars<M: Mode>((): Self::Cotangents<M>) -> RowOf<Self, M::Bar> {
        Row::filled(M::Bar::ZERO)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_bars<M: Mode>(_: RowOf<Self, M::Bar>) -> Self::Cotangents<M> {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scatter<'t, M: Mode, Q: super::KeyList>(
        (): Self::Shadows<'t, M>,
        _: &mut impl super::Scatter<'t, M>,
    ) {
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather<M: Mode, Q: super::KeyList>(_: &impl super::Gather<M>) {}
}

impl<L: Flag, K: Shape, Rest: Signature> Signature for Arguments<L, K, Rest> {
    type Live = L;
    type Shape = K;
    type Rest = Rest;
    type Parts = Fields<K, Rest::Parts>;
    type Flat = And<Or<K::Flat, Not<L>>, Rest::Flat>;
    type Shadows<'t, M: Mode> = (Typed<'t, M, L, K>, Shadows<'t, M, Rest>);
    type Cotangents<M: Mode> = (Cotangent<M, L, K>, Cotangents<M, Rest>);
    type Spills<'t, M: Mode, F: Flag> = (Spilled<'t, M, And<F, L>, K>, Rest::Spills<'t, M, F>);
    type Loads<'t, M: Mode> = (Converted<'t, M, Yes, Any, L, K>, Rest::Loads<'t, M>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split<'t, M: Mode>(
        shadows: Self::Shadows<'t, M>,
    ) -> (First<'t, M, Self>, Shadows<'t, M, Rest>) {
        shadows
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<M: Mode>(cotangents: Self::Cotangents<M>) -> Self::Cotangents<M> {
        cotangents
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn join<M: Mode>(first: FirstBar<M, Self>, rest: Cotangents<M, Rest>) -> Self::Cotangents<M> {
        (first, rest)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zeros<M: Mode>() -> Self::Cotangents<M> {
        (zero(), Cotangents::zeros())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_erased<'t, M: Mode>(shadows: &[Shadow<'t, M>]) -> Self::Shadows<'t, M> {
        (Typed::of_shadow(shadows[0]), Shadows(Rest::of_erased(&shadows[1..]), Closed))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spill<'t, M: Mode, F: Flag>(
        cx: Cx<'t, M>,
        (first, rest): Self::Shadows<'t, M>,
        erased: &mut [Shadow<'t, M>],
    ) -> Self::Spills<'t, M, F> {
        let spilled;
        (erased[0], spilled) = Spilled::new(cx, first);
        (spilled, Rest::spill::<M, F>(cx, rest.0, &mut erased[1..]))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unspill<M: Mode, F: Flag>(
        (spilled, rest): Self::Spills<'_, M, F>,
        bars: &[M::Bar],
    ) -> Self::Cotangents<M> {
        let mut first = zero();
        spilled.undo(&mut first, bars[0]);
        (first, Cotangents(Rest::unspill::<M, F>(rest, &bars[1..]), Closed))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load<'t, M: Mode>(
        cx: Cx<'t, M>,
        erased: &[Shadow<'t, M>],
    ) -> (Self::Shadows<'t, M>, Self::Loads<'t, M>) {
        let ((first, converted), (rest, loads)) =
            (cx.reshape(PhantomData, erased[0].typed()), Rest::load(cx, &erased[1..]));
        ((first, Shadows(rest, Closed)), (converted, loads))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unload<M: Mode>(
        cx: Cx<'_, M>,
        (converted, loads): Self::Loads<'_, M>,
        (first, rest): Self::Cotangents<M>,
        bars: &mut [M::Bar],
    ) {
        bars[0] = converted.back(cx, first).get();
        Rest::unload(cx, loads, rest.0, &mut bars[1..]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tails<M: Mode>((first, rest): Self::Shadows<'_, M>) -> RowOf<Self, Tail<M>> {
        Joined(first.tails(), Rest::tails::<M>(rest.0))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_tails<'t, M: Mode>(row: RowOf<Self, Tail<M>>) -> Self::Shadows<'t, M> {
        (Typed::new(row.0, Link::NONE), Shadows(Rest::of_tails(row.1), Closed))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bars<M: Mode>((first, rest): Self::Cotangents<M>) -> RowOf<Self, M::Bar> {
        Joined(first.bars(), Rest::bars::<M>(rest.0))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of_bars<M: Mode>(row: RowOf<Self, M::Bar>) -> Self::Cotangents<M> {
        (Cotangent::new(row.0), Cotangents(Rest::of_bars::<M>(row.1), Closed))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scatter<'t, M: Mode, Q: super::KeyList>(
        (first, rest): Self::Shadows<'t, M>,
        visit: &mut impl super::Scatter<'t, M>,
    ) {
        visit.part::<Q::First, L, K>(first);
        Rest::scatter::<M, Q::Rest>(rest.0, visit);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gather<M: Mode, Q: super::KeyList>(visit: &impl super::Gather<M>) -> Self::Cotangents<M> {
        (visit.part::<Q::First, L, K>(), Cotangents(Rest::gather::<M, Q::Rest>(visit), Closed))
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The end of a list of arguments, which is built from the last to the first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn none(self) -> Shadows<'t, M, End> {
        Shadows((), Closed)
    }
}

impl<'t, M: Mode, S: Signature> Shadows<'t, M, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn after<L: Flag, K: Shape>(
        self,
        first: Typed<'t, M, L, K>,
    ) -> Shadows<'t, M, Arguments<L, K, S>> {
        Shadows((first, self), Closed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn row(self) -> RowOf<S, Tail<M>> {
        S::tails::<M>(self.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of_row(row: RowOf<S, Tail<M>>) -> Self {
        Shadows(S::of_tails(row), Closed)
    }

    /// Reads them from erased shadows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn load(cx: Cx<'t, M>, erased: &[Shadow<'t, M>]) -> (Self, S::Loads<'t, M>) {
        let (shadows, loads) = S::load(cx, erased);
        (Shadows(shadows, Closed), loads)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn split(self) -> (First<'t, M, S>, Shadows<'t, M, S::Rest>) {
        S::split(self.0)
    }
}

impl<M: Mode, S: Signature> Cotangents<M, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zeros() -> Self {
        Cotangents(S::zeros::<M>(), Closed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn join(first: FirstBar<M, S>, rest: Cotangents<M, S::Rest>) -> Self {
        Cotangents(S::join(first, rest), Closed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn row(self) -> RowOf<S, M::Bar> {
        S::bars::<M>(self.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of_row(row: RowOf<S, M::Bar>) -> Self {
        Cotangents(S::of_bars::<M>(row), Closed)
    }

    /// Adds the first to an adjoint.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn give(self, adjoint: &mut FirstBar<M, S>) -> Cotangents<M, S::Rest> {
        let (first, rest) = S::part(self.0);
        add(adjoint, first);
        rest
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip(self) -> Cotangents<M, S::Rest> {
        S::part(self.0).1
    }
}
