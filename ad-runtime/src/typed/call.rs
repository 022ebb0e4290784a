//! The calling convention.
//!
//! A derivative takes the function's arguments and a `Call`. It returns an `Outcome`: the value,
//! its shadow, the arguments' shadows as the call has left them, and a pullback. The pullback takes
//! the cotangents of the value and of those shadows, and gives those of the arguments before the
//! call. So a `&mut` argument goes in and comes out by value, and can stay in registers.

use super::gate::{If, copyable, when};
use super::mode::{Care, Cx, Mode};
use super::shadow::{Adjoints, Shadow, Shadows};
use crate::dispatch::Probe;
use crate::flag::{Flag, No, Yes};
use crate::number::Number;
use std::marker::PhantomData;

/// `L` is the result's live flag, which is set if any argument's is.
pub struct Call<'t, M, L, A> {
    pub cx: Cx<'t, M>,
    pub shadows: A,
    live: PhantomData<L>,
}

copyable!(['t, M: Mode, L, A: Copy] Call<'t, M, L, A>);

impl<'t, M: Mode> Cx<'t, M> {
    #[inline(always)]
    pub fn call<L: Flag, A: Shadows>(self, shadows: A) -> Call<'t, M, L, A> {
        Call { cx: self, shadows, live: PhantomData }
    }

    /// The shadows that a closure is called with.
    #[inline(always)]
    pub fn enter<L: Flag, A>(self, call: Call<'t, M, L, A>) -> A {
        call.shadows
    }

    /// The pullback that runs `code`. The shadows are those of its `Outcome`.
    #[inline(always)]
    pub fn pullback<S: Shadows, A: Shadows, F>(self, _: S, _: A, code: F) -> Code<M, S, A, F>
    where
        F: Fn(S::Adjoints, A::Adjoints, Care) -> A::Adjoints + Copy,
    {
        Code(when!(M::Reverse, code), PhantomData)
    }

    /// Moves a pullback to the tape. That hides its type, which recursion would make infinite.
    #[inline(always)]
    pub fn erase<P: Pull + 't>(self, pullback: P) -> Erased<'t, M, P::Result, P::Arguments> {
        Erased(when!(M::Reverse, self.tape.put(pullback) as &dyn ErasedPull<_, _>))
    }

    #[inline(always)]
    pub fn erase_if<F: Erasure, P: Pull + 't>(self, _: F, pullback: P) -> F::Pullback<'t, M, P> {
        F::apply(self, pullback)
    }
}

/// Whether a pullback is erased.
pub trait Erasure {
    type Pullback<'t, M: Mode, P: Pull + 't>;

    fn apply<'t, M: Mode, P: Pull + 't>(cx: Cx<'t, M>, pullback: P) -> Self::Pullback<'t, M, P>;
}

impl Erasure for No {
    type Pullback<'t, M: Mode, P: Pull + 't> = P;

    #[inline(always)]
    fn apply<'t, M: Mode, P: Pull + 't>(_: Cx<'t, M>, pullback: P) -> P {
        pullback
    }
}

impl Erasure for Yes {
    type Pullback<'t, M: Mode, P: Pull + 't> = Erased<'t, M, P::Result, P::Arguments>;

    #[inline(always)]
    fn apply<'t, M: Mode, P: Pull + 't>(cx: Cx<'t, M>, pullback: P) -> Self::Pullback<'t, M, P> {
        cx.erase(pullback)
    }
}

/// A pullback that contains no annotated function's, so its call is part of no cycle.
pub trait Leaf {}

impl Leaf for () {}
impl<A: Leaf, B: Leaf> Leaf for (A, B) {}
impl<T: Leaf> Leaf for &crate::dispatch::Late<T> {}
impl<R, A> Leaf for Unruled<R, A> {}
impl<M: Mode, R, A> Leaf for Erased<'_, M, R, A> {}

impl<T: Leaf> Probe<T> {
    #[inline(always)]
    pub fn may_recur(&self) -> No {
        No
    }
}

impl<T: ?Sized> Probe<T, 1> {
    #[inline(always)]
    pub fn may_recur(&self) -> Yes {
        Yes
    }
}

impl<'t, M: Mode, L: Flag, A: Shadows> Call<'t, M, L, A> {
    /// Runs `derivative`, and again in the backward sweep. Its arguments must travel by value, since
    /// a slot could be overwritten in between.
    #[inline(always)]
    pub fn recomputed<Y, S: Shadows, P: Pullback<'t, S, A>, F>(
        self,
        derivative: F,
    ) -> (Y, S, A, Recomputed<'t, M, L, A, F>)
    where
        F: Fn(Self) -> (Y, S, A, P) + Copy,
    {
        let (value, shadow, shadows, _) = derivative(self);
        (value, shadow, shadows, Recomputed(self, derivative))
    }
}

pub struct Recomputed<'t, M, L, A, F>(Call<'t, M, L, A>, F);

impl<'t, M: Mode, L, A: Shadows, Y, S, P: Pull, F> Pull for Recomputed<'t, M, L, A, F>
where
    F: Fn(Call<'t, M, L, A>) -> (Y, S, A, P) + Copy,
{
    type Result = P::Result;
    type Arguments = P::Arguments;
    type Ruled = Yes;

    #[inline(always)]
    fn pull(self, result: P::Result, arguments: P::Arguments, care: Care) -> P::Arguments {
        // It changes no slot, so one test of its outputs can stand in for the guards of its products.
        let is_tried = care == Care::Hasty || M::Number::LEVELS == 0;
        if is_tried {
            let hasty = self.1(self.0).3.pull(result, arguments, Care::Hasty);
            if care == Care::Hasty || !hasty.total().is_nan() {
                return hasty;
            }
            std::hint::cold_path();
        }
        self.1(self.0).3.pull(result, arguments, Care::Guarded)
    }
}

pub type Outcome<'t, M, L, Y, K, A, P> = (Y, Shadow<'t, M, L, K>, A, P);

pub trait Pull: Copy {
    type Result: Adjoints;
    type Arguments: Adjoints;
    /// `No` for the stand-in of a function that has no derivative.
    type Ruled: Flag;

