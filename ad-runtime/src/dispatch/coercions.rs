//! A user's `Deref` leads to some part of a value, which its shadow would not follow.

use super::arithmetic::Operand;
use super::probe::{Both, Probe, default};
use crate::flag::{No, Yes};
use crate::structure::Carrier;
use std::ops::Deref;

impl<T: ?Sized> Probe<T> {
    pub fn against<U: ?Sized>(self, _: Probe<U>) -> Probe<Both<T, U>> {
        default()
    }
}

/// A type that derefs to nothing, or to a type with the same shadow.
pub trait HarmlessDeref {}

impl<T> HarmlessDeref for Vec<T> {}
impl HarmlessDeref for String {}
// The type of a literal may not be known yet, and then takes a probe's first level.
impl<T: Operand> HarmlessDeref for T {}

macro_rules! coercions {
    ($($level:literal [$($generics:tt)*] $to:ty => $flag:ident;)*) => {$(
        impl<$($generics)*> Probe<Both<T, $to>, $level> {
            /// Whether a user's `Deref` has turned the first type into the second.
            pub fn is_coerced(&self) -> $flag {
                $flag
            }
        }
    )*};
}

coercions! {
    0 [T: ?Sized] T => No;
    1 [T: HarmlessDeref, U: ?Sized] U => No;
    2 [T: Deref + ?Sized, U: ?Sized] U => Yes;
    3 [T: ?Sized, U: ?Sized] U => No;
}

macro_rules! derefs {
    ($($level:literal [$($bound:tt)*] => $flag:ident;)*) => {$(
        impl<T: ?Sized + $($bound)*> Probe<T, $level> {
            pub fn has_own_deref(&self) -> $flag {
                $flag
            }
        }
    )*};
}

derefs! {
    0 [HarmlessDeref] => No;
    1 [Carrier + Deref] => Yes;
    2 [] => No;
}
