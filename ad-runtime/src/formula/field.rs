//! The traits that let nalgebra run on `Lifted` numbers.

use super::Lifted;
use crate::number::Number;
use approx::{AbsDiffEq, RelativeEq, UlpsEq};
use num_traits::{FromPrimitive, Signed, Zero};
use simba::scalar::{ComplexField, Field, RealField, SubsetOf};
use simba::simd::SimdValue;
use std::f64::consts;
use std::fmt;

impl<N: Number> fmt::Display for Lifted<N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(formatter)
    }
}

#[expect(unsafe_code, reason = "the trait declares two methods unsafe; these bodies are safe")]
impl<N: Number> SimdValue for Lifted<N> {
    const LANES: usize = 1;
    type Element = Self;
    type SimdBool = bool;

    fn splat(value: Self) -> Self {
        value
    }

    fn extract(&self, _: usize) -> Self {
        *self
    }

    unsafe fn extract_unchecked(&self, _: usize) -> Self {
        *self
    }

    fn replace(&mut self, _: usize, value: Self) {
        *self = value;
    }

    unsafe fn replace_unchecked(&mut self, _: usize, value: Self) {
        *self = value;
    }

    fn select(self, condition: bool, other: Self) -> Self {
        if condition { self } else { other }
    }
}

impl<N: Number> Field for Lifted<N> {}

macro_rules! subsets {
    ($($subset:ty: $widen:expr, $narrow:expr;)*) => {$(
        impl<N: Number> SubsetOf<Lifted<N>> for $subset {
            #[inline]
            fn to_superset(&self) -> Lifted<N> {
                $widen(*self)
            }

            fn from_superset_unchecked(number: &Lifted<N>) -> Self {
                $narrow(*number)
            }

            fn is_in_subset(_: &Lifted<N>) -> bool {
                true
            }
        }
    )*};
}

subsets! {
    Lifted<N>: std::convert::identity, std::convert::identity;
    f64: Lifted::of, Lifted::value;
    f32: |narrow: f32| Lifted::of(narrow.into()), |number: Lifted<N>| number.value() as f32;
}

/// `name(arguments) -> Output = body;` for methods that are one expression.
macro_rules! methods {
    ($($name:ident($($parameters:tt)*) -> $output:ty = $body:expr;)*) => {$(
        #[inline]
        fn $name($($parameters)*) -> $output {
            $body
        }
    )*};
}

/// Methods that `Lifted` has itself.
macro_rules! inherent {
    ($($arguments:tt: $($name:ident)*;)*) => { $($(inherent!($name $arguments);)*)* };
    ($name:ident($($other:ident),*)) => {
        methods! { $name(self $(, $other: Self)*) -> Self = Lifted::$name(self $(, $other)*); }
    };
}

macro_rules! constants {
    ($($name:ident $constant:ident)*) => { methods! { $($name() -> Self = Lifted::of(consts::$constant);)* } };
}

impl<N: Number> FromPrimitive for Lifted<N> {
    methods! {
        from_i64(value: i64) -> Option<Self> = Some(Lifted::of(value as f64));
        from_u64(value: u64) -> Option<Self> = Some(Lifted::of(value as f64));
        from_f64(value: f64) -> Option<Self> = Some(Lifted::of(value));
    }
}

impl<N: Number> Signed for Lifted<N> {
    methods! {
        abs(&self) -> Self = Lifted::abs(*self);
        abs_sub(&self, other: &Self) -> Self = (*self - *other).max(Self::zero());
        signum(&self) -> Self = Lifted::signum(*self);
        is_positive(&self) -> bool = self.value().is_sign_positive();
        is_negative(&self) -> bool = self.value().is_sign_negative();
    }
}

impl<N: Number> AbsDiffEq for Lifted<N> {
    type Epsilon = Self;

    methods! {
        default_epsilon() -> Self = Lifted::of(f64::EPSILON);
        abs_diff_eq(&self, other: &Self, epsilon: Self) -> bool =
            self.value().abs_diff_eq(&other.value(), epsilon.value());
    }
}

impl<N: Number> RelativeEq for Lifted<N> {
    methods! {
        default_max_relative() -> Self = Lifted::of(f64::EPSILON);
        relative_eq(&self, other: &Self, epsilon: Self, relative: Self) -> bool =
            self.value().relative_eq(&other.value(), epsilon.value(), relative.value());
    }
}

impl<N: Number> UlpsEq for Lifted<N> {
    methods! {
        default_max_ulps() -> u32 = f64::default_max_ulps();
        ulps_eq(&self, other: &Self, epsilon: Self, ulps: u32) -> bool =
            self.value().ulps_eq(&other.value(), epsilon.value(), ulps);
    }
}

impl<N: Number> ComplexField for Lifted<N> {
    type RealField = Self;

    inherent! {
        (): abs recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh
            cosh tanh asinh acosh atanh fract floor ceil round trunc signum;
        (other): powf log hypot;
        (second, third): mul_add;
    }

    methods! {
        from_real(real: Self) -> Self = real;
        real(self) -> Self = self;
        imaginary(self) -> Self = Self::zero();
        conjugate(self) -> Self = self;
        modulus(self) -> Self = self.abs();
        norm1(self) -> Self = self.abs();
        modulus_squared(self) -> Self = self * self;
        argument(self) -> Self = Lifted::of(self.value().argument());
        scale(self, factor: Self) -> Self = self * factor;
        unscale(self, factor: Self) -> Self = self / factor;
        sin_cos(self) -> (Self, Self) = (self.sin(), self.cos());
        powi(self, exponent: i32) -> Self = Lifted::powi(self, exponent);
        powc(self, exponent: Self) -> Self = self.powf(exponent);
        is_finite(&self) -> bool = self.value().is_finite();
        try_sqrt(self) -> Option<Self> = (self.value() >= 0.0).then(|| self.sqrt());
    }
}

impl<N: Number> RealField for Lifted<N> {
    inherent! {
        (other): atan2 max min copysign;
        (second, third): clamp;
    }

    constants! {
        pi PI two_pi TAU frac_pi_2 FRAC_PI_2 frac_pi_3 FRAC_PI_3 frac_pi_4 FRAC_PI_4
        frac_pi_6 FRAC_PI_6 frac_pi_8 FRAC_PI_8 frac_1_pi FRAC_1_PI frac_2_pi FRAC_2_PI
        frac_2_sqrt_pi FRAC_2_SQRT_PI e E log2_e LOG2_E log10_e LOG10_E ln_2 LN_2 ln_10 LN_10
    }

    methods! {
        is_sign_positive(&self) -> bool = self.value().is_sign_positive();
        is_sign_negative(&self) -> bool = self.value().is_sign_negative();
        min_value() -> Option<Self> = Some(Lifted::of(f64::MIN));
        max_value() -> Option<Self> = Some(Lifted::of(f64::MAX));
    }
}
