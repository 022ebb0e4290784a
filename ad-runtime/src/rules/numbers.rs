//! The free functions of num-traits, and the methods of its traits. Their values differ from those of a
//! float's own methods in a bit or a sign.
//!
//! They take integers too, which may be parts of active values.

use super::parts::optional;
use crate::library::Rules;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::methods::Inherent;
use crate::real::numeral::{Numeral, Widening, cast_source};
use crate::shadow::Source;
use num_traits::{AsPrimitive, Inv, MulAdd, One, Pow, Signed, ToPrimitive};

/// A `$value`, with the derivative of this method of `f64` unless it is an integer.
macro_rules! like {
    ($call:ident, $value:expr, $x:ident.$method:ident($($argument:ident),*)) => {
        $call.defer(|cx, sources| {
            let rule = |call| Inherent($x.__ad_widened()).$method($($argument.__ad_widened(),)* call);
            let source = if T::__AD_IS_FLOAT { cx.follow(sources, rule).1 } else { Source::CONSTANT };
            ($value, source)
        })
    };
}

impl Rules {
    #[inline]
    pub fn abs<'t, M: Mode, T: Widening + Signed>(
        self,
        x: T,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, T, 1> {
        like!(call, num_traits::abs(x), x.__ad_abs())
    }

    #[inline]
    pub fn signum<'t, M: Mode, T: Widening + Signed>(
        self,
        x: T,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, T, 1> {
        call.defer(|_, _| (num_traits::signum(x), Source::CONSTANT))
    }

    #[inline]
    pub fn whole_pow<'t, M: Mode, T: Widening + One>(
        self,
        x: T,
        n: usize,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, T, 2> {
        like!(call, num_traits::pow(x, n), x.__ad_powf(n))
    }

    #[inline]
    pub fn trait_abs<'t, M: Mode, T: Widening + Signed>(
        self,
        x: &T,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, T, 1> {
        self.abs(*x, call)
    }

    #[inline]
    pub fn trait_signum<'t, M: Mode, T: Widening + Signed>(
        self,
        x: &T,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, T, 1> {
        self.signum(*x, call)
    }

    #[inline]
    pub fn trait_pow<'t, M: Mode, T: Widening + Pow<N>, N: Widening>(
        self,
        x: T,
        n: N,
        call: Call<'t, M, 2>,
    ) -> Ruled<'t, M, T::Output, 2> {
        like!(call, x.pow(n), x.__ad_powf(n))
    }

    #[inline]
    pub fn trait_inv<'t, M: Mode, T: Widening + Inv>(
        self,
        x: T,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, T::Output, 1> {
        like!(call, x.inv(), x.__ad_recip())
    }

    #[inline]
    pub fn trait_mul_add<'t, M: Mode, T: Widening + MulAdd>(
        self,
        x: T,
        factor: T,
        term: T,
        call: Call<'t, M, 3>,
    ) -> Ruled<'t, M, T::Output, 3> {
        like!(call, x.mul_add(factor, term), x.__ad_mul_add(factor, term))
    }

    #[inline]
    pub fn trait_to_f32<'t, M: Mode, T: Numeral + ToPrimitive>(
        self,
        x: &T,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, Option<f32>, 1> {
        call.defer(|cx, [this]| optional(cx, x.to_f32(), || cast_source::<M, T, f32>(cx, this)))
    }

    #[inline]
    pub fn trait_to_f64<'t, M: Mode, T: Numeral + ToPrimitive>(
        self,
        x: &T,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, Option<f64>, 1> {
        call.defer(|cx, [this]| optional(cx, x.to_f64(), || cast_source::<M, T, f64>(cx, this)))
    }

    #[inline]
    pub fn trait_as_<'t, M: Mode, T: Numeral + AsPrimitive<To>, To: Numeral + Copy + 'static>(
        self,
        x: T,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, To, 1> {
        call.defer(|cx, [this]| (x.as_(), cast_source::<M, T, To>(cx, this)))
    }
}
