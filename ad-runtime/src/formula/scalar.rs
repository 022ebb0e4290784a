//! A dual number that num-complex and nalgebra accept as a scalar. It compares by value alone.

use crate::number::Number;
use crate::real::{arithmetic, slopes};
use num_traits::{Num, One, Zero};
use std::cmp::Ordering;
use std::fmt;
use std::ops::*;

#[derive(Clone, Copy)]
pub struct Lifted<N>(pub N);

impl<N: Number> Lifted<N> {
    #[inline]
    pub fn of(constant: f64) -> Self {
        Lifted(N::constant(constant))
    }

    #[inline]
    pub fn value(self) -> f64 {
        self.0.value()
    }

    #[inline]
    pub fn powi(self, exponent: i32) -> Self {
        Lifted(N::evaluate(slopes::powi(exponent), [self.0]))
    }
}

macro_rules! functions {
    ($($arguments:tt: $($name:ident)*;)*) => { $($(functions!($name $arguments);)*)* };
    ($name:ident($($other:ident),*)) => {
        impl<N: Number> Lifted<N> {
            #[inline]
            pub fn $name(self $(, $other: Self)*) -> Self {
                Lifted(N::evaluate(slopes::$name, [self.0 $(, $other.0)*]))
            }
        }
    };
}

functions! {
    (): abs recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh
        tanh asinh acosh atanh fract floor ceil round trunc signum;
    (other): powf log hypot atan2 max min copysign;
    (second, third): mul_add clamp;
}

macro_rules! operators {
    ($($trait:ident $method:ident $assign:ident $assign_method:ident |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl<N: Number> $trait for Lifted<N> {
            type Output = Self;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method(self, Lifted($b): Self) -> Self {
                let $a = self.0;
                Lifted($result)
            }
        }

        impl<N: Number> $assign for Lifted<N> {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign |a, b| a + b;
    Sub sub SubAssign sub_assign |a, b| a - b;
    Mul mul MulAssign mul_assign |a, b| a * b;
    Div div DivAssign div_assign |a, b| N::evaluate(arithmetic::Div, [a, b]);
    Rem rem RemAssign rem_assign |a, b| N::evaluate(arithmetic::Rem, [a, b]);
}

impl<N: Number> Neg for Lifted<N> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Lifted(-self.0)
    }
}

impl<N: Number> PartialEq for Lifted<N> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.value() == other.value()
    }
}

impl<N: Number> PartialOrd for Lifted<N> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value().partial_cmp(&other.value())
    }
}

impl<N: Number> Zero for Lifted<N> {
    #[inline]
    fn zero() -> Self {
        Lifted::of(0.0)
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.value() == 0.0
    }
}

impl<N: Number> One for Lifted<N> {
    #[inline]
    fn one() -> Self {
        Lifted::of(1.0)
    }
}

impl<N: Number> Num for Lifted<N> {
    type FromStrRadixErr = <f64 as Num>::FromStrRadixErr;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f64::from_str_radix(text, radix).map(Lifted::of)
    }
}

impl<N: Number> fmt::Debug for Lifted<N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(formatter)
    }
}
