//! The operators `+`, `*=` and their kin.

use super::probe::{Probe, default};
use crate::flag::{Flag, No, Yes};
use crate::mode::Mode;
use crate::number::{Number, Rule};
use crate::pullback::{Call, Deferred, Outcome, Pullback};
use crate::shadow::{Cx, Shadow, Source};
use crate::typed::{Back, ChainedFor, Given, Overload, OverloadInPlace, PullFor, by_rule, chain};
use num_traits::AsPrimitive;

/// A primitive number, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "arithmetic on `{Self}` has no derivative",
    note = "if `{Self}` is a type parameter that stands for a float, bound it by `ad_runtime::Real`"
)]
pub trait Operand {
    type Float: Flag;

    /// Zero for an integer.
    fn number(&self) -> f64;
}

macro_rules! operands {
    ($float:ident, |$value:pat_param| $number:expr; $($type:ty)*) => {$(
        impl Operand for $type {
            type Float = $float;

            #[inline(always)]
            fn number(&self) -> f64 {
                let $value = self;
                $number
            }
        }
    )*};
}
operands!(Yes, |value| (*value).as_(); f32 f64);
operands!(No, |_| 0.0; () char bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<T: Operand> Operand for &T {
    type Float = T::Float;

    #[inline(always)]
    fn number(&self) -> f64 {
        T::number(self)
    }
}

/// The rule of an operator. A unary one has `()` on its right.
pub trait Operator: Rule<2> + Default {
    /// Whether the slopes depend on the operands.
    type Curved: Flag;
    /// `Rule::shares_record`.
    type Shared: Flag;
}

/// Runs the operator itself.
pub trait Apply<A, B>: Operator {
    type Output;

    fn apply(left: A, right: B) -> Self::Output;
}

pub trait ApplyInPlace<A, B>: Operator {
    fn apply_in_place(left: &mut A, right: B);
}

/// The derivative of `self Op other`.
#[diagnostic::on_unimplemented(
    message = "an operator on `{Self}` and `{B}` has no derivative",
    note = "put `#[differentiate]` on its impl"
)]
pub trait Binary<Op, B> {
    type Value;
    type Pullback<'t, M: Mode>: Pullback<'t, M, 2>;

    fn binary<'t, M: Mode>(
        self,
        other: B,
        call: Call<'t, M, 2>,
    ) -> Outcome<'t, M, Self::Value, Self::Pullback<'t, M>>;

    /// The same on typed shadows, for generic code that has both operands by value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn by_value<'t, M: Mode, C: Given<'t, M>>(
        self,
        other: B,
        call: C,
    ) -> (Self::Value, C::Result, Back<impl PullFor<'t, M, C> + use<'t, Self, Op, B, M, C>>)
    where
        Self: Sized,
    {
        by_rule(
            call,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |call| self.binary(other, call),
        )
    }
}

/// The derivative of `self Op= other`. The shadow that it returns is that of the new `self`.
pub trait Compound<Op, B> {
    type Pullback<'t, M: Mode>: Pullback<'t, M, 2>;

    fn compound<'t, M: Mode>(
        &mut self,
        other: B,
        call: Call<'t, M, 2>,
    ) -> Outcome<'t, M, (), Self::Pullback<'t, M>>;
}

impl<A: Operand, B: Operand, Op: Apply<A, B>> Binary<Op, B> for A {
    type Value = Op::Output;
    type Pullback<'t, M: Mode> = Back<ChainedFor<'t, M, Call<'t, M, 2>, Op, 2, Op>>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn binary<'t, M: Mode>(
        self,
        other: B,
        call: Call<'t, M, 2>,
    ) -> Outcome<'t, M, Op::Output, Self::Pullback<'t, M>> {
        Overload::<Op, B>::overload(self, other, call)
    }
}

