//! The rules of the operators on numbers.

use crate::dispatch::{Apply, ApplyInPlace, Operator};
use crate::flag::{No, Yes};
use crate::number::{Number, Rule};
use std::ops;

macro_rules! operators {
    ($($name:ident: $curved:ident $shared:ident, $guarded:literal, |$input:pat_param, $vary:pat_param| $straight:expr, |$a:pat_param, $b:pat_param,
        $y:pat_param| $value:expr => $slopes:expr $(, { $($more:tt)* })?;)*) => {$(
        #[derive(Clone, Copy, Default)]
        pub struct $name;

        impl Operator for $name {
            type Curved = $curved;
            type Shared = $shared;
        }

        #[allow(unused_variables)]
        impl Rule<2> for $name {
            #[inline(always)]
            fn is_guarded(self) -> bool {
                $guarded
            }

            #[inline(always)]
            fn is_straight(self, $input: usize, $vary: [bool; 2]) -> bool {
                $straight
            }

            #[inline(always)]
            fn value(self, [$a, $b]: [f64; 2]) -> f64 {
                $value
            }

            #[inline(always)]
            fn slopes<T: Number>(self, [$a, $b]: [T; 2], $y: T) -> [T; 2] {
                $slopes
            }

            $($($more)*)?
        }
    )*};
}

#[inline(always)]
fn c<T: Number>(value: f64) -> T {
    T::constant(value)
}

operators! {
    Add: No No, false, |_, _| true, |a, b, _| a + b => [c(1.0), c(1.0)];
    Sub: No No, false, |_, _| true, |a, b, _| a - b => [c(1.0), c(-1.0)];
    Neg: No No, false, |_, _| true, |a, _, _| -a => [c(-1.0), c(0.0)];
    Mul: Yes No, true, |input, vary| !vary[1 - input], |a, b, _| a * b => [b, a];
    Div: Yes Yes, true, |_, vary| !vary[1],
        |a, b, y| a / b => { let [inverse, opposite] = Div.record([a, b], y);
        [inverse, opposite * inverse] },
    {
        /// The slope by the divisor is the product of these.
        #[inline(always)]
        fn record<T: Number>(self, [_, divisor]: [T; 2], quotient: T) -> [T; 2] {
            [T::evaluate(super::slopes::recip, [divisor]), -quotient]
        }

        #[inline(always)]
        fn shares_record(self) -> bool {
            true
        }

        #[inline(always)]
        fn recorded_slope<T: Number>(self, [inverse, opposite]: [T; 2], input: usize) -> T {
            if input == 0 { inverse } else { opposite * inverse }
        }

        #[inline(always)]
        fn factors<T: Number>(self, record: [T; 2], slope: T, input: usize) -> Option<[T; 2]> {
            if input == 1 && !slope.value().is_normal() { Some(record) } else { None }
        }
    };
    Rem: Yes No, true, |_, _| true,
        |a, b, y| a % b => [c(1.0), c(((y.value() - a.value()) / b.value()).round())];
    // No float has these. They name a user's own impls.
    BitAnd: No No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    BitOr: No No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    BitXor: No No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    Shl: No No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    Shr: No No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    Not: No No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
}

macro_rules! binary {
    ($($name:ident $method:ident $assign:ident $assign_method:ident),*) => {$(
        impl<A: ops::$name<B>, B> Apply<A, B> for $name {
            type Output = A::Output;

            #[inline(always)]
            fn apply(left: A, right: B) -> A::Output {
                left.$method(right)
            }
        }

        impl<A: ops::$assign<B>, B> ApplyInPlace<A, B> for $name {
            #[inline(always)]
            fn apply_in_place(left: &mut A, right: B) {
                left.$assign_method(right);
            }
        }
    )*};
}

binary!(Add add AddAssign add_assign, Sub sub SubAssign sub_assign, Mul mul MulAssign mul_assign);
binary!(Div div DivAssign div_assign, Rem rem RemAssign rem_assign);
binary!(BitAnd bitand BitAndAssign bitand_assign, BitOr bitor BitOrAssign bitor_assign);
binary!(BitXor bitxor BitXorAssign bitxor_assign, Shl shl ShlAssign shl_assign,
    Shr shr ShrAssign shr_assign);

macro_rules! unary {
    ($($name:ident $method:ident),*) => {$(
        impl<A: ops::$name> Apply<A, ()> for $name {
            type Output = A::Output;

            #[inline(always)]
            fn apply(operand: A, (): ()) -> A::Output {
                operand.$method()
            }
        }
    )*};
}

unary!(Neg neg, Not not);

/// A product with the constant of these bits, on either side. That is finite and not zero, so the rule
/// needs no record.
#[derive(Clone, Copy, Default)]
pub struct Times<const BITS: u64>;

impl<const BITS: u64> Operator for Times<BITS> {
    type Curved = No;
    type Shared = No;
}

impl<const BITS: u64> Rule<2> for Times<BITS> {
    #[inline(always)]
    fn is_guarded(self) -> bool {
        false
    }

    #[inline(always)]
    fn is_straight(self, _: usize, _: [bool; 2]) -> bool {
        true
    }

    #[inline(always)]
    fn value(self, [operand, _]: [f64; 2]) -> f64 {
        operand * f64::from_bits(BITS)
    }

    #[inline(always)]
    fn slopes<T: Number>(self, _: [T; 2], _: T) -> [T; 2] {
        [c(f64::from_bits(BITS)); 2]
    }
}

/// A product of the left operand with itself, whose record is one float.
#[derive(Clone, Copy, Default)]
pub struct Square;

impl Operator for Square {
    type Curved = Yes;
    type Shared = No;
}

impl<const N: usize> Rule<N> for Square {
    #[inline(always)]
    fn is_guarded(self) -> bool {
        true
    }

    #[inline(always)]
    fn value(self, inputs: [f64; N]) -> f64 {
        inputs[0] * inputs[0]
    }

    #[inline(always)]
    fn slopes<T: Number>(self, inputs: [T; N], _: T) -> [T; N] {
        let mut slopes = [c(0.0); N];
        slopes[0] = inputs[0] + inputs[0];
        slopes
    }
}
