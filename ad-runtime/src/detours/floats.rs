//! The methods of floats, where the macro does not know that the receiver is one.

use super::{Detour, Direct, detours};
use crate::dispatch::{Probe, TypedRule, answers};
use crate::flag::{No, Yes};
use crate::real::Primitive;
use crate::real::methods::{Inherent, Radix};
use num_traits::Signed;
use std::num::Wrapping;

/// A float that is no type parameter, so that its inherent methods hide any trait's.
pub trait Concrete {}

impl Concrete for f32 {}
impl Concrete for f64 {}

// The feature `glam` adds the first level.
answers! { as_float_of_glam:
    1 [T: ?Sized] T => Direct;
}

answers! { is_concrete_float:
    0 [T: Concrete] T => Yes;
    1 [T: ?Sized] T => No;
}

answers! { is_float:
    0 [T: Primitive] T => Yes;
    1 [T: ?Sized] T => No;
}

/// Has `abs` and `signum` where num-traits' `Signed` is imported.
pub fn signed_sample() -> &'static Wrapping<i8> {
    &Wrapping(0)
}

/// Whether a float has the methods of `Signed`. A type parameter needs no import for them.
impl<T: Concrete> Probe<T> {
    pub fn is_signed<Imported>(&self, is_imported: Imported) -> Imported {
        is_imported
    }
}

impl<T: Signed> Probe<T, 1> {
    pub fn is_signed(&self, _: impl Sized) -> Yes {
        Yes
    }
}

impl<T: ?Sized> Probe<T, 2> {
    pub fn is_signed(&self, _: impl Sized) -> No {
        No
    }
}

pub struct AsFloat;

answers! { as_float:
    0 [T: Primitive] T => Detour<AsFloat, T>;
    1 [T: ?Sized] T => Direct;
}

detours! {
    [T: Primitive] AsFloat, T => TypedRule<Yes, No, No>, |this: &'a T| -> Inherent<T> { Inherent(*this) }
    [T: Primitive, const EXPONENT: i32] AsRadix<EXPONENT>, T => TypedRule<Yes, No, No>,
        |this: &'a T| -> Radix<T, EXPONENT> { Radix(*this) }
}

/// For a `powi` of this literal.
pub struct AsRadix<const EXPONENT: i32>;

impl<T> Detour<AsFloat, T> {
    pub fn radix<const EXPONENT: i32>(self) -> Detour<AsRadix<EXPONENT>, T> {
        Detour::default()
    }
}

impl Direct {
    pub fn radix<const EXPONENT: i32>(self) -> Direct {
        Direct
    }
}
