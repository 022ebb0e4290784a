//! Questions about a value's type.
//!
//! Method lookup tries `Probe<T, 0>`, then derefs to each next level, and skips a level whose bounds
//! do not hold. A type that is still being inferred takes the first level, so that level always has
//! the bound that the most types meet.

use crate::flag::{Flag, No, Settled, Yes};
use crate::structure::{Carrier, Class, Classed};
use crate::tangent::Tangent;
use std::marker::PhantomData;
use std::ops::Deref;

pub struct Probe<T: ?Sized, const LEVEL: u8 = 0>(PhantomData<fn(&T)>);

/// Two types to ask about at once.
pub type Both<A, B> = (PhantomData<A>, PhantomData<B>);

#[inline]
pub fn probe<T: ?Sized>(_: &T) -> Probe<T> {
    Probe::default()
}

#[inline]
pub fn probe_both<A: ?Sized, B: ?Sized>(_: &A, _: &B) -> Probe<Both<A, B>> {
    Probe::default()
}

pub fn both<A: ?Sized, B: ?Sized>(_: &A, _: &B) -> Both<A, B> {
    default()
}

impl<T: ?Sized, const LEVEL: u8> Default for Probe<T, LEVEL> {
    #[inline]
    fn default() -> Self {
        Probe(PhantomData)
    }
}

macro_rules! levels {
    ($($level:literal)*) => {$(
        impl<T: ?Sized> Deref for Probe<T, $level> {
            type Target = Probe<T, { $level + 1 }>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &Probe(PhantomData)
            }
        }
    )*};
}
levels!(0 1 2 3 4 5 6);

/// A question whose answer is that of the first level that fits the type.
macro_rules! answers {
    ($question:ident: $($level:literal [$($generics:tt)*] $type:ty => $flag:ty;)*) => {$(
        impl<$($generics)*> Probe<$type, $level> {
            pub fn $question(&self) -> $flag {
                Default::default()
            }
        }
    )*};
}
pub(crate) use answers;

impl<T: ?Sized> Probe<T> {
    #[inline]
    pub fn with<U: ?Sized>(&self) -> Probe<Both<T, U>> {
        default()
    }
}

/// Starts code that exists only for the type checker. The borrow checker skips what follows.
pub fn never() -> ! {
    unreachable!()
}

/// A type that is learnt at one place in a function and needed at another.
///
/// It is invariant, so that the compiler unifies open types instead of keeping a relation pending.
pub struct Late<T: ?Sized>(pub PhantomData<fn(*mut T)>);

impl<T: ?Sized> Clone for Late<T> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Late<T> {}

impl<T: ?Sized> Default for Late<T> {
    #[inline]
    fn default() -> Self {
        Late(PhantomData)
    }
}

/// It is a reference so that a closure which names it borrows no local variable.
#[inline]
pub fn late<'a, T: ?Sized>() -> &'a Late<T> {
    &Late(PhantomData)
}

/// A `Late` of the same type as another. A closure that calls this does not capture the other, since the
/// update reads no field.
#[doc(hidden)]
#[macro_export]
macro_rules! __ad_uncaptured {
    ($late:ident) => {
        $crate::__private::Late { 0: ::core::marker::PhantomData, ..*$late }.lent()
    };
}
pub use crate::__ad_uncaptured as uncaptured;

impl<T: ?Sized> Late<T> {
    #[inline]
    pub fn lent<'a>(self) -> &'a Self {
        late()
    }

    /// Says that it is the type of this value.
    pub fn learn(self, _: &T) {}

    #[inline]
    pub fn copied(self) -> Self {
        self
    }

    /// Says that it is the type of this value, once that is coerced to what the context expects.
    #[inline(always)]
    pub fn pass(self, value: T) -> T
    where
        T: Sized,
    {
        value
    }

    /// The same for a reference.
    #[inline(always)]
    pub fn lend(self, value: &T) -> &T {
        value
    }

    #[inline]
    pub fn get(self) -> T
    where
        T: Default,
    {
        T::default()
    }

