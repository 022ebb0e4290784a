//! The numbers that num-traits casts between, for generic code that knows no more of them.

use crate::flag::No;
use crate::mode::Mode;
use crate::rules::parts::gather;
use crate::shadow::{Cx, Source};
use crate::shape::Shaped;
use crate::structure::Classed;
use num_complex::Complex;
use num_traits::{AsPrimitive, NumCast, One, ToPrimitive, Zero};
use std::ops::{Add, Mul};

/// What a number is made of.
#[derive(Clone, Copy)]
pub enum Digits {
    Integer,
    Float,
    Complex,
}

/// A derivative adds this bound beside `ToPrimitive`, `NumCast` and `AsPrimitive`.
#[diagnostic::on_unimplemented(
    message = "a cast of `{Self}` has no derivative",
    note = "generic code can cast floats, integers and complex numbers; if `{Self}` is a type \
        parameter, bound it by `NumCast`"
)]
pub trait Numeral: Shaped + Classed<Pointee = Self, Exclusive = No, Unit = No> {
    const __AD_DIGITS: Digits;
}

macro_rules! numerals {
    ($digits:ident: $($type:ty)*) => {$(
        impl Numeral for $type {
            const __AD_DIGITS: Digits = Digits::$digits;
        }
    )*};
}
numerals!(Float: f32 f64);
numerals!(Integer: bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<T: Numeral> Numeral for Complex<T>
where
    Self: Shaped,
{
    const __AD_DIGITS: Digits = match T::__AD_DIGITS {
        Digits::Integer => Digits::Integer,
        _ => Digits::Complex,
    };
}

/// A float or an integer, or a reference to one.
#[diagnostic::on_unimplemented(message = "this has a derivative for floats, but not for `{Self}`")]
pub trait Widening: Copy {
    const __AD_IS_FLOAT: bool;

    fn __ad_widened(self) -> f64;
}

macro_rules! widenings {
    ($is_float:literal: $($type:ty)*) => {$(
        impl Widening for $type {
            const __AD_IS_FLOAT: bool = $is_float;

            #[inline]
            fn __ad_widened(self) -> f64 {
                self.as_()
            }
        }
    )*};
}
widenings!(true: f32 f64);
widenings!(false: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<N: Widening> Widening for &N {
    const __AD_IS_FLOAT: bool = N::__AD_IS_FLOAT;

    #[inline]
    fn __ad_widened(self) -> f64 {
        N::__ad_widened(*self)
    }
}

/// The source of a `From` that has been cast to a `To`.
#[inline]
pub(crate) fn cast_source<'t, M: Mode, From: Numeral, To: Numeral>(
    cx: Cx<'t, M>,
    source: Source<'t, M>,
) -> Source<'t, M> {
    match (From::__AD_DIGITS, To::__AD_DIGITS) {
        (Digits::Integer, _) | (_, Digits::Integer) => Source::CONSTANT,
        (Digits::Float, Digits::Float) | (Digits::Complex, Digits::Complex) => source,
        (Digits::Complex, Digits::Float) => cx.detach(source.part(0)),
        (Digits::Float, Digits::Complex) => gather(cx, [source, Source::CONSTANT]),
    }
}

/// Has the traits of num-traits, and none of a user's that has the same name.
#[derive(Clone, Copy)]
pub struct Specimen;

impl ToPrimitive for Specimen {
    fn to_i64(&self) -> Option<i64> {
        None
    }

    fn to_u64(&self) -> Option<u64> {
        None
    }
}

impl NumCast for Specimen {
    fn from<T: ToPrimitive>(_: T) -> Option<Self> {
        None
    }
}

impl AsPrimitive<()> for Specimen {
    fn as_(self) {}
}

impl Add for Specimen {
    type Output = Self;

    fn add(self, _: Self) -> Self {
        self
    }
}

impl Mul for Specimen {
    type Output = Self;

    fn mul(self, _: Self) -> Self {
        self
    }
}

impl Zero for Specimen {
    fn zero() -> Self {
        Specimen
    }

    fn is_zero(&self) -> bool {
        true
    }
}

impl One for Specimen {
    fn one() -> Self {
        Specimen
    }
}
