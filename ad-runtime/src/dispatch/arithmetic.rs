//! The operators `+`, `*=` and their kin.

use super::calls::{ByValue, NoRule};
use super::probe::{Both, Probe, default, never};
use crate::flag::{Flag, No, Yes};
use crate::mode::{Jet, Mode};
use crate::number::{Number, Rule};
use crate::order::Order;
use crate::pullback::{Call, Deferred, Outcome, Pullback};
use crate::shadow::{Adjoint, Cx, Shadow, Source};
use num_traits::AsPrimitive;
use std::marker::PhantomData;

/// A primitive number, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "arithmetic on `{Self}` has no derivative",
    note = "if `{Self}` is a type parameter that stands for a float, bound it by `ad_runtime::Real`"
)]
pub trait Operand {
    type Float: Flag;
    /// Whether its shadow may be that of a `&mut`.
    type Indirect: Flag;

    /// Zero for an integer.
    fn number(&self) -> f64;
}

macro_rules! operands {
    ($float:ident, |$value:pat_param| $number:expr; $($type:ty)*) => {$(
        impl Operand for $type {
            type Float = $float;
            type Indirect = No;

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
    type Indirect = Yes;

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

/// What the backward sweep keeps of one operand, which is nothing unless it is `Active`.
#[derive(Clone, Copy)]
pub struct Edge<'t, M: Mode, Curved: Flag, Active: Flag, Indirect: Flag> {
    slope: <Active::And<Curved> as Flag>::Kept<M::Bar>,
    target: <Active::And<Indirect> as Flag>::Kept<Adjoint<'t, M>>,
}

pub type EdgeOf<'t, M, Op, T, Active> = Edge<
    't,
    M,
    <Op as Operator>::Curved,
    <Active as Flag>::And<<T as Operand>::Float>,
    <T as Operand>::Indirect,
>;

impl<'t, M: Mode, Curved: Flag, Active: Flag, Indirect: Flag>
    Edge<'t, M, Curved, Active, Indirect>
{
    #[inline(always)]
    fn new(slope: Jet<M>, target: Adjoint<'t, M>) -> Self {
        Edge {
            slope: Active::And::<Curved>::keep(M::keep(slope)),
            target: Active::And::<Indirect>::keep(target),
        }
    }

    #[inline(always)]
    fn recorded(self, fixed_slope: M::Bar) -> M::Bar {
        Active::And::<Curved>::recall(self.slope).unwrap_or(fixed_slope)
    }

    #[inline(always)]
    fn give(self, bar: M::Bar) -> M::Bar {
        Active::And::<Indirect>::recall(self.target).map_or(bar, |target| target.give(bar))
    }
}

#[derive(Clone, Copy)]
pub struct Edges<Op, L, R>(Op, L, R);

impl<'t, M: Mode, Op: Operator, LA: Flag, LI: Flag, RA: Flag, RI: Flag> Pullback<'t, M, 2>
    for Edges<Op, Edge<'t, M, Op::Curved, LA, LI>, Edge<'t, M, Op::Curved, RA, RI>>
{
    #[inline(always)]
    fn pull(self, _: Cx<'_, M>, bar: M::Bar) -> [M::Bar; 2] {
        let [left, right] = self.0.slopes([M::Bar::ZERO; 2], M::Bar::ZERO);
        let (record, vary) =
            ([self.1.recorded(left), self.2.recorded(right)], [LA::IS_SET, RA::IS_SET]);
        let mut bars = [M::Bar::ZERO; 2];
        if LA::IS_SET {
            bars[0] = self.1.give(self.0.pull(bar, record, 0, self.0.is_straight(0, vary)));
        }
        if RA::IS_SET {
            bars[1] = self.2.give(self.0.pull(bar, record, 1, self.0.is_straight(1, vary)));
        }
        bars
    }
}

/// The left edge is also kept where the right one needs its part of the record.
pub type EdgesOf<'t, M, Op, A, L, B, R> = Edges<
    Op,
    EdgeOf<'t, M, Op, A, <L as Flag>::Or<<<Op as Operator>::Shared as Flag>::And<R>>>,
    EdgeOf<'t, M, Op, B, R>,
>;

/// An operand's shadow, and whether it can be active.
pub type Input<'t, M, Active> = (Shadow<'t, M>, Active);

#[inline(always)]
fn open<'t, M: Mode, T: Operand>(value: &T, shadow: Shadow<'t, M>) -> (Jet<M>, Adjoint<'t, M>) {
    let source = if T::Indirect::IS_SET { shadow.source().resolved() } else { shadow.source() };
    (M::Order::join(value.number(), source.shadow.tail), Adjoint(source.scalar))
}

/// The shadow and the pullback of an operator on primitive numbers.
#[cfg_attr(not(debug_assertions), inline(always))]
#[expect(clippy::type_complexity, reason = "the pullback's type says what it keeps")]
pub fn arithmetic<'t, M: Mode, Op: Operator, A: Operand, L: Flag, B: Operand, R: Flag>(
    operator: Op,
    left: &A,
    (left_shadow, _): Input<'t, M, L>,
    right: &B,
    (right_shadow, _): Input<'t, M, R>,
) -> (Shadow<'t, M>, EdgesOf<'t, M, Op, A, L, B, R>) {
    let (left, right) = (open(left, left_shadow), open(right, right_shadow));
    let value = operator.value([left.0.value(), right.0.value()]);
    let output = Jet::<M>::extend_by(operator, [left.0, right.0], [L::IS_SET, R::IS_SET], value);
    let slopes = if M::REVERSE { operator.record([left.0, right.0], output) } else { [output; 2] };
    let shadow = if A::Float::IS_SET { Shadow::of(output) } else { Shadow::CONSTANT };
    (shadow, Edges(operator, Edge::new(slopes[0], left.1), Edge::new(slopes[1], right.1)))
}

