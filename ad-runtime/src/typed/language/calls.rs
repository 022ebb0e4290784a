//! Calls of functions that may have no derivative.
//!
//! The macro cannot know, so it writes both the derivative's call and the plain one. A flag keeps
//! one alive: the other starts with a value of an uninhabited type, so it is type-checked but not
//! borrow-checked. `require_rule` refuses the plain call if a derivative could be lost in it.

use super::arithmetic::Plain;
use crate::dispatch::{Both, Late, Probe};
use crate::flag::{Flag, No, Yes};
use crate::typed::call::{Call, Pull};
use crate::typed::gate::{And, Inactive, Not, Or};
use crate::typed::mode::Mode;
use crate::typed::shadow::{Shadow, Shadows};
use crate::typed::shape::Shape;
use std::marker::PhantomData;

/// Whether a method has a derivative, and if so how it takes its receiver. One flag is set.
#[derive(Clone, Copy, Default)]
pub struct Way<Plain, Shared, Exclusive, Taken> {
    pub plain: Plain,
    pub shared: Shared,
    pub exclusive: Exclusive,
    pub taken: Taken,
}

pub type NoRule = Way<Yes, No, No, No>;
pub type ByRef = Way<No, Yes, No, No>;
pub type ByMut = Way<No, No, Yes, No>;
pub type ByValue = Way<No, No, No, Yes>;

/// What stands in for the derivative of an associated function of `Owner` that has none.
pub fn missing<'t, M: Mode, L: Flag, A: Shadows, Owner: ?Sized>(
    call: Call<'t, M, L, A>,
) -> Missing<'t, M, L, A, Owner> {
    call.plain(PhantomData)
}

pub type Missing<'t, M, L, A, Owner> = Plain<'t, M, L, PhantomData<Owner>, A>;

/// Learns from a derivative's `Outcome` whether it is a stand-in, and what its value's type is.
#[inline(always)]
pub fn learn<Y, S, A, P: Pull>(
    _is_plain: &Late<Not<P::Ruled>>,
    _value: &Late<Y>,
    outcome: (Y, S, A, P),
) -> (Y, S, A, P) {
    outcome
}

/// What a library's rules for associated functions are methods of. `T` is the owner's `PhantomData`.
#[inline(always)]
pub fn owner<T>(_: &Late<T>) -> PhantomData<T> {
    PhantomData
}

/// A stand-in's owner may have generic arguments that only the plain call's result can tell, as in
/// `Vec::with_capacity(n)`.
impl<T> Probe<Both<PhantomData<T>, T>> {
    pub fn infer_owner(&self) {}
}

impl<T: ?Sized> Probe<T, 1> {
    pub fn infer_owner(&self) {}
}

#[diagnostic::on_unimplemented(
    message = "this call has no derivative",
    label = "an active value flows into it",
    note = "put `#[differentiate]` on the function, or wrap its arguments in `stop_gradient`"
)]
pub trait Followed {}

impl Followed for No {}

/// Whether a plain call could lose a derivative: one goes in, and there is a way out.
type Loses<A, Inert, Writes> =
    And<Or<Not<Inert>, Or<Writes, <A as Shadows>::Lends>>, <A as Shadows>::Active>;

/// `Inert` is set if the result can hold no float, and `Writes` if an argument is a `&mut`.
#[inline(always)]
pub fn require_rule<IsPlain: Flag, M, L, A: Shadows, Inert: Flag, Writes: Flag>(
    _: IsPlain,
    _: Call<'_, M, L, A>,
    _: Inert,
    _: Writes,
) where
    And<IsPlain, Loses<A, Inert, Writes>>: Followed,
{
}

#[inline(always)]
pub fn require_inactive<M: Mode, L: Flag, K: Shape<Active: Inactive>>(_: Shadow<'_, M, L, K>) {}

#[inline(always)]
pub fn require_inert<F: Flag<Not: Followed>>(_is_inert: F) {}

/// Says that two values have one type.
#[inline(always)]
pub fn same<T: ?Sized>(_: &T, _: &T) {}
