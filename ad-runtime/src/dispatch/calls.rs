//! Choosing between a call's derivative and the plain call.
//!
//! A call site has one branch for each. A `How` tells which is live, and the others are cut off
//! from the borrow checker by `only_if`.

use super::clearing::Cleared;
use super::probe::{Both, Late, Probe, default, never};
use crate::flag::{And, Flag, No, Not, Or, Pick, Yes};
use crate::mode::Mode;
use crate::pullback::{Deferred, Erased, Retyped, Skipping, Zero};
use crate::shadow::{Cx, Shadow};
use crate::typed::Back;
use std::marker::PhantomData;

/// What a callee's derivative is like.
#[derive(Clone, Copy, Default)]
pub struct How<
    Ruled,
    Shared,
    Exclusive,
    Retyped,
    Dynamic = No,
    Iterating = No,
    Varies = Yes,
    Skips = No,
    Typed = No,
    Recurs = No,
    Nests = No,
    Calls = No,
    Takes = (),
> {
    /// It has one.
    pub ruled: Ruled,
    /// It takes `&self`.
    pub shared: Shared,
    /// It takes `&mut self`.
    pub exclusive: Exclusive,
    /// It returns a closure or an iterator, whose type differs from the plain call's.
    pub retyped: Retyped,
    /// It can be called through `dyn Trait`.
    pub dynamic: Dynamic,
    /// It is a method of `Iterator`.
    pub iterating: Iterating,
    /// Its result is no constant.
    pub varies: Varies,
    /// It has a parameter that is skipped.
    pub skips: Skips,
    /// It takes typed shadows.
    pub typed: Typed,
    /// Its pullback holds those of its callees, which may include its caller.
    pub recurs: Recurs,
    /// Those callees include free functions.
    pub nests: Nests,
    /// It takes a closure, which it may call with active arguments.
    pub calls: Calls,
    /// The `Late` of its first argument's type or of its `Yielded`, if that tells which impl of a generic
    /// trait is meant.
    pub takes: Takes,
}

/// One of the runtime that takes typed shadows.
pub type TypedRule<Shared, Exclusive, Retyped> =
    How<Yes, Shared, Exclusive, Retyped, No, No, Yes, No, Yes>;
pub type NoRule = How<No, No, No, No>;
pub type ByValue<Retyped> = How<Yes, No, No, Retyped>;
pub type ByRef<Retyped> = How<Yes, Yes, No, Retyped>;
pub type ByMut = How<Yes, No, Yes, No>;

type ByValueOf<R, S, E> = And<R, Not<Or<S, E>>>;

impl<
    R: Flag,
    S: Flag,
    E: Flag,
    T: Flag,
    D: Flag,
    I: Flag,
    V: Flag,
    K: Flag,
    Y: Flag,
    C: Flag,
    N: Flag,
    L: Flag,
    A,
> How<R, S, E, T, D, I, V, K, Y, C, N, L, A>
{
    #[inline]
    pub fn is_plain(self) -> bool {
        !R::IS_SET
    }

    /// Starts the plain branch, as `only_if` does.
    #[inline]
    pub fn only_plain(self) -> <R::Not as Flag>::Proof {
        R::Not::prove()
    }

    #[inline]
    pub fn only_ruled(self) -> R::Proof {
        R::prove()
    }

    /// Which convention its call has.
    #[inline(always)]
    pub fn convention(self) -> (Y, R) {
        default()
    }

    /// It takes `self`.
    #[inline]
    pub fn by_value(self) -> ByValueOf<R, S, E> {
        default()
    }

    /// How to pass one receiver. Passing a `&mut` by value would move it, so it is reborrowed:
    /// mutably if the method iterates, and else to be copied from.
    #[expect(clippy::type_complexity, reason = "the type is the computation")]
    pub fn on<X: Flag, U: Flag, J: Flag>(
        self,
        _is_exclusive: X,
        _is_unsized: U,
        _is_into_iter: J,
    ) -> How<
        R,
        Or<S, And<And<X, ByValueOf<R, S, E>>, Not<Or<I, J>>>>,
        Or<E, And<And<X, ByValueOf<R, S, E>>, Or<I, J>>>,
        T,
        And<D, U>,
        I,
        V,
        No,
        And<Y, Not<And<D, U>>>,
        C,
        No,
        L,
    > {
        default()
    }

    /// The same, unless the flag says that the receiver's type has the method. Otherwise a `&` to it
    /// has, so `self` is lent, and a `&mut self` is not followed.
    #[expect(clippy::type_complexity, reason = "the type is the computation")]
    pub fn of_reference_unless<X: Flag>(
        self,
        _: X,
    ) -> How<
        Or<X, And<R, Not<E>>>,
        Or<And<X, S>, And<Not<X>, And<R, Not<E>>>>,
        And<X, E>,
        T,
        And<X, D>,
        I,
        V,
        K,
        Y,
        C,
        N,
        L,
    > {
        default()
    }

    /// The same, but only if it returns a closure or an iterator, which a constant call may do.
    #[inline]
    pub fn if_retyped(self) -> How<T, No, No, T> {
        default()
    }

    /// The outcome of the plain branch. If that is dead, it still lends its type to the live one.
    #[inline]
    pub fn plain<'t, M: Mode, Plain, W, H, P>(self, _: Cx<'t, M>, value: Plain) -> (W, H, P)
    where
        T::Not: Pick<Plain, W>,
        R::Not: Pick<(Shadow<'t, M>, Zero), (H, P)>,
    {
        let (shadow, pullback) = R::Not::pick((Shadow::CONSTANT, Zero));
        (T::Not::pick(value), shadow, pullback)
    }
}

