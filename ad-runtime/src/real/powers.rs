//! Powers. The slope of a negative one can leave the range of a float long before its value does.
#![allow(non_camel_case_types)]

use super::slopes::{c, ln, of, over, powf, share};
use crate::number::{Number, Rule};

#[derive(Clone, Copy)]
pub struct recip;

impl Rule<1> for recip {
    #[inline(always)]
    fn is_guarded(self) -> bool {
        true
    }

    #[inline(always)]
    fn value(self, [x]: [f64; 1]) -> f64 {
        x.recip()
    }

    #[inline(always)]
    fn slopes<T: Number>(self, _: [T; 1], y: T) -> [T; 1] {
        [-y * y]
    }

    #[inline(always)]
    fn record<T: Number>(self, _: [T; 1], y: T) -> [T; 1] {
        [y]
    }

    #[inline(always)]
    fn recorded_slope<T: Number>(self, [y]: [T; 1], _: usize) -> T {
        -y * y
    }

    #[inline(always)]
    fn factors<T: Number>(self, [y]: [T; 1], slope: T, _: usize) -> Option<[T; 2]> {
        if slope.value().is_normal() { None } else { Some([y, -y]) }
    }
}

#[derive(Clone, Copy)]
pub struct powi(pub i32);

impl Rule<1> for powi {
    #[inline(always)]
    fn value(self, [x]: [f64; 1]) -> f64 {
        x.powi(self.0)
    }

    #[inline(always)]
    fn slopes<T: Number>(self, [x]: [T; 1], _: T) -> [T; 1] {
        match self.0 {
            0 => [c(0.0)],
            i32::MIN => [over(of(self, x), x).scaled(i32::MIN.into())],
            n => [of(powi(n - 1), x).scaled(n.into())],
        }
    }

    #[inline(always)]
    fn is_guarded(self) -> bool {
        self.0 != 1
    }

    /// A negative power keeps its base.
    #[inline(always)]
    fn record<T: Number>(self, x: [T; 1], y: T) -> [T; 1] {
        if self.0 < 0 { x } else { self.slopes(x, y) }
    }

    #[inline(always)]
    fn recorded_slope<T: Number>(self, [kept]: [T; 1], _: usize) -> T {
        if self.0 < 0 { self.slopes([kept], kept)[0] } else { kept }
    }

    #[inline(always)]
    fn factors<T: Number>(self, [x]: [T; 1], slope: T, _: usize) -> Option<[T; 2]> {
        if self.0 >= 0 || slope.value().is_normal() { None } else { Some(self.factors_at(x)) }
    }
}

impl powi {
    #[cold]
    #[inline]
    fn factors_at<T: Number>(self, x: T) -> [T; 2] {
        [share(self.0.into(), x), of(self, x)]
    }
}

/// `powi` of a literal that is not negative, which a record need not hold.
#[derive(Clone, Copy)]
pub struct Raised<const EXPONENT: i32>;

impl<const EXPONENT: i32> Rule<1> for Raised<EXPONENT> {
    #[inline(always)]
    fn is_guarded(self) -> bool {
        powi(EXPONENT).is_guarded()
    }

    #[inline(always)]
    fn value(self, base: [f64; 1]) -> f64 {
        powi(EXPONENT).value(base)
    }

    #[inline(always)]
    fn slopes<T: Number>(self, base: [T; 1], power: T) -> [T; 1] {
        powi(EXPONENT).slopes(base, power)
    }
}

/// `powf`. A negative power keeps its operands, since its slope by the base may be out of range.
#[derive(Clone, Copy)]
pub struct Power {
    pub is_negative: bool,
}

impl Rule<2> for Power {
    #[inline(always)]
    fn is_guarded(self) -> bool {
        true
    }

    #[inline(always)]
    fn value(self, inputs: [f64; 2]) -> f64 {
        powf.value(inputs)
    }

    #[inline(always)]
    fn slopes<T: Number>(self, inputs: [T; 2], y: T) -> [T; 2] {
        powf.slopes(inputs, y)
    }

    #[inline(always)]
    fn record<T: Number>(self, inputs: [T; 2], y: T) -> [T; 2] {
        if self.is_negative { inputs } else { powf.slopes(inputs, y) }
    }

    #[inline(always)]
    fn recorded_slope<T: Number>(self, [x, n]: [T; 2], input: usize) -> T {
        match (self.is_negative, input) {
            (false, _) => [x, n][input],
            (true, 0) => n.guarded_mul(T::evaluate(self, [x, n - c(1.0)])),
            (true, _) => T::evaluate(self, [x, n]).guarded_mul(of(ln, x)),
        }
    }

    #[inline(always)]
    fn factors<T: Number>(self, record: [T; 2], slope: T, input: usize) -> Option<[T; 2]> {
        let is_lost = self.is_negative && input == 0 && !slope.value().is_normal();
        if is_lost { self.factors_at(record) } else { None }
    }
}

impl Power {
    #[cold]
    #[inline]
    fn factors_at<T: Number>(self, [x, n]: [T; 2]) -> Option<[T; 2]> {
        let y = T::evaluate(self, [x, n]);
        y.value().is_normal().then(|| [over(n, x), y])
    }
}
