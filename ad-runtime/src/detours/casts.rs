//! num-traits' `to_f32`, `to_f64` and `as_`.

use super::{Detour, Direct, detours};
use crate::dispatch::{Absent, ByRef, Operand, Probe, answers};
use crate::flag::{No, Yes};
use crate::library::Rules;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::numeral::{Numeral, Specimen};
use num_complex::Complex;
use num_traits::{AsPrimitive, ToPrimitive};
use std::ops::Deref;

pub struct AsCast;

// Whether it is a float, or a type parameter that may be one.
answers! { may_be_float:
    0 [T: Operand<Float = No>] T => No;
    1 [T: Numeral] T => Yes;
    2 [T: ?Sized] T => No;
}

answers! { is_complex:
    0 [T] Complex<T> => Yes;
    1 [T: ?Sized] T => No;
}

answers! { as_cast:
    0 [T: Numeral] T => Detour<AsCast, T>;
    1 [T: ?Sized] T => Direct;
}

detours! {
    [T: Numeral] AsCast, T => ByRef<No>, |this: &'a T| -> Casting<'a, T> { Casting(this) }
}

pub struct Casting<'a, T>(&'a T);

impl<T: Numeral> Casting<'_, T> {
    #[inline]
    pub fn __ad_to_f32<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, Option<f32>, 1>
    where
        T: ToPrimitive,
    {
        Rules.trait_to_f32(self.0, call)
    }

    #[inline]
    pub fn __ad_to_f64<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, Option<f64>, 1>
    where
        T: ToPrimitive,
    {
        Rules.trait_to_f64(self.0, call)
    }

    #[inline]
    pub fn __ad_as_<'t, M: Mode, To>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, To, 1>
    where
        T: AsPrimitive<To>,
        To: Numeral + Copy + 'static,
    {
        Rules.trait_as_(*self.0, call)
    }
}

/// Makes `Specimen.to_f64()` be `Absent` unless `ToPrimitive` is imported, and likewise the other
/// methods of num-traits.
pub struct Unimported;

impl Deref for Specimen {
    type Target = Unimported;

    fn deref(&self) -> &Unimported {
        &Unimported
    }
}

impl Unimported {
    pub fn to_f32(&self) -> Absent {
        Absent
    }

    pub fn to_f64(&self) -> Absent {
        Absent
    }

    pub fn as_(&self) -> Absent {
        Absent
    }
}
