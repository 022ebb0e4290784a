//! num-traits' `pow` and `inv` of a float.

use super::casts::Unimported;
use super::{Detour, Direct, detours};
use crate::dispatch::{Absent, ByRef, Probe, answers};
use crate::flag::No;
use crate::library::Rules;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use crate::real::numeral::{Specimen, Widening};
use num_traits::{Inv, Pow};

pub struct AsPower;

answers! { as_power:
    0 [T: Primitive] T => Detour<AsPower, T>;
    1 [T: ?Sized] T => Direct;
}

detours! {
    [T: Primitive] AsPower, T => ByRef<No>, |this: &'a T| -> Base<T> { Base(*this) }
}

pub struct Base<T>(T);

impl<T: Primitive> Base<T> {
    #[inline]
    pub fn __ad_pow<'t, M: Mode, N: Widening>(
        self,
        exponent: N,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, T, 2>
    where
        T: Pow<N, Output = T>,
    {
        Rules.trait_pow(self.0, exponent, call)
    }

    #[inline]
    pub fn __ad_inv<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, T, 1>
    where
        T: Inv<Output = T>,
    {
        Rules.trait_inv(self.0, call)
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