    /// Says that it is the type of an outcome's value, if the flag is set.
    #[inline(always)]
    pub fn gives<F: Gives<T, O>, O>(self, _: F, outcome: O) -> O {
        outcome
    }

    /// A value of the type, for dead code.
    pub fn value(self) -> T
    where
        T: Sized,
    {
        never()
    }

    #[inline]
    pub fn probe(self) -> Probe<T> {
        default()
    }

    #[inline]
    pub fn with<U>(self) -> Probe<Both<T, U>> {
        default()
    }
}

pub trait Gives<T: ?Sized, Outcome> {}

impl<T, Shadow, Pullback> Gives<T, (T, Shadow, Pullback)> for Yes {}
impl<T: ?Sized, Outcome> Gives<T, Outcome> for No {}

#[inline]
pub fn default<T: Default>() -> T {
    T::default()
}

impl<T: Classed + ?Sized> Probe<T> {
    #[inline]
    pub fn class(&self) -> Class {
        T::CLASS
    }

    #[inline]
    pub fn is_exclusive(&self) -> T::Exclusive {
        default()
    }

    pub fn is_unit(&self) -> T::Unit {
        default()
    }

    /// What the value points to, or the value itself.
    pub fn peel(&self) -> Probe<T::Pointee> {
        default()
    }
}

impl<T: ?Sized> Probe<T, 1> {
    #[inline]
    pub fn class(&self) -> Class {
        Class::Value
    }

    #[inline]
    pub fn is_exclusive(&self) -> No {
        No
    }

    pub fn is_unit(&self) -> No {
        No
    }

    pub fn peel(&self) -> Probe<T> {
        default()
    }

    pub fn is_reference(&self) -> No {
        No
    }

    /// Like `peel`, but it stops at a `Box`, an `Rc` or an `Arc`.
    pub fn peel_reference(&self) -> Probe<T> {
        default()
    }

    pub fn value<'a>(&self) -> &'a T {
        never()
    }
}

impl<T> Probe<T> {
    pub fn is_unsized(&self) -> No {
        No
    }
}

impl<T: ?Sized> Probe<T, 1> {
    pub fn is_unsized(&self) -> Yes {
        Yes
    }
}

/// Whether a reference to it is an address alone.
pub const fn is_thin<T: ?Sized>() -> bool {
    size_of::<&T>() == size_of::<usize>()
}

pub trait Reference: Deref {}

impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}

impl<T: Reference> Probe<T> {
    pub fn is_reference(&self) -> Yes {
        Yes
    }
    pub fn peel_reference(&self) -> Probe<T::Target> {
        default()
    }
}

impl<T: Tangent<Active: Settled> + ?Sized> Probe<T> {
    /// Whether it can hold a derivative. A type without a tangent cannot.
    #[inline]
    pub fn carries(&self) -> T::Active {
        default()
    }

    /// The same, where a type without a tangent may be a closure, an iterator or a type parameter.
    #[inline]
    pub fn may_carry(&self) -> T::Active {
        default()
    }
}

impl<T: Carrier + ?Sized> Probe<T, 1> {
    #[inline]
    pub fn carries(&self) -> Yes {
        Yes
    }
}

impl<T: Tangent + ?Sized> Probe<T, 2> {
    #[inline]
    pub fn carries(&self) -> Yes {
        Yes
    }
}

impl<T: ?Sized> Probe<T, 3> {
    #[inline]
    pub fn carries(&self) -> No {
        No
    }

    #[inline]
    pub fn may_carry(&self) -> Yes {
        Yes
    }
}

/// Borrows a value for `holding`, if `F` is set. Code without a rule runs in between, which proves
/// that it only reads the active values that it names.
#[inline]
pub fn hold<T: ?Sized, F: Flag>(_: F, _: &T) -> F::Kept<&()> {
    F::keep(&())
}

/// Keeps what is held alive until `value` has been computed.
#[inline]
pub fn holding<H, T>(_: H, value: T) -> T {
    value
}
