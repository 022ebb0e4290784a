//! The rules of the operators on numbers.

use crate::dispatch::{Apply, ApplyInPlace, Operator};
use crate::flag::{No, Yes};
use crate::number::{Number, Rule};
use std::ops;

macro_rules! operators {
    ($($name:ident: $curved:ident, $guarded:literal, |$input:pat_param, $vary:pat_param| $straight:expr, |$a:pat_param, $b:pat_param,
        $y:pat_param| $value:expr => $slopes:expr;)*) => {$(
        #[derive(Clone, Copy, Default)]
        pub struct $name;

        impl Operator for $name {
            type Curved = $curved;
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
        }
    )*};
}

#[inline(always)]
fn c<T: Number>(value: f64) -> T {
    T::constant(value)
}

operators! {
    Add: No, false, |_, _| true, |a, b, _| a + b => [c(1.0), c(1.0)];
    Sub: No, false, |_, _| true, |a, b, _| a - b => [c(1.0), c(-1.0)];
    Neg: No, false, |_, _| true, |a, _, _| -a => [c(-1.0), c(0.0)];
    Mul: Yes, false, |input, vary| !vary[1 - input], |a, b, _| a * b => [b, a];
    Div: Yes, true, |_, vary| !vary[1],
        |a, b, y| a / b => { let inverse = T::evaluate(super::slopes::recip, [b]);
        [inverse, -y * inverse] };
    Rem: Yes, true, |_, _| true,
        |a, b, y| a % b => [c(1.0), c(((y.value() - a.value()) / b.value()).round())];
    // No float has these. They name a user's own impls.
    BitAnd: No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    BitOr: No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    BitXor: No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    Shl: No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    Shr: No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
    Not: No, false, |_, _| true, |_, _, _| 0.0 => [T::ZERO; 2];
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
