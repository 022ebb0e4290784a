//! num-traits' `pow` and `inv` of a float.

use super::casts::Unimported;
use super::{Detour, Direct, detours};
use crate::dispatch::{Absent, ByRef, Probe, answers};
use crate::flag::No;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use crate::real::methods::Inherent;
use crate::real::numeral::Specimen;
use num_traits::{Inv, Pow};

pub struct AsPower;

answers! { as_power:
    0 [T: Primitive] T => Detour<AsPower, T>;
    1 [T: ?Sized] T => Direct;
}

detours! {
    [T: Primitive] AsPower, T => ByRef<No>, |this: &'a T| -> Base<T> { Base(*this) }
}

/// What num-traits raises a float to.
#[diagnostic::on_unimplemented(message = "`pow` has no derivative for an exponent of `{Self}`")]
pub trait Exponent: Copy {
    fn widened(self) -> f64;
}

macro_rules! exponents {
    ($($type:ty)*) => {$(
        impl Exponent for $type {
            #[inline]
            fn widened(self) -> f64 {
                self.into()
            }
        }
    )*};
}
exponents!(i8 u8 i16 u16 i32 f32 f64);

impl<N: Exponent> Exponent for &N {
    #[inline]
    fn widened(self) -> f64 {
        N::widened(*self)
    }
}

pub struct Base<T>(T);

impl<T: Primitive> Base<T> {
    #[inline]
    pub fn __ad_pow<'t, M: Mode, N: Exponent>(
        self,
        exponent: N,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, T, 2>
    where
        T: Pow<N, Output = T>,
    {
        let float = T::__ad_literal(exponent.widened() as f32, exponent.widened());
        call.defer(|cx, sources| {
            let power = cx.follow(sources, |call| Inherent(self.0).__ad_powf(float, call));
            (self.0.pow(exponent), power.1)
        })
    }

    #[inline]
    pub fn __ad_inv<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, T, 1>
    where
        T: Inv<Output = T>,
    {
        call.defer(|cx, this| cx.follow(this, |call| Inherent(self.0).__ad_recip(call)))
    }
}

impl Pow<()> for Specimen {
    type Output = ();

    fn pow(self, (): ()) {}
}

impl Inv for Specimen {
    type Output = ();

    fn inv(self) {}
}

impl Unimported {
    pub fn pow(&self, (): ()) -> Absent {
        Absent
    }

    pub fn inv(&self) -> Absent {
        Absent
    }
}
