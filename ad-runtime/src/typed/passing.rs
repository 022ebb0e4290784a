//! One call site for both conventions. An annotated function takes typed shadows, and a rule takes
//! erased ones. Only the callee's `How` tells which it is.

use super::Closed;
use super::Hint;
use super::convert::Converted;
use super::register::{Cotangent, Typed};
use super::{Back, Cotangents, Pull, Shadows, Signature, TypedCall};
use crate::flag::{And, Flag, No, Not, Yes};
use crate::mode::Mode;
use crate::pullback::{Call, Pullback};
use crate::shadow::{Cx, Shadow};
use crate::shape::{Any, Shape};
use std::marker::PhantomData;

/// A call of `N` arguments that is under way. `T` is set if its callee takes typed shadows, and `R` if
/// it has a derivative at all.
#[derive(Clone, Copy)]
pub struct Passing<'t, M: Mode, T: Flag, R: Flag, S: Signature, L, K, const N: usize> {
    typed: TypedCall<'t, M, S, L, K>,
    spills: S::Spills<'t, M, And<R, Not<T>>>,
    erased: Call<'t, M, N>,
}

pub trait Convention: Flag {
    type Call<Typed, Erased>;

    fn call<Typed, Erased>(typed: Typed, erased: Erased) -> Self::Call<Typed, Erased>;
}

impl Convention for Yes {
    type Call<Typed, Erased> = Typed;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn call<Typed, Erased>(typed: Typed, _: Erased) -> Typed {
        typed
    }
}

impl Convention for No {
    type Call<Typed, Erased> = Erased;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn call<Typed, Erased>(_: Typed, erased: Erased) -> Erased {
        erased
    }
}

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape> TypedCall<'t, M, S, L, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pass<const N: usize, T: Flag, R: Flag>(
        self,
        _: T,
        _: R,
    ) -> Passing<'t, M, T, R, S, L, K, N> {
        let mut erased = self.cx.call([Shadow::CONSTANT; N]);
        let spills = S::spill::<M, And<R, Not<T>>>(self.cx, self.shadows.0, &mut erased.shadows);
        Passing { typed: self, erased, spills }
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pass<L: Flag, const N: usize, T: Flag, R: Flag, K: Shape, S: Signature>(
        self,
        (is_typed, is_ruled): (T, R),
        hint: Hint<K>,
        shadows: Shadows<'t, M, S>,
    ) -> Passing<'t, M, T, R, S, L, K, N> {
        self.typed_call(hint, shadows).pass(is_typed, is_ruled)
    }
}

impl<'t, M: Mode, T: Flag, R: Flag, S: Signature, L: Flag, K: Shape, const N: usize>
    Passing<'t, M, T, R, S, L, K, N>
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call(self) -> T::Call<TypedCall<'t, M, S, L, K>, Call<'t, M, N>>
    where
        T: Convention,
    {
        T::call(self.typed, self.erased)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn typed(self) -> TypedCall<'t, M, S, L, K> {
        self.typed
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn erased(self) -> Call<'t, M, N> {
        self.erased
    }

    /// For a callee that picks its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn both(self) -> (Call<'t, M, N>, TypedCall<'t, M, S, L, K>) {
        (self.erased, self.typed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish<A: Answer<'t, M, Self>>(self, answer: A) -> (Typed<'t, M, L, K>, A::Pullback)
    where
        A::Pullback: Pull<'t, M, Inputs = S, Live = L, Shape = K>,
        Self: Expects<Shadow = Typed<'t, M, L, K>>,
    {
        answer.finish(self)
    }
}

pub trait Expects {
    type Shadow;
}

impl<'t, M: Mode, T: Flag, R: Flag, S: Signature, L: Flag, K: Shape, const N: usize> Expects
    for Passing<'t, M, T, R, S, L, K, N>
{
    type Shadow = Typed<'t, M, L, K>;
}

/// The shadow and the pullback that a callee returns.
pub trait Answer<'t, M: Mode, Site: Expects> {
    type Pullback;

    fn finish(self, site: Site) -> (Site::Shadow, Self::Pullback);
}

impl<'t, M: Mode, R: Flag, S: Signature, L: Flag, K: Shape, const N: usize, P>
    Answer<'t, M, Passing<'t, M, Yes, R, S, L, K, N>> for (Typed<'t, M, L, K>, Back<P>)
{
    type Pullback = P;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(self, _: Passing<'t, M, Yes, R, S, L, K, N>) -> (Typed<'t, M, L, K>, P) {
        (self.0, self.1.0)
    }
}

impl<'t, M: Mode, R: Flag, S: Signature, L: Flag, K: Shape, const N: usize, P: Pullback<'t, M, N>>
    Answer<'t, M, Passing<'t, M, No, R, S, L, K, N>> for (Shadow<'t, M>, P)
{
    type Pullback = Erasing<'t, M, R, S, L, K, P, N>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn finish(
        self,
        site: Passing<'t, M, No, R, S, L, K, N>,
    ) -> (Typed<'t, M, L, K>, Self::Pullback) {
        let (shadow, converted) = site.typed.cx.reshape(PhantomData, Typed::of_shadow(self.0));
        (shadow, Erasing { spills: site.spills, pullback: self.1, converted })
    }
}

/// The pullback of a callee that took erased shadows.
#[derive(Clone, Copy)]
pub struct Erasing<'t, M: Mode, R: Flag, S: Signature, L: Flag, K: Shape, P, const N: usize> {
    spills: S::Spills<'t, M, And<R, Yes>>,
    pullback: P,
    converted: Converted<'t, M, R, Any, L, K>,
}

impl<'t, M: Mode, R: Flag, S: Signature, L: Flag, K: Shape, P: Pullback<'t, M, N>, const N: usize>
    Pull<'t, M> for Erasing<'t, M, R, S, L, K, P, N>
{
    type Inputs = S;
    type Live = L;
    type Shape = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: Cotangent<M, L, K>) -> Cotangents<M, S> {
        let bars = self.pullback.pull(cx, self.converted.back(cx, bar).scalar());
        Cotangents(S::unspill::<M, And<R, Yes>>(self.spills, &bars), Closed)
    }
}

/// The hint for the result of a callee with this convention.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn result_hint<T: Flag, R, K: Shape>(_: (T, R), _: Hint<K>) -> Hint<T::Shape<K, K::Lent>> {
    PhantomData
}
