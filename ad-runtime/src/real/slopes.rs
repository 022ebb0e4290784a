//! The rules of the float methods of std. Each has its method's name.
#![allow(non_camel_case_types)]

pub use super::powers::{Power, powi, recip};

use super::arithmetic::Div;
use crate::array::array;
use crate::number::{Kink, Number, Rule};
use std::f64::consts::{LN_2, LN_10};

/// What the product of a seed and a slope has to mind.
enum Care {
    /// Each slope is a constant other than zero.
    Linear,
    Guarded,
    Selects,
}
use Care::{Guarded, Linear, Selects};
use Kink::{Origin, Tie};

/// `name(inputs) -> output, guard, kink: slopes;` for methods of `$count` inputs.
macro_rules! slopes {
    ($count:literal; $($name:ident($x:ident $(, $other:ident)*) -> $y:tt,
        $guard:ident $(, [$kink:expr])?: $slopes:expr;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $name;

        impl Rule<$count> for $name {
            $(const KINK: Option<Kink> = Some($kink);)?

            #[inline(always)]
            fn is_guarded(self) -> bool {
                !matches!($guard, Linear)
            }

            #[inline(always)]
            fn selects(self) -> bool {
                matches!($guard, Selects)
            }

            #[inline(always)]
            fn value(self, [$x $(, $other)*]: [f64; $count]) -> f64 {
                $x.$name($($other),*)
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn slopes<T: Number>(self, [$x $(, $other)*]: [T; $count], $y: T) -> [T; $count] {
                $slopes
            }
        }
    )*};
}

slopes! { 1;
    abs(x) -> _, Guarded, [Origin(1)]: [c(if x.value() == 0.0 { 0.0 } else { x.value().signum() })];
    sqrt(x) -> y, Guarded: [share(0.5, from_above(y))];
    cbrt(x) -> y, Guarded: [share(1.0 / 3.0, y * y)];
    exp(x) -> y, Guarded: [y];
    exp2(x) -> y, Guarded: [y.scaled(LN_2)];
    exp_m1(x) -> y, Guarded: [if y.value() > -0.5 { y + c(1.0) } else { of(exp, x) }];
    ln(x) -> _, Guarded: [share(1.0, from_above(x))];
    ln_1p(x) -> _, Guarded: [share(1.0, x + c(1.0))];
    log2(x) -> _, Guarded: [share(1.0 / LN_2, from_above(x))];
    log10(x) -> _, Guarded: [share(1.0 / LN_10, from_above(x))];
    sin(x) -> _, Guarded: [of(cos, x)];
    cos(x) -> _, Guarded: [-of(sin, x)];
    tan(x) -> y, Guarded: [y * y + c(1.0)];
    asin(x) -> _, Guarded: [share(1.0, of(sqrt, one_minus_square(x)))];
    acos(x) -> _, Guarded: [share(-1.0, of(sqrt, one_minus_square(x)))];
    sinh(x) -> _, Guarded: [of(cosh, x)];
    cosh(x) -> _, Guarded: [of(sinh, x)];
    tanh(x) -> y, Guarded: [if is_clear_of_one(y.value()) { one_minus_square(y) } else { sech_squared(x) }];
    asinh(x) -> _, Guarded: [share(1.0, T::evaluate(hypot, [x, c(1.0)]))];
    acosh(x) -> _, Guarded: [share(1.0, of(sqrt, x - c(1.0)) * of(sqrt, x + c(1.0)))];
    atanh(x) -> _, Guarded: [share(1.0, one_minus_square(x))];
    to_degrees(x) -> _, Linear: [c(1.0_f64.to_degrees())];
    to_radians(x) -> _, Linear: [c(1.0_f64.to_radians())];
    fract(x) -> _, Linear: [c(1.0)];
    next_up(x) -> _, Linear: [c(1.0)];
    next_down(x) -> _, Linear: [c(1.0)];
    floor(x) -> _, Guarded: [c(0.0)];
    ceil(x) -> _, Guarded: [c(0.0)];
    round(x) -> _, Guarded: [c(0.0)];
    round_ties_even(x) -> _, Guarded: [c(0.0)];
    trunc(x) -> _, Guarded: [c(0.0)];
    signum(x) -> _, Guarded: [c(0.0)];
}

slopes! { 2;
    powf(x, n) -> y, Guarded: [n.guarded_mul(T::evaluate(powf, [x, n - c(1.0)])),
        y.guarded_mul(of(ln, x))];
    log(x, base) -> y, Guarded: { let scale = of(ln, base);
        [over(share(1.0, scale), from_above(x)), over(over(-y, scale), from_above(base))] };
    hypot(a, b) -> y, Guarded, [Origin(2)]:
        if y.value() == 0.0 { [c(0.0); 2] } else { [from_above(over(a, y)), from_above(over(b, y))] };
    atan2(a, b) -> _, Guarded: { let r = T::evaluate(hypot, [a, b]);
        [over(over(b, r), r), over(over(-a, r), r)] };
    max(a, b) -> _, Selects, [Tie]: either(a.value(), b.value(), a.value() < b.value() || a.value().is_nan());
    min(a, b) -> _, Selects, [Tie]: either(a.value(), b.value(), a.value() > b.value() || a.value().is_nan());
    copysign(a, sign) -> _, Guarded, [Origin(1)]:
        [abs.slopes([a], a)[0] * c(1.0_f64.copysign(sign.value())), c(0.0)];
    midpoint(a, b) -> _, Linear: [c(0.5); 2];
    div_euclid(a, b) -> _, Guarded: [c(0.0); 2];
    rem_euclid(a, b) -> y, Guarded: [c(1.0), c(((y.value() - a.value()) / b.value()).round())];
}

slopes! { 3;
    mul_add(a, b, sum) -> _, Guarded: [b, a, c(1.0)];
}

/// It keeps its operand, since its slope is out of range where the square of that is.
#[derive(Clone, Copy)]
pub struct atan;

impl Rule<1> for atan {
    #[inline(always)]
    fn is_guarded(self) -> bool {
        true
    }

    #[inline(always)]
    fn value(self, [x]: [f64; 1]) -> f64 {
        x.atan()
    }

    #[inline(always)]
    fn slopes<T: Number>(self, [x]: [T; 1], _: T) -> [T; 1] {
        [share(1.0, x * x + c(1.0))]
    }

    #[inline(always)]
    fn record<T: Number>(self, x: [T; 1], _: T) -> [T; 1] {
        x
    }

    #[inline(always)]
    fn recorded_slope<T: Number>(self, [x]: [T; 1], _: usize) -> T {
        self.slopes([x], x)[0]
    }

    #[inline(always)]
    fn factors<T: Number>(self, [x]: [T; 1], slope: T, _: usize) -> Option<[T; 2]> {
        if slope.value().is_normal() { None } else { Some([of(recip, x); 2]) }
    }
}

/// `RealField`'s, which accepts bounds that cross. Elsewhere it is std's.
#[derive(Clone, Copy)]
pub struct clamp;

impl clamp {
    #[inline(always)]
    pub fn chosen<T: PartialOrd>([x, low, high]: &[T; 3]) -> usize {
        if x < low { 1 } else { 2 * usize::from(x > high) }
    }
}

impl Rule<3> for clamp {
    #[inline(always)]
    fn is_guarded(self) -> bool {
        true
    }

    #[inline(always)]
    fn selects(self) -> bool {
        true
    }

    #[inline(always)]
    fn value(self, inputs: [f64; 3]) -> f64 {
        inputs[clamp::chosen(&inputs)]
    }

    #[inline(always)]
    fn slopes<T: Number>(self, [x, low, high]: [T; 3], _: T) -> [T; 3] {
        let chosen = clamp::chosen(&[x.value(), low.value(), high.value()]);
        array!(T::ZERO; |i| c(f64::from(i == chosen)))
    }
}

#[inline(always)]
pub(crate) fn c<T: Number>(value: f64) -> T {
    T::constant(value)
}

#[inline(always)]
pub(crate) fn of<T: Number>(rule: impl Rule<1>, x: T) -> T {
    T::evaluate(rule, [x])
}

#[inline(always)]
pub(super) fn over<T: Number>(numerator: T, denominator: T) -> T {
    T::evaluate(Div, [numerator, denominator])
}

/// The same for a constant numerator.
#[inline(always)]
pub(super) fn share<T: Number>(numerator: f64, denominator: T) -> T {
    T::extend_by(Div, [c(numerator), denominator], [false, true], numerator / denominator.value())
}

/// Makes -0 positive. A root or a logarithm exists only above zero, so its slope there is +∞.
#[inline(always)]
fn from_above<T: Number>(x: T) -> T {
    x + c(0.0)
}

/// Factored, so that it is accurate near ±1.
#[inline(always)]
fn one_minus_square<T: Number>(x: T) -> T {
    (c::<T>(1.0) - x) * (c::<T>(1.0) + x)
}

/// Whether `1 - |y|` keeps enough digits. A value that came from an `f32` has fewer to lose.
#[inline(always)]
fn is_clear_of_one(y: f64) -> bool {
    y.abs() < if f64::from(y as f32) == y { 0.95 } else { 0.999 }
}

/// Accurate in the tails, where `1 - tanh²` cancels.
#[inline]
fn sech_squared<T: Number>(x: T) -> T {
    let decay = of(exp, of(abs, x).scaled(-2.0));
    over(decay.scaled(4.0), (decay + c(1.0)) * (decay + c(1.0)))
}

/// The slopes of a function that returns `a`, or `b` if it `is_second`. A tie is split evenly.
#[inline(always)]
pub(crate) fn either<T: Number>(a: f64, b: f64, is_second: bool) -> [T; 2] {
    let second = if a == b { 0.5 } else { f64::from(is_second) };
    [c(1.0 - second), c(second)]
}
