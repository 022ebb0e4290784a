//! num-traits' `to_f32`, `to_f64` and `as_` of a float.

use super::{Detour, Direct, detours};
use crate::dispatch::{Absent, ByRef, Operand, Probe, answers};
use crate::flag::{Flag, No};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use crate::rules::parts::optional;
use crate::shadow::Source;
use num_traits::{AsPrimitive, ToPrimitive};
use std::ops::Deref;

pub struct AsCast;

answers! { as_cast:
    0 [T: Primitive] T => Detour<AsCast, T>;
    1 [T: ?Sized] T => Direct;
}

detours! {
    [T: Primitive] AsCast, T => ByRef<No>, |this: &'a T| -> Casting<T> { Casting(*this) }
}

pub struct Casting<T>(T);

impl<T: Primitive> Casting<T> {
    #[inline]
    pub fn __ad_to_f32<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, Option<f32>, 1> {
        call.defer(|cx, [source]| optional(cx, self.0.number().to_f32(), || source))
    }

    #[inline]
    pub fn __ad_to_f64<'t, M: Mode>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, Option<f64>, 1> {
        call.defer(|cx, [source]| optional(cx, Some(self.0.number()), || source))
    }

    #[inline]
    pub fn __ad_as_<'t, M: Mode, To>(self, call: Call<'t, M, 1>) -> Ruled<'t, M, To, 1>
    where
        T: AsPrimitive<To>,
        To: Operand + Copy + 'static,
    {
        let kept = |source| if To::Float::IS_SET { source } else { Source::CONSTANT };
        call.defer(|_, [source]| (self.0.as_(), kept(source)))
    }
}

/// `CastsInScope.to_f64()` is `Absent` unless `ToPrimitive` is imported, and likewise `as_`.
#[derive(Clone, Copy)]
pub struct CastsInScope;

pub struct CastsOutOfScope;

impl ToPrimitive for CastsInScope {
    fn to_i64(&self) -> Option<i64> {
        None
    }

    fn to_u64(&self) -> Option<u64> {
        None
    }
}

impl AsPrimitive<()> for CastsInScope {
    fn as_(self) {}
}

impl Deref for CastsInScope {
    type Target = CastsOutOfScope;

    fn deref(&self) -> &CastsOutOfScope {
        &CastsOutOfScope
    }
}

impl CastsOutOfScope {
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
