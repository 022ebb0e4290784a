//! Booleans that are types, so that the compiler can refuse a call and pick a tangent's type.

use crate::shape::Shape;
use std::convert::Infallible;
use std::marker::PhantomData;

/// A boolean known to the type checker.
pub trait Flag: Copy + Default + 'static {
    const IS_SET: bool;
    type And<B: Flag>: Flag;
    type Or<B: Flag>: Flag;
    type Not: Flag;
    /// A `T` if the flag is set, and nothing otherwise.
    type Kept<T: Copy>: Copy;
    /// Uninhabited unless the flag is set.
    type Proof;
    /// `A` if the flag is set, and else `B`.
    type Shape<A: Shape, B: Shape>: Shape;

    fn keep<T: Copy>(value: T) -> Self::Kept<T>;
    /// For code that has found the flag unset. It costs a debug build less than a large `None`.
    fn absent<T: Copy>(_: PhantomData<T>) -> Self::Kept<T>;
    /// The value must be there if the flag is set.
    fn keep_some<T: Copy>(value: Option<T>) -> Self::Kept<T>;
    fn recall<T: Copy>(kept: Self::Kept<T>) -> Option<T>;
    /// For code that has tested the flag.
    fn open<T: Copy>(kept: Self::Kept<T>) -> T;
    fn lend<T: Copy>(kept: &Self::Kept<T>) -> &T;
    fn edit<T: Copy>(kept: &mut Self::Kept<T>) -> Option<&mut T>;
    fn prove() -> Self::Proof;
}

pub type And<A, B> = <A as Flag>::And<B>;
pub type Or<A, B> = <A as Flag>::Or<B>;
pub type Not<A> = <A as Flag>::Not;
pub type Kept<F, T> = <F as Flag>::Kept<T>;

/// `when!(F, value)` is a `Kept<F, _>`. Unless `F` is set, `value` is not even compiled.
macro_rules! when {
    ($flag:ty, $value:expr) => {{
        let ty = std::marker::PhantomData;
        if const { <$flag as $crate::flag::Flag>::IS_SET } {
            $crate::flag::keep_as::<$flag, _>(ty, $value)
        } else {
            <$flag as $crate::flag::Flag>::absent(ty)
        }
    }};
}
pub(crate) use when;

#[inline(always)]
pub fn keep_as<F: Flag, T: Copy>(_: PhantomData<T>, value: T) -> Kept<F, T> {
    F::keep(value)
}

#[derive(Clone, Copy, Default)]
pub struct Yes;

#[derive(Clone, Copy, Default)]
pub struct No;

/// A flag that the type checker knows, which that of a type parameter is not.
pub trait Settled: Flag {}

impl Settled for Yes {}
impl Settled for No {}

impl Flag for Yes {
    const IS_SET: bool = true;
    type And<B: Flag> = B;
    type Or<B: Flag> = Yes;
    type Not = No;
    type Kept<T: Copy> = T;
    type Proof = ();
    type Shape<A: Shape, B: Shape> = A;

    #[inline(always)]
    fn open<T: Copy>(kept: T) -> T {
        kept
    }

    #[inline(always)]
    fn lend<T: Copy>(kept: &T) -> &T {
        kept
    }

    #[inline(always)]
    fn keep<T: Copy>(value: T) -> T {
        value
    }

    fn absent<T: Copy>(_: PhantomData<T>) -> T {
        unreachable!()
    }

    #[inline(always)]
    fn recall<T: Copy>(kept: T) -> Option<T> {
        Some(kept)
    }

    #[inline(always)]
    fn keep_some<T: Copy>(value: Option<T>) -> T {
        match value {
            Some(value) => value,
            None => unreachable!(),
        }
    }

    #[inline(always)]
    fn edit<T: Copy>(kept: &mut T) -> Option<&mut T> {
        Some(kept)
    }

    #[inline]
    fn prove() {}
}

impl Flag for No {
    const IS_SET: bool = false;
    type And<B: Flag> = No;
    type Or<B: Flag> = B;
    type Not = Yes;
    type Kept<T: Copy> = ();
    type Proof = Infallible;
    type Shape<A: Shape, B: Shape> = B;

    fn open<T: Copy>((): ()) -> T {
        unreachable!()
    }

    fn lend<T: Copy>((): &()) -> &T {
        unreachable!()
    }

    #[inline(always)]
    fn keep<T: Copy>(_: T) {}

    #[inline(always)]
    fn absent<T: Copy>(_: PhantomData<T>) {}

    #[inline(always)]
    fn recall<T: Copy>((): ()) -> Option<T> {
        None
    }

    #[inline(always)]
    fn keep_some<T: Copy>(_: Option<T>) {}

    #[inline(always)]
    fn edit<T: Copy>((): &mut ()) -> Option<&mut T> {
        None
    }

    fn prove() -> Infallible {
        unreachable!()
    }
}

#[inline]
pub fn is<F: Flag>(_: F) -> bool {
    F::IS_SET
}

#[inline]
pub fn and<A: Flag, B: Flag>(_: A, _: B) -> A::And<B> {
    Default::default()
}

#[inline]
pub fn or<A: Flag, B: Flag>(_: A, _: B) -> A::Or<B> {
    Default::default()
}

#[inline]
pub fn not<F: Flag>(_: F) -> F::Not {
    Default::default()
}

/// Starts a branch. If the flag is not set the result is uninhabited, so the borrow checker
/// ignores the rest of the branch, which is still type-checked.
#[inline]
pub fn only_if<F: Flag>(_: F) -> F::Proof {
    F::prove()
}

/// Gives a branch's value its own type if the flag is set, and otherwise whatever type the live
/// branch has.
pub trait Pick<T, U>: Flag {
    fn pick(value: T) -> U;
}

impl<T> Pick<T, T> for Yes {
    #[inline]
    fn pick(value: T) -> T {
        value
    }
}

impl<T, U> Pick<T, U> for No {
    fn pick(_: T) -> U {
        unreachable!()
    }
}

#[inline]
pub fn pick<F: Pick<T, U>, T, U>(_: F, value: T) -> U {
    F::pick(value)
}

/// What a branch has saved, if it has run. It takes no room unless the flag keeps the branch alive.
#[derive(Clone, Copy)]
pub struct Flagged<F: Flag, T: Copy>(Kept<F, Option<T>>);

impl<F: Flag, T: Copy> Flagged<F, T> {
    #[inline(always)]
    pub fn none() -> Self {
        Flagged(F::keep(None))
    }

    #[inline(always)]
    pub fn some(_: F, saved: T) -> Self {
        Flagged(F::keep(Some(saved)))
    }

    #[inline(always)]
    pub fn get(&self) -> &Option<T> {
        if F::IS_SET { F::lend(&self.0) } else { &None }
    }
}