impl<A: Operand, B: Operand, Op: ApplyInPlace<A, B>> Compound<Op, B> for A {
    type Pullback<'t, M: Mode> = Back<ChainedFor<'t, M, Call<'t, M, 2>, Op, 2, Op>>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compound<'t, M: Mode>(
        &mut self,
        other: B,
        call: Call<'t, M, 2>,
    ) -> Outcome<'t, M, (), Self::Pullback<'t, M>> {
        OverloadInPlace::<Op, B>::overload(self, other, call)
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The source of what an operator gives on two floats.
    #[inline]
    pub(crate) fn operate<Op: Operator>(
        self,
        operator: Op,
        (a, left): (f64, Source<'t, M>),
        (b, right): (f64, Source<'t, M>),
    ) -> Source<'t, M> {
        let output = ((), operator.value([a, b]));
        self.follow([left, right], |call| {
            chain::<M, _, _, _, 2, Op>(call, operator, [a, b], output)
        })
        .1
    }

    /// Makes a `Compound` out of the derivative of a method that takes `&mut self`.
    pub fn in_place<P: Pullback<'t, M, 2>>(
        self,
        shadows: [Shadow<'t, M>; 2],
        derivative: impl FnOnce(Call<'t, M, 2>) -> Outcome<'t, M, (), P>,
    ) -> Outcome<'t, M, (), Deferred<'t, M, 2>> {
        self.call(shadows).defer(|cx, [old, other]| {
            let home = cx.home(Shadow::CONSTANT);
            cx.assign(home, old);
            let receiver = Source::linked(home.place());
            cx.follow([receiver, other], derivative);
            ((), home.read())
        })
    }
}

impl<T: Operand> Probe<T> {
    /// Whether a cast to this type keeps a derivative.
    #[inline]
    pub fn keeps_slope(&self) -> T::Float {
        default()
    }

    /// Whether `+=` on this type may write to what it borrows.
    pub fn may_be_view(&self) -> No {
        No
    }
}

impl<T: ?Sized> Probe<T, 1> {
    #[inline]
    pub fn keeps_slope(&self) -> Yes {
        Yes
    }

    pub fn may_be_view(&self) -> Yes {
        Yes
    }
}

/// The shadow and the pullback of a cast.
#[inline]
pub fn keep_if<'t, M: Mode, F: Flag>(
    _: F,
    shadow: Shadow<'t, M>,
) -> (Shadow<'t, M>, impl Pullback<'t, M, 1> + use<'t, M, F>) {
    keep_when(F::IS_SET, shadow)
}

/// The shadow and the pullback of a value that is a constant unless it `is_kept`.
#[inline]
pub fn keep_when<'t, M: Mode>(
    is_kept: bool,
    shadow: Shadow<'t, M>,
) -> (Shadow<'t, M>, impl Pullback<'t, M, 1> + use<'t, M>) {
    (if is_kept { shadow } else { Shadow::CONSTANT }, Kept(is_kept))
}

/// One of two shadows, and its pullback.
#[inline]
pub fn either<'t, M: Mode, F: Flag>(
    _: F,
    shadows: [Shadow<'t, M>; 2],
) -> (Shadow<'t, M>, impl Pullback<'t, M, 2> + use<'t, M, F>) {
    (shadows[usize::from(!F::IS_SET)], Kept(F::IS_SET))
}

#[derive(Clone, Copy)]
struct Kept(bool);

impl<'t, M: Mode> Pullback<'t, M, 2> for Kept {
    #[inline]
    fn pull(self, _: Cx<'_, M>, bar: M::Bar) -> [M::Bar; 2] {
        if self.0 { [bar, M::Bar::ZERO] } else { [M::Bar::ZERO, bar] }
    }
}

impl<'t, M: Mode> Pullback<'t, M, 1> for Kept {
    #[inline]
    fn pull(self, _: Cx<'_, M>, bar: M::Bar) -> [M::Bar; 1] {
        [if self.0 { bar } else { M::Bar::ZERO }]
    }
}
