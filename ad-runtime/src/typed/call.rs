//! The calling convention of annotated functions.
//!
//! The derivative of `fn f(a: A, b: B) -> R` is `fn(a: A, b: B, C) -> (R, C::Result, Back<P>)`. The
//! caller chooses `C`, and with it the shape and the live flag of each argument and of the result.
//! So a signature names no shape, and is the same in a trait and in its impls. `P` turns the result's
//! cotangent into those of the arguments.

use super::Closed;
use super::convert::Converted;
use super::register::{Bar, Cotangent, Typed};
use super::signature::{Arguments, Cotangents, FirstBar, Shadows, Signature};
use super::{Hint, Positions};
use crate::array::array;
use crate::flag::{Flag, Kept, Yes};
use crate::mode::Mode;
use crate::number::Number;
use crate::pullback::{Call, Code, Pullback};
use crate::shadow::{Cx, Shadow};
use crate::shape::{Any, End, Shape};
use std::marker::PhantomData;

/// What the last argument of a derivative says of the call's types.
pub trait Signed: Copy {
    type Inputs: Signature;
    type Live: Flag;
    type Shape: Shape;
}

/// The last argument of any derivative.
pub trait InContext<'t, M: Mode> {}

/// The last argument of an annotated function's derivative.
pub trait Given<'t, M: Mode>: Positions + InContext<'t, M> {
    type Result;

    fn typed(self) -> CallOf<'t, M, Self>;
    fn result(shadow: Typed<'t, M, Self::Live, Self::Shape>) -> Self::Result;
}

#[derive(Clone, Copy)]
pub struct TypedCall<'t, M: Mode, S: Signature, L, K> {
    pub cx: Cx<'t, M>,
    pub shadows: Shadows<'t, M, S>,
    result: PhantomData<(L, K)>,
}

pub type CallOf<'t, M, C> =
    TypedCall<'t, M, <C as Signed>::Inputs, <C as Signed>::Live, <C as Signed>::Shape>;

impl<M: Mode, S: Signature, L: Flag, K: Shape> Signed for TypedCall<'_, M, S, L, K> {
    type Inputs = S;
    type Live = L;
    type Shape = K;
}

impl<'t, M: Mode, S: Signature, L, K> InContext<'t, M> for TypedCall<'t, M, S, L, K> {}
impl<'t, M: Mode, const N: usize> InContext<'t, M> for Call<'t, M, N> {}

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape> Given<'t, M> for TypedCall<'t, M, S, L, K> {
    type Result = Typed<'t, M, L, K>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn typed(self) -> Self {
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn result(shadow: Self::Result) -> Self::Result {
        shadow
    }
}

/// A call with erased shadows gets an erased result. The macros give a function of more parameters
/// than these the convention of rules.
macro_rules! erased_calls {
    ($inputs:ty;) => {};
    ($inputs:ty; $count:literal $($more:literal)*) => {
        impl<M: Mode> Signed for Call<'_, M, $count> {
            type Inputs = $inputs;
            type Live = Yes;
            type Shape = Any;
        }

        impl<'t, M: Mode> Given<'t, M> for Call<'t, M, $count> {
            type Result = Shadow<'t, M>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn typed(self) -> CallOf<'t, M, Self> {
                self.cx.typed_call(PhantomData, Shadows(<$inputs>::of_erased(&self.shadows), Closed))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn result(shadow: Typed<'t, M, Yes, Any>) -> Shadow<'t, M> {
                shadow.shadow()
            }
        }

        erased_calls!(Arguments<Yes, Any, $inputs>; $($more)*);
    };
}
erased_calls!(End; 0 1 2 3 4 5 6 7 8 9 10 11 12);

pub trait Pull<'t, M: Mode>: Copy + 't {
    type Inputs: Signature;
    type Live: Flag;
    type Shape: Shape;

    fn pull(
        self,
        cx: Cx<'_, M>,
        bar: Cotangent<M, Self::Live, Self::Shape>,
    ) -> Cotangents<M, Self::Inputs>;

    /// The same without a copy, for which the optimiser would load a whole record before it needs any of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_lent(
        &self,
        cx: Cx<'_, M>,
        bar: Cotangent<M, Self::Live, Self::Shape>,
    ) -> Cotangents<M, Self::Inputs> {
        (*self).pull(cx, bar)
    }

    /// The same for the pullback of an element, which adds to the adjoint of its container. A row of
    /// zeros with one float at a varying index would stall the processor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_into(
        self,
        cx: Cx<'_, M>,
        bar: Cotangent<M, Self::Live, Self::Shape>,
        container: &mut FirstBar<M, Self::Inputs>,
        _indices: &[Option<usize>],
    ) {
        self.pull(cx, bar).give(container);
    }
}