    fn pull(self, result: Self::Result, arguments: Self::Arguments, care: Care) -> Self::Arguments;
}

/// The pullback of a derivative whose result has the shadow `S`, and whose arguments have `A`.
pub trait Pullback<'t, S: Shadows, A: Shadows>:
    Pull<Result = S::Adjoints, Arguments = A::Adjoints, Ruled = Yes> + 't
{
}

impl<'t, S: Shadows, A: Shadows, P> Pullback<'t, S, A> for P where
    P: Pull<Result = S::Adjoints, Arguments = A::Adjoints, Ruled = Yes> + 't
{
}

/// For a call that changes no argument.
#[inline(always)]
pub fn pull<P: Pull>(pullback: P, result: P::Result, care: Care) -> P::Arguments {
    pullback.pull(result, Adjoints::zero(), care)
}

pub struct Code<M: Mode, S, A, F: Copy>(If<M::Reverse, F>, PhantomData<(S, A)>);

pub struct Erased<'t, M: Mode, R, A>(If<M::Reverse, &'t (dyn ErasedPull<R, A> + 't)>);

/// The erased pullback of a derivative, in the terms of `Pullback`.
pub type ErasedFor<'t, M, S, A> = Erased<'t, M, <S as Shadows>::Adjoints, <A as Shadows>::Adjoints>;

/// The pullback of a plain call.
pub struct Unruled<R, A>(PhantomData<(R, A)>);

copyable! {
    [M: Mode, S, A, F: Copy] Code<M, S, A, F>,
    [M: Mode, R, A] Erased<'_, M, R, A>,
    [R, A] Unruled<R, A>,
    [M: Mode, L, A: Copy, F: Copy] Recomputed<'_, M, L, A, F>,
}

impl<M: Mode, S: Shadows, A: Shadows, F> Pull for Code<M, S, A, F>
where
    F: Fn(S::Adjoints, A::Adjoints, Care) -> A::Adjoints + Copy,
{
    type Result = S::Adjoints;
    type Arguments = A::Adjoints;
    type Ruled = Yes;

    #[inline(always)]
    fn pull(self, result: S::Adjoints, arguments: A::Adjoints, care: Care) -> A::Adjoints {
        self.0.open()(result, arguments, care)
    }
}

trait ErasedPull<R, A> {
    fn hasty(&self, result: R, arguments: A) -> A;
    fn guarded(&self, result: R, arguments: A) -> A;
}

impl<P: Pull> ErasedPull<P::Result, P::Arguments> for P {
    fn hasty(&self, result: P::Result, arguments: P::Arguments) -> P::Arguments {
        self.pull(result, arguments, Care::Hasty)
    }

    fn guarded(&self, result: P::Result, arguments: P::Arguments) -> P::Arguments {
        self.pull(result, arguments, Care::Guarded)
    }
}

impl<M: Mode, R: Adjoints, A: Adjoints> Pull for Erased<'_, M, R, A> {
    type Result = R;
    type Arguments = A;
    type Ruled = Yes;

    #[inline(always)]
    fn pull(self, result: R, arguments: A, care: Care) -> A {
        match care {
            Care::Hasty => self.0.open().hasty(result, arguments),
            Care::Guarded => self.0.open().guarded(result, arguments),
        }
    }
}

impl<R, A> Unruled<R, A> {
    pub(super) const NEW: Self = Unruled(PhantomData);
}

impl<R: Adjoints, A: Adjoints> Pull for Unruled<R, A> {
    type Result = R;
    type Arguments = A;
    type Ruled = No;

    #[inline(always)]
    fn pull(self, _: R, arguments: A, _: Care) -> A {
        arguments
    }
}
