//! One use of an operator on types that the macro does not know.
//!
//! A probe tells which of three kinds it is, and all have the same methods:
//!
//! ```text
//! if site.is_plain() {
//!     site.only_plain();
//!     site.plain(call, a * b)
//! } else {
//!     site.only_ruled();
//!     site.ruled(Overload::overload(site.left(a), b, call))
//! }
//! ```
//!
//! Generated code calls the `Overload` itself. A function in between would return a type that holds
//! the operands' lifetimes.

use super::{
    Back, Cotangent, Cotangents, Erasing, Given, HiddenFor, Hint, Overload, OverloadInPlace, Pull,
    PullFor, Signature, Signed, Typed, TypedCall,
};
use crate::dispatch::{
    Binary, Both, Choose, Compound, ForeignRule, InPlace, Probe, Tagged, answers, default, never,
};
use crate::flag::{Flag, No, Yes};
use crate::mode::Mode;
use crate::pullback::{Call, Deferred, Outcome, Pullback};
use crate::shadow::Cx;
use crate::shape::Shape;
use std::convert::Infallible;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// The types at one use of an operator.
pub type Site<Op, A, B> = (Op, Both<A, B>);

#[inline]
pub fn site<Op, A, B>(_: Op, _: &A, _: &B) -> Probe<Site<Op, A, B>> {
    default()
}

/// An operator whose derivative takes typed shadows.
#[derive(Clone, Copy, Default)]
pub struct Overloaded<Recurs> {
    pub is_lost: No,
    pub ruled: Yes,
    pub recurs: Recurs,
}

/// One that has a rule for these types: the runtime's own, or a `Tagged` one.
pub struct Derived<Origin = ()> {
    pub is_lost: No,
    pub ruled: Yes,
    pub recurs: No,
    origin: PhantomData<Origin>,
}

impl<Origin> Default for Derived<Origin> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn default() -> Self {
        Derived { is_lost: No, ruled: Yes, recurs: No, origin: PhantomData }
    }
}

/// One that has a twin among the bounds of a type parameter, and takes no reference.
#[derive(Clone, Copy, Default)]
pub struct Bounded {
    pub is_lost: No,
    pub ruled: Yes,
    pub recurs: No,
}

/// A site that `is_on_parameter` is `Bounded`, if it has a rule at all.
pub fn bounded<F: Flag<And<S::IsDerived>: Choose>, S: Sort>(
    site: S,
    _is_on_parameter: F,
) -> <F::And<S::IsDerived> as Choose>::Chosen<Bounded, S> {
    <F::And<S::IsDerived>>::choose(Bounded::default(), site)
}

pub trait Sort {
    type IsDerived: Flag;
}

impl<Recurs> Sort for Overloaded<Recurs> {
    type IsDerived = No;
}

impl Sort for Derived {
    type IsDerived = Yes;
}

impl<Tag, Op> Sort for Derived<Tagged<Tag, Op>> {
    type IsDerived = No;
}

impl Sort for Underived {
    type IsDerived = No;
}

/// One that has neither.
#[derive(Clone, Copy, Default)]
pub struct Underived {
    pub is_lost: Yes,
    pub ruled: No,
    pub recurs: No,
}

answers! { binary:
    0 [Op, A: Overload<Op, B>, B] Site<Op, A, B> => Overloaded<A::Recurs>;
    1 [Op, A: Binary<Op, B>, B] Site<Op, A, B> => Derived;
    2 [Op, A, B] Site<Op, A, B> => Underived;
}

answers! { compound:
    0 [Op, A: OverloadInPlace<Op, B>, B] Site<Op, A, B> => Overloaded<A::Recurs>;
    1 [Op, A: Compound<Op, B>, B] Site<Op, A, B> => Derived;
    2 [Op, A, B] Site<Op, A, B> => Underived;
}

macro_rules! ruled_sites {
    ($([$($generics:tt)*] $site:ty, $shape:ty, |$left:ident| $given:ty = $wrapped:expr;)*) => {$(
        impl<$($generics)*> $site {
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn is_plain(&self) -> bool {
                false
            }

            pub fn only_plain(&self) -> Infallible {
                never()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn only_ruled(&self) {}

            /// The hint for the result.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn hint<K: Shape>(&self, _: Hint<K>) -> Hint<$shape> {
                PhantomData
            }

            pub fn plain<C, T, H, P>(&self, _: C, _: T) -> (T, H, P) {
                never()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn ruled<T>(&self, outcome: T) -> T {
                outcome
            }

            /// What has the overload.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn left<A>(&self, $left: A) -> $given {
                $wrapped
            }
        }
    )*};
}

// What a rule has put in memory stays there, since the next step may be another rule.
ruled_sites! {
    [Recurs] Overloaded<Recurs>, K, |left| A = left;
    [] Bounded, K, |left| WithRule<Bounded, A> = WithRule(left, PhantomData);
    [Origin] Derived<Origin>, K::Lent, |left| WithRule<Origin, A> = WithRule(left, PhantomData);
}

impl<Recurs> Overloaded<Recurs> {
    /// What derefs to the receiver of an `OverloadInPlace`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place<'a, A>(&self, left: &'a mut A) -> &'a mut A {
        left
    }
}

impl<Origin> Derived<Origin> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place<'a, A>(&self, left: &'a mut A) -> Lending<WithRule<Origin, &'a mut A>> {
        Lending(WithRule(left, PhantomData))
    }
}

