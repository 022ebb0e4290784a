//! The operators that take typed shadows: those of floats, and annotated impls.

use super::floats::{FloatOutcome, chain};
use super::{Back, Given, PullFor};
use crate::array::array;
use crate::dispatch::{Apply, ApplyInPlace, Operand};
use crate::flag::{Flag, No, Yes};
use crate::mode::Mode;
use crate::number::Rule;
use crate::real::arithmetic::{Square, Times};

/// The derivative of `self Op other`. A unary operator has `()` on its right.
pub trait Overload<Op, B> {
    type Value;
    /// Whether it may call the function that uses it.
    type Recurs: Flag;

    fn overload<'t, M: Mode, C: Given<'t, M>>(
        self,
        other: B,
        call: C,
    ) -> (Self::Value, C::Result, Back<impl PullFor<'t, M, C> + use<'t, Self, Op, B, M, C>>);
}

/// The derivative of `self Op= other`. The shadow that it returns is that of the new `self`.
pub trait OverloadInPlace<Op, B> {
    type Recurs: Flag;

    fn overload<'t, M: Mode, C: Given<'t, M>>(
        &mut self,
        other: B,
        call: C,
    ) -> ((), C::Result, Back<impl PullFor<'t, M, C> + use<'t, Self, Op, B, M, C>>);
}

impl<A: Operand, B: Operand, Op: Apply<A, B>> Overload<Op, B> for A {
    type Value = Op::Output;
    type Recurs = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn overload<'t, M: Mode, C: Given<'t, M>>(
        self,
        other: B,
        call: C,
    ) -> FloatOutcome<'t, M, C, Op::Output, Op, 2, Op> {
        let (operator, values) = (Op::default(), [self.number(), other.number()]);
        chain(call, operator, values, (Op::apply(self, other), operator.value(values)))
    }
}

impl<A: Operand, B: Operand, Op: ApplyInPlace<A, B>> OverloadInPlace<Op, B> for A {
    type Recurs = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn overload<'t, M: Mode, C: Given<'t, M>>(
        &mut self,
        other: B,
        call: C,
    ) -> FloatOutcome<'t, M, C, (), Op, 2, Op> {
        let (operator, values) = (Op::default(), [self.number(), other.number()]);
        chain(call, operator, values, (Op::apply_in_place(self, other), operator.value(values)))
    }
}

/// The left operand of an operator on floats, whose spelling allows the cheaper rule `R`.
pub struct Shortcut<R, A>(R, A);

/// The flag for whether an operator is one of floats.
pub trait OfFloats {
    type Left<R, A>;

    fn left<R, A>(self, rule: R, left: A) -> Self::Left<R, A>;
}

impl OfFloats for Yes {
    type Left<R, A> = Shortcut<R, A>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn left<R, A>(self, rule: R, left: A) -> Shortcut<R, A> {
        Shortcut(rule, left)
    }
}

impl OfFloats for No {
    type Left<R, A> = A;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn left<R, A>(self, _: R, left: A) -> A {
        left
    }
}

/// `[generics] Rule, inputs;`
macro_rules! shortcuts {
    ($([$($generics:tt)*] $rule:ty, $count:literal;)*) => {$(
        impl<A: Operand, B: Operand, Op: Apply<A, B>, $($generics)*> Overload<Op, B> for Shortcut<$rule, A> {
            type Value = Op::Output;
            type Recurs = No;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn overload<'t, M: Mode, C: Given<'t, M>>(self, other: B, call: C)
                -> FloatOutcome<'t, M, C, Op::Output, $rule, $count, $rule> {
                let (Shortcut(rule, left), right) = (self, other.number());
                let values = [left.number(), right];
                let (output, number) = (Op::apply(left, other), Rule::value(Op::default(), values));
                chain(call, rule, array!(0.0; |input| values[input]), (output, number))
            }
        }
    )*};
}

shortcuts! {
    [const BITS: u64] Times<BITS>, 2;
    [] Square, 1;
}