/// The pullback of a call `C`.
pub trait PullFor<'t, M: Mode, C: Signed>:
    Pull<'t, M, Inputs = C::Inputs, Live = C::Live, Shape = C::Shape>
{
}

impl<'t, M: Mode, C: Signed, P> PullFor<'t, M, C> for P where
    P: Pull<'t, M, Inputs = C::Inputs, Live = C::Live, Shape = C::Shape>
{
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pull<'t, M: Mode, P: Pull<'t, M>>(
    pullback: P,
    cx: Cx<'_, M>,
    bar: Cotangent<M, P::Live, P::Shape>,
) -> Cotangents<M, P::Inputs> {
    pullback.pull(cx, bar)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pull_lent<'t, M: Mode, P: Pull<'t, M>>(
    pullback: &P,
    cx: Cx<'_, M>,
    bar: Cotangent<M, P::Live, P::Shape>,
) -> Cotangents<M, P::Inputs> {
    pullback.pull_lent(cx, bar)
}

/// The pullback that a derivative returns. It serves a call with erased shadows too.
#[derive(Clone, Copy)]
pub struct Back<P>(pub P);

impl<'t, M: Mode, P: Pull<'t, M>, const N: usize> Pullback<'t, M, N> for Back<P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; N] {
        let mut bars = [M::Bar::ZERO; N];
        scalars(self.0.pull(cx, Cotangent::of_scalar(bar)), &mut bars);
        bars
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn scalars<M: Mode, S: Signature>(cotangents: Cotangents<M, S>, bars: &mut [M::Bar]) {
    if const { size_of::<Cotangents<M, S>>() > 0 } {
        let (first, rest) = S::part(cotangents.0);
        bars[0] = first.scalar();
        scalars(rest, &mut bars[1..]);
    }
}

/// A pullback that is a closure.
#[derive(Clone, Copy)]
pub struct Sweeping<M: Mode, S, L, K, F: Copy>(Kept<M::IsReverse, F>, PhantomData<(S, L, K)>);

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape, F> Pull<'t, M> for Sweeping<M, S, L, K, F>
where
    F: Fn(Cx<'_, M>, Cotangent<M, L, K>) -> Cotangents<M, S> + Copy + 't,
{
    type Inputs = S;
    type Live = L;
    type Shape = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: Cotangent<M, L, K>) -> Cotangents<M, S> {
        self.pull_lent(cx, bar)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_lent(&self, cx: Cx<'_, M>, bar: Cotangent<M, L, K>) -> Cotangents<M, S> {
        if const { M::REVERSE } {
            M::IsReverse::lend(&self.0)(cx, bar)
        } else {
            Cotangents::zeros()
        }
    }
}

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape> TypedCall<'t, M, S, L, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn code<F>(self, code: F) -> Sweeping<M, S, L, K, F>
    where
        F: Fn(Cx<'_, M>, Cotangent<M, L, K>) -> Cotangents<M, S> + Copy + 't,
    {
        Sweeping(M::IsReverse::keep(code), PhantomData)
    }

    /// The shadow of the result, before it has one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn blank(self) -> Typed<'t, M, L, K> {
        Typed::constant()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reshaped<L0: Flag, K0: Shape>(
        self,
        shadow: Typed<'t, M, L0, K0>,
    ) -> (Typed<'t, M, L, K>, Converted<'t, M, L0, K0, L, K>) {
        self.cx.reshape(PhantomData, shadow)
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn typed_call<L: Flag, K: Shape, S: Signature>(
        self,
        _: Hint<K>,
        shadows: Shadows<'t, M, S>,
    ) -> TypedCall<'t, M, S, L, K> {
        TypedCall { cx: self, shadows, result: PhantomData }
    }

    /// The pullback of a body whose arguments and result are erased.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn code<const N: usize, F>(self, code: F) -> Code<F>
    where
        F: Fn(Cx<'_, M>, Bar<M>) -> [Bar<M>; N] + Copy + 't,
    {
        Code(code)
    }
}

impl<'t, M: Mode, const N: usize, F> Pullback<'t, M, N> for Code<F>
where
    F: Fn(Cx<'_, M>, Bar<M>) -> [Bar<M>; N] + Copy + 't,
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; N] {
        let bars = self.0(cx, Bar::of(bar));
        array!(M::Bar::ZERO; |index| bars[index].get())
    }
}
