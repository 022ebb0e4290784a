//! The operators that take typed shadows: those of floats, and annotated impls.

use super::floats::{FloatOutcome, chain};
use super::{Back, Given, PullFor};
use crate::dispatch::{Apply, ApplyInPlace, Operand};
use crate::flag::{Flag, No};
use crate::mode::Mode;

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
