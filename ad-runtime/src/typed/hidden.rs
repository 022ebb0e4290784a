//! Pullbacks behind a pointer, which end the nesting of their types.

use super::call::{Pull, Signed};
use super::register::Cotangent;
use super::signature::{Cotangents, Signature};
use crate::flag::{Flag, Kept, No, Yes, when};
use crate::mode::Mode;
use crate::number::Number;
use crate::shadow::Cx;
use crate::shape::Shape;
use crate::stack::{is_stack_low, with_more_stack};
use crate::tape::reloaded;
use std::marker::PhantomData;

/// A pullback on the tape, whose type is hidden. Recursion would make the type infinite.
#[derive(Clone, Copy)]
pub struct Hidden<'t, M: Mode, S: Signature, L: Flag, K: Shape>(
    Kept<M::IsReverse, &'t (dyn Sweeper<M, S, L, K> + 't)>,
);

trait Sweeper<M: Mode, S: Signature, L: Flag, K: Shape> {
    fn sweep(&self, cx: Cx<'_, M>, bar: Cotangent<M, L, K>) -> Cotangents<M, S>;
}

/// A pullback on the tape. If it is `Deep`, it makes sure of its stack.
struct Stored<'t, Deep, P>(P, PhantomData<(Deep, &'t ())>);

impl<'t, M: Mode, Deep: Flag, P: Pull<'t, M>> Sweeper<M, P::Inputs, P::Live, P::Shape>
    for Stored<'t, Deep, P>
{
    #[inline]
    fn sweep(
        &self,
        cx: Cx<'_, M>,
        bar: Cotangent<M, P::Live, P::Shape>,
    ) -> Cotangents<M, P::Inputs> {
        if Deep::IS_SET && is_stack_low() {
            return sweep_on_more_stack(self, cx, bar);
        }
        self.0.pull_lent(cx, passed::<M, _>(&bar))
    }
}

/// Cotangents that have come through a call. Those with lanes are written as vectors.
#[cfg_attr(not(debug_assertions), inline(always))]
fn passed<M: Mode, T: Copy>(bars: &T) -> T {
    if const { M::Bar::IS_PLAIN } { reloaded(bars) } else { *bars }
}

#[cold]
#[inline(never)]
fn sweep_on_more_stack<M: Mode, S: Signature, L: Flag, K: Shape>(
    pullback: &dyn Sweeper<M, S, L, K>,
    cx: Cx<'_, M>,
    bar: Cotangent<M, L, K>,
) -> Cotangents<M, S> {
    with_more_stack(|| pullback.sweep(cx, bar))
}

pub type HiddenFor<'t, M, C> =
    Hidden<'t, M, <C as Signed>::Inputs, <C as Signed>::Live, <C as Signed>::Shape>;

type Hiding<'t, M, P> =
    Hidden<'t, M, <P as Pull<'t, M>>::Inputs, <P as Pull<'t, M>>::Live, <P as Pull<'t, M>>::Shape>;

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape> Pull<'t, M> for Hidden<'t, M, S, L, K> {
    type Inputs = S;
    type Live = L;
    type Shape = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: Cotangent<M, L, K>) -> Cotangents<M, S> {
        if const { M::REVERSE } {
            passed::<M, _>(&M::IsReverse::open(self.0).sweep(cx, bar))
        } else {
            Cotangents::zeros()
        }
    }
}

/// Whether a function may be part of a cycle of calls.
pub trait Recursion: Flag {
    type Pullback<'t, M: Mode, P: Pull<'t, M>>;

    fn apply<'t, M: Mode, P: Pull<'t, M>>(cx: Cx<'t, M>, pullback: P) -> Self::Pullback<'t, M, P>;
}

impl Recursion for No {
    type Pullback<'t, M: Mode, P: Pull<'t, M>> = P;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply<'t, M: Mode, P: Pull<'t, M>>(_: Cx<'t, M>, pullback: P) -> P {
        pullback
    }
}

impl Recursion for Yes {
    type Pullback<'t, M: Mode, P: Pull<'t, M>> = Hiding<'t, M, P>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply<'t, M: Mode, P: Pull<'t, M>>(cx: Cx<'t, M>, pullback: P) -> Hiding<'t, M, P> {
        cx.hide(Yes, pullback)
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// If it is `Deep`, the backward sweep makes sure of its stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hide<Deep: Flag, P: Pull<'t, M>>(self, _: Deep, pullback: P) -> Hiding<'t, M, P> {
        Hidden(when!(M::IsReverse, {
            let code: &dyn Sweeper<M, _, _, _> =
                self.put_pullback(Stored::<Deep, P>(pullback, PhantomData));
            code
        }))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hide_if<F: Recursion, P: Pull<'t, M>>(self, _: F, pullback: P) -> F::Pullback<'t, M, P> {
        F::apply(self, pullback)
    }
}