/// The derivative of `self Op other`.
#[diagnostic::on_unimplemented(
    message = "an operator on `{Self}` and `{B}` has no derivative",
    note = "put `#[differentiate]` on its impl"
)]
pub trait Binary<Op, B> {
    type Value;
    type Pullback<'t, M: Mode, L: Flag, R: Flag>: Pullback<'t, M, 2>;

    fn binary<'t, M: Mode, L: Flag, R: Flag>(
        self,
        other: B,
        cx: Cx<'t, M>,
        inputs: (Input<'t, M, L>, Input<'t, M, R>),
    ) -> Outcome<'t, M, Self::Value, Self::Pullback<'t, M, L, R>>;
}

/// The derivative of `self Op= other`. The shadow that it returns is that of the new `self`.
pub trait Compound<Op, B> {
    type Pullback<'t, M: Mode, R: Flag>: Pullback<'t, M, 2>;

    fn compound<'t, M: Mode, R: Flag>(
        &mut self,
        other: B,
        cx: Cx<'t, M>,
        inputs: (Input<'t, M, Yes>, Input<'t, M, R>),
    ) -> Outcome<'t, M, (), Self::Pullback<'t, M, R>>;
}

impl<A: Operand, B: Operand, Op: Apply<A, B>> Binary<Op, B> for A {
    type Value = Op::Output;
    type Pullback<'t, M: Mode, L: Flag, R: Flag> = EdgesOf<'t, M, Op, A, L, B, R>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn binary<'t, M: Mode, L: Flag, R: Flag>(
        self,
        other: B,
        _: Cx<'t, M>,
        (left, right): (Input<'t, M, L>, Input<'t, M, R>),
    ) -> Outcome<'t, M, Op::Output, Self::Pullback<'t, M, L, R>> {
        let (shadow, pullback) = arithmetic(Op::default(), &self, left, &other, right);
        (Op::apply(self, other), shadow, pullback)
    }
}

impl<A: Operand, B: Operand, Op: ApplyInPlace<A, B>> Compound<Op, B> for A {
    type Pullback<'t, M: Mode, R: Flag> = EdgesOf<'t, M, Op, A, Yes, B, R>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compound<'t, M: Mode, R: Flag>(
        &mut self,
        other: B,
        _: Cx<'t, M>,
        (left, right): (Input<'t, M, Yes>, Input<'t, M, R>),
    ) -> Outcome<'t, M, (), Self::Pullback<'t, M, R>> {
        let (shadow, pullback) = arithmetic(Op::default(), &*self, left, &other, right);
        (Op::apply_in_place(self, other), shadow, pullback)
    }
}

impl<'t, M: Mode> Cx<'t, M> {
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

/// The types at one use of an operator.
pub type Site<Op, A, B> = (Op, Both<A, B>);

#[inline]
pub fn site<Op, A, B>(_: Op, _: &A, _: &B) -> Probe<Site<Op, A, B>> {
    default()
}

/// An operator that has a derivative for these types.
#[derive(Clone, Copy, Default)]
pub struct Derived<Op> {
    pub how: ByValue<No>,
    operator: PhantomData<Op>,
}

/// One that has none.
#[derive(Clone, Copy, Default)]
pub struct Underived {
    pub how: NoRule,
}

impl<Op: Default, A: Binary<Op, B>, B> Probe<Site<Op, A, B>> {
    #[inline]
    pub fn binary(&self) -> Derived<Op> {
        default()
    }
}

impl<Op: Default, A: Compound<Op, B>, B> Probe<Site<Op, A, B>> {
    #[inline]
    pub fn compound(&self) -> Derived<Op> {
        default()
    }
}

impl<Op, A, B> Probe<Site<Op, A, B>, 1> {
    #[inline]
    pub fn binary(&self) -> Underived {
        default()
    }

    #[inline]
    pub fn compound(&self) -> Underived {
        default()
    }
}

impl<Op> Derived<Op> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn binary<'t, M: Mode, A: Binary<Op, B>, L: Flag, B, R: Flag>(
        self,
        left: A,
        right: B,
        cx: Cx<'t, M>,
        inputs: (Input<'t, M, L>, Input<'t, M, R>),
    ) -> Outcome<'t, M, A::Value, A::Pullback<'t, M, L, R>> {
        left.binary(right, cx, inputs)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn compound<'t, M: Mode, A: Compound<Op, B>, B, R: Flag>(
        self,
        left: &mut A,
        right: B,
        cx: Cx<'t, M>,
        inputs: (Input<'t, M, Yes>, Input<'t, M, R>),
    ) -> Outcome<'t, M, (), A::Pullback<'t, M, R>> {
        left.compound(right, cx, inputs)
    }
}

impl Underived {
    pub fn binary<A, B, C, I>(self, _: A, _: B, _: C, _: I) -> ! {
        never()
    }

    pub fn compound<A, B, C, I>(self, _: A, _: B, _: C, _: I) -> ! {
        never()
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

#[derive(Clone, Copy)]
struct Kept(bool);

impl<'t, M: Mode> Pullback<'t, M, 1> for Kept {
    #[inline]
    fn pull(self, _: Cx<'_, M>, bar: M::Bar) -> [M::Bar; 1] {
        [if self.0 { bar } else { M::Bar::ZERO }]
    }
}

/// The pullback of a unary operator, which has `()` as its second operand.
#[derive(Clone, Copy)]
pub struct Unary<P>(pub P);

impl<'t, M: Mode, P: Pullback<'t, M, 1>> Pullback<'t, M, 2> for Unary<P> {
    #[inline]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; 2] {
        [self.0.pull(cx, bar)[0], M::Bar::ZERO]
    }
}