/// What `Type::derivative(..)` returns if only the fallback for every type has that name.
pub struct Unruled<S: ?Sized, Arguments = ()> {
    owner: PhantomData<fn(&S)>,
    pub(super) arguments: Arguments,
}

#[inline]
pub fn unruled<S: ?Sized, A>(arguments: A) -> Unruled<S, A> {
    Unruled { owner: PhantomData, arguments }
}

impl<S: ?Sized, A> Unruled<S, A> {
    #[inline]
    pub(crate) fn unpack(self) -> A {
        self.arguments
    }
}

/// Tells from what an associated function's derivative returns whether there is one.
pub trait Returned {
    type Ruled: Flag;
    type Retyped: Flag;
    type Varies: Flag;
    /// Whether it may have a parameter that is skipped.
    type Skips: Flag;
    type Typed: Flag;
    /// The owner of the fallback, beside the type of the plain result.
    type Owner<R>;
    /// The owner of the fallback, or `()`.
    type Lacking: ?Sized;
}

impl<S: ?Sized, A> Returned for Unruled<S, A> {
    type Ruled = No;
    type Retyped = No;
    type Varies = Yes;
    type Skips = No;
    type Typed = No;
    type Owner<R> = Both<S, R>;
    type Lacking = S;
}

macro_rules! returned {
    ($([$($generics:tt)*] $pullback:ty => $retyped:ident, $varies:ident, $skips:ident, $typed:ident;)*) => {$(
        impl<$($generics)* V, H> Returned for (V, H, $pullback) {
            type Ruled = Yes;
            type Retyped = $retyped;
            type Varies = $varies;
            type Skips = $skips;
            type Typed = $typed;
            type Owner<R> = Both<(), ()>;
            type Lacking = ();
        }
    )*};
}

returned! {
    ['t, M: Mode, const N: usize,] Erased<'t, M, N> => No, Yes, No, No;
    ['t, M: Mode, const N: usize,] Deferred<'t, M, N> => No, Yes, No, No;
    [P,] Back<P> => No, Yes, No, Yes;
    [P,] Skipping<P> => No, Yes, Yes, No;
    [P,] Retyped<P> => Yes, Yes, Yes, No;
    [] Cleared => No, No, No, No;
}

impl<T: Returned> Late<T> {
    #[inline]
    #[expect(clippy::type_complexity, reason = "the type is the computation")]
    pub fn how(
        self,
    ) -> How<T::Ruled, No, No, T::Retyped, No, No, T::Varies, T::Skips, T::Typed, T::Typed> {
        default()
    }

    /// The type that has no inherent derivative of this name.
    pub fn lacking(self) -> Probe<T::Lacking> {
        default()
    }

    /// The fallback of `Vec::new` has generic arguments that only the plain result can tell.
    pub fn owner<R>(self, _result: &R) -> Probe<T::Owner<R>> {
        never()
    }
}

macro_rules! ties {
    ($($level:literal [$($generics:tt)*] $result:ty;)*) => {$(
        impl<$($generics)*> Probe<Both<S, $result>, $level> {
            pub fn unify(&self) {}
        }
    )*};
}

ties! {
    0 [S] S;
    1 [S] Option<S>;
    1 [S, E] Result<S, E>;
    2 [S: ?Sized, R] R;
}

/// The type of a method's result, which no argument has.
pub struct Yielded<R: ?Sized>(PhantomData<R>);

impl<A: ?Sized> Late<A> {
    /// Asks whether a `How`'s `takes` could be the type of this argument.
    pub fn taken_as<T>(self, _: T) -> Probe<Both<T, Self>> {
        default()
    }

    /// The same for this result.
    pub fn yielded_as<T>(self, _: T) -> Probe<Both<T, Late<Yielded<A>>>> {
        default()
    }
}

impl<T> Probe<Both<T, T>> {
    pub fn tie(&self) {}
}

impl<T, U> Probe<Both<T, U>, 1> {
    pub fn tie(&self) {}
}

/// Proves that a function with the name of one in std, and no derivative of its own, is that one.
#[diagnostic::on_unimplemented(
    message = "this function is named like one that has a rule, but is another",
    label = "an active value flows into this call",
    note = "rename it, and put `#[differentiate]` on it"
)]
pub trait Confirm<Named, Pinned, Standard> {}

#[diagnostic::do_not_recommend]
impl<Named, Pinned> Confirm<Named, Pinned, Named> for Yes {}
#[diagnostic::do_not_recommend]
impl<Named, Pinned> Confirm<Named, Pinned, Pinned> for No {}

/// `pinned` is `standard` with any generic arguments, for when nothing else can tell them.
#[inline]
pub fn confirm<F: Confirm<N, P, S>, N, P, S>(
    _is_standard: F,
    named: N,
    _pinned: P,
    _standard: S,
) -> N {
    named
}

impl<T: ?Sized> Probe<Both<T, T>> {
    #[inline]
    pub fn is_same(&self) -> Yes {
        Yes
    }
}

impl<T: ?Sized, U: ?Sized> Probe<Both<T, U>, 1> {
    #[inline]
    pub fn is_same(&self) -> No {
        No
    }
}