impl Underived {
    pub fn place<A>(self, _: A) -> Lending<NoOverload> {
        Lending(NoOverload)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_plain(&self) -> bool {
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn only_plain(&self) {}

    pub fn only_ruled(&self) -> Infallible {
        never()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hint<K: Shape>(&self, _: Hint<K>) -> Hint<K::Lent> {
        PhantomData
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plain<'t, M: Mode, S: Signature, L: Flag, K: Shape, T>(
        self,
        _: TypedCall<'t, M, S, L, K>,
        value: T,
    ) -> (T, Typed<'t, M, L, K>, Back<Inert<S, L, K>>) {
        (value, Typed::constant(), Back(Inert(PhantomData)))
    }

    pub fn ruled<T, U>(self, _: T) -> U {
        never()
    }

    pub fn left<A>(&self, _: A) -> NoOverload {
        NoOverload
    }
}

/// The pullback of a constant.
#[derive(Clone, Copy)]
pub struct Inert<S, L, K>(PhantomData<(S, L, K)>);

impl<M: Mode, S: Signature, L: Flag, K: Shape> Pull<'_, M> for Inert<S, L, K> {
    type Inputs = S;
    type Live = L;
    type Shape = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, _: Cx<'_, M>, _: Cotangent<M, L, K>) -> Cotangents<M, S> {
        Cotangents::zeros()
    }
}

/// A left operand whose operator has a rule on erased shadows.
pub struct WithRule<Origin, A>(A, PhantomData<Origin>);

type ByRule<'t, M, C, T, P> = (
    T,
    <C as Given<'t, M>>::Result,
    Back<
        Erasing<'t, M, Yes, <C as Signed>::Inputs, <C as Signed>::Live, <C as Signed>::Shape, P, 2>,
    >,
);

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn by_rule<'t, M: Mode, C: Given<'t, M>, T, P: Pullback<'t, M, 2>>(
    call: C,
    rule: impl FnOnce(Call<'t, M, 2>) -> Outcome<'t, M, T, P>,
) -> ByRule<'t, M, C, T, P> {
    let passing = call.typed().pass::<2, _, _>(No, Yes);
    let (value, shadow, pullback) = rule(passing.erased());
    let (shadow, pullback) = passing.finish((shadow, pullback));
    (value, C::result(shadow), Back(pullback))
}

impl<Op, A: Binary<Op, B>, B> Overload<Op, B> for WithRule<(), A> {
    type Value = A::Value;
    type Recurs = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn overload<'t, M: Mode, C: Given<'t, M>>(
        self,
        other: B,
        call: C,
    ) -> ByRule<'t, M, C, A::Value, A::Pullback<'t, M>> {
        by_rule(
            call,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |call| self.0.binary(other, call),
        )
    }
}

impl<Op, A: Binary<Op, B>, B> Overload<Op, B> for WithRule<Bounded, A> {
    type Value = A::Value;
    type Recurs = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn overload<'t, M: Mode, C: Given<'t, M>>(
        self,
        other: B,
        call: C,
    ) -> (A::Value, C::Result, Back<impl PullFor<'t, M, C> + use<'t, Op, A, B, M, C>>) {
        self.0.by_value(other, call)
    }
}

impl<Op, A: Compound<Op, B>, B> OverloadInPlace<Op, B> for WithRule<(), &mut A> {
    type Recurs = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn overload<'t, M: Mode, C: Given<'t, M>>(
        &mut self,
        other: B,
        call: C,
    ) -> ByRule<'t, M, C, (), A::Pullback<'t, M>> {
        by_rule(
            call,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |call| self.0.compound(other, call),
        )
    }
}

impl<Tag, Op, A: ForeignRule<Tag, Op, (A, B)>, B> Overload<Op, B> for WithRule<Tagged<Tag, Op>, A> {
    type Value = A::Value;
    type Recurs = No;

    #[inline]
    fn overload<'t, M: Mode, C: Given<'t, M>>(
        self,
        other: B,
        call: C,
    ) -> ByRule<'t, M, C, A::Value, Deferred<'t, M, 2>> {
        by_rule(call, |call| call.defer(|cx, sources| A::follow((self.0, other), cx, &sources)))
    }
}

impl<Tag, Op, A, B> OverloadInPlace<Op, B> for WithRule<Tagged<Tag, InPlace<Op>>, &mut A>
where
    A: for<'a> ForeignRule<Tag, InPlace<Op>, (&'a mut A, B), Value = ()>,
{
    type Recurs = No;

    #[inline]
    fn overload<'t, M: Mode, C: Given<'t, M>>(
        &mut self,
        other: B,
        call: C,
    ) -> ByRule<'t, M, C, (), Deferred<'t, M, 2>> {
        by_rule(call, |Call { cx, shadows }| {
            cx.in_place(shadows, |call| {
                call.defer(|cx, sources| A::follow((&mut *self.0, other), cx, &sources))
            })
        })
    }
}

/// Stands in for the left operand where an operator has no derivative.
pub struct NoOverload;

impl<Op, B> Overload<Op, B> for NoOverload {
    type Value = ();
    type Recurs = No;

    fn overload<'t, M: Mode, C: Given<'t, M>>(
        self,
        _: B,
        _: C,
    ) -> ((), C::Result, Back<HiddenFor<'t, M, C>>) {
        never()
    }
}

impl<Op, B> OverloadInPlace<Op, B> for NoOverload {
    type Recurs = No;

    fn overload<'t, M: Mode, C: Given<'t, M>>(
        &mut self,
        _: B,
        _: C,
    ) -> ((), C::Result, Back<HiddenFor<'t, M, C>>) {
        never()
    }
}

/// Lends what has the overload of an operator such as `+=`, as a bare `&mut` does.
pub struct Lending<T>(T);

impl<T> Deref for Lending<T> {
    type Target = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Lending<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
