//! Operators, and the chain rule for functions of floats.

use super::conversions::{Convert, Fit, Refit};
use super::places::{Close, Opened, Site};
use crate::dispatch::{Apply, ApplyInPlace, Operand, Operator};
use crate::flag::{Flag, No, Yes};
use crate::number::{Number, Rule, linearise};
use crate::typed::call::{Call, Leaf, Outcome, Pull, Pullback, Unruled};
use crate::typed::gate::{And, If, Or, copyable, leading, tabulated, when};
use crate::typed::mode::{Care, Cx, Mode, Split};
use crate::typed::shadow::{Adjoint, Shadow, Shadows, zero};
use crate::typed::shape::{Float, Inert, Nil, Shape};
use std::marker::PhantomData;

/// What the backward sweep needs of a rule's record.
pub trait Needs: 'static {
    /// Whether the slopes depend on the inputs. If not, it needs nothing.
    type Curved: Flag;
    /// Whether the last input's slope needs the whole record.
    type Shared: Flag;
}

/// The needs of any method of floats.
pub struct OwnSlopes;

impl Needs for OwnSlopes {
    type Curved = Yes;
    type Shared = No;
}

impl<Op: Operator> Needs for Op {
    type Curved = Op::Curved;
    type Shared = Op::Shared;
}

/// One operand of a function of floats, with its part of the record if that `IsKept`.
pub struct Edge<'t, M: Mode, L: Flag, K: Fit<Float>, IsKept: Flag> {
    site: Opened<'t, M, L, K, Convert<Float>, Float, No>,
    record: If<IsKept, M::Number>,
}

type Varies<L, K> = And<L, <K as Shape>::Active>;
type IsKept<D, Own, Last> = And<<D as Needs>::Curved, Or<Own, And<<D as Needs>::Shared, Last>>>;

/// The pullback of the rule `R` of `N` floats, whose result has the flag `L`.
pub struct Edges<R, const N: usize, L, E>(R, E, PhantomData<L>);

copyable! {
    [M: Mode, L: Flag, K: Fit<Float>, IsKept: Flag] Edge<'_, M, L, K, IsKept>,
    [R: Copy, const N: usize, L, E: Copy] Edges<R, N, L, E>,
}

/// The cotangents of the inputs of a rule that `vary`, from that of its output.
#[inline(always)]
fn cotangents<T: Number, const N: usize>(
    rule: impl Rule<N>,
    bar: T,
    record: [T; N],
    vary: [bool; N],
    care: Care,
) -> [T; N] {
    let each = std::convert::identity(
        #[inline(always)]
        |is_guarded: bool| {
            tabulated(
                #[inline(always)]
                |input| match (vary[input], is_guarded) {
                    (false, _) => T::ZERO,
                    (true, false) => {
                        unguarded(rule, bar, record, input, rule.is_straight(input, vary))
                    }
                    (true, true) => rule.pull(bar, record, input, rule.is_straight(input, vary)),
                },
            )
        },
    );
    if rule.kink().is_some() && T::LEVELS > 0 || rule.selects() {
        return each(true);
    }
    let terms: [T; N] = each(false);
    // The test of `bar` is the same for each turn of a sum, so it can move out of the loop.
    let is_safe = |bar| !rule.shares_record() && is_ordinary(bar);
    let has_nan = terms[0].has_nan() | terms[1 % N].has_nan() | terms[2 % N].has_nan();
    if care == Care::Guarded && rule.is_guarded() && has_nan && !is_safe(bar) {
        std::hint::cold_path();
        return each(true);
    }
    terms
}

#[inline(always)]
fn unguarded<T: Number, const N: usize>(
    rule: impl Rule<N>,
    bar: T,
    record: [T; N],
    input: usize,
    is_straight: bool,
) -> T {
    if rule.shares_record() && input == N - 1 {
        return bar * record[0] * record[input];
    }
    let slope = rule.recorded_slope(record, input);
    if let Some([first, second]) = rule.factors(record, slope, input) {
        std::hint::cold_path();
        return bar * first * second;
    }
    if is_straight { bar.scaled(slope.value()) } else { bar * slope }
}

/// Whether it is a finite float other than zero. Tests of the bits take a third of the instructions.
#[inline(always)]
fn is_ordinary<T: Number>(number: T) -> bool {
    let magnitude = |float: f64| (float.to_bits() << 1).wrapping_sub(1);
    T::LEVELS == 0 && magnitude(number.value()) < magnitude(f64::INFINITY)
}

/// The shadows of a call of a function of floats. Any beyond the function's inputs are constants.
pub trait Floats<'t, M: Mode>: Shadows {
    type Pullback<R: Rule<N>, const N: usize, L: Flag, D: Needs>: Pullback<'t, Shadow<'t, M, L, Float>, Self>;

    fn chain<R: Rule<N>, const N: usize, L: Flag, D: Needs>(
        self,
        cx: Cx<'t, M>,
        rule: R,
        inputs: [f64; N],
        output: f64,
    ) -> (Shadow<'t, M, L, Float>, Self::Pullback<R, N, L, D>);
}

macro_rules! arities {
    ($($last:ty: [$($L:ident $K:ident $Kept:ident $at:tt)*];)*) => {$(
        impl<'t, M: Mode, $($L: Flag, $K: Fit<Float>),*> Floats<'t, M> for ($(Shadow<'t, M, $L, $K>,)*) {
            type Pullback<R: Rule<N>, const N: usize, L: Flag, D: Needs> =
                Edges<R, N, L, ($(Edge<'t, M, $L, $K, IsKept<D, Varies<$L, $K>, $last>>,)*)>;

            #[inline(always)]
            fn chain<R: Rule<N>, const N: usize, L: Flag, D: Needs>(
                self,
                cx: Cx<'t, M>,
                rule: R,
                inputs: [f64; N],
                output: f64,
            ) -> (Shadow<'t, M, L, Float>, Self::Pullback<R, N, L, D>) {
                let opened = ($(cx.read(self.$at, Convert::<Float>::KEY),)*);
                let inputs = leading([$(
                    M::Number::join(inputs[if $at < N { $at } else { 0 }], opened.$at.0.or_constant())
                ),*]);
                let vary = leading([$(Varies::<$L, $K>::IS_SET),*]);
                let (output, record) = if const { L::IS_SET } {
                    linearise(rule, inputs, vary, output, M::Reverse::IS_SET)
                } else {
                    (Number::ZERO, inputs)
                };
                let edges = ($(Edge {
                    site: opened.$at.1,
                    record: when!(IsKept<D, Varies<$L, $K>, $last>, record[if $at < N { $at } else { 0 }]),
                },)*);
                (Shadow(when!(L, output.tangents())), Edges(rule, edges, PhantomData))
            }
        }

        impl<M: Mode, R: Rule<N>, const N: usize, L: Flag, $($L: Flag, $K: Fit<Float>, $Kept: Flag),*>
            Pull for Edges<R, N, L, ($(Edge<'_, M, $L, $K, $Kept>,)*)>
        {
            type Result = Adjoint<M, L, Float>;
            type Arguments = ($(Adjoint<M, $L, $K>,)*);
            type Ruled = Yes;

            #[inline(always)]
            fn pull(self, bar: Self::Result, mut arguments: Self::Arguments, care: Care) -> Self::Arguments {
                let (rule, vary) = (self.0, leading([$(Varies::<$L, $K>::IS_SET),*]));
                let record = if const { false $(|| $Kept::IS_SET)* } {
                    leading([$(if const { $Kept::IS_SET } { self.1.$at.record.open() } else { Number::ZERO }),*])
                } else {
                    rule.slopes(leading([M::Number::ZERO; 3]), Number::ZERO)
                };
                let terms = cotangents(rule, bar.or_zero(), record, vary, care);
                $(if const { $at < N && Varies::<$L, $K>::IS_SET } {
                    self.1.$at.site.unopen(&mut arguments.$at, Adjoint(when!($L, terms[$at % N])));
                })*
                arguments
            }
        }
    )*};
}

arities! {
    Varies<L0, K0>: [L0 K0 F0 0];
    Varies<L1, K1>: [L0 K0 F0 0 L1 K1 F1 1];
    Varies<L2, K2>: [L0 K0 F0 0 L1 K1 F1 1 L2 K2 F2 2];
}

/// The `Outcome` of the rule `R` of `N` floats.
pub type Chained<'t, M, L, Y, A, R, const N: usize, D = OwnSlopes> =
    Outcome<'t, M, L, Y, Float, A, <A as Floats<'t, M>>::Pullback<R, N, L, D>>;

impl<'t, M: Mode, L: Flag, A: Floats<'t, M>> Call<'t, M, L, A> {
    /// Adds derivatives to the `output` of a plain call.
    #[inline(always)]
    pub(in crate::typed) fn chain<R: Rule<N>, const N: usize, Y: Operand, D: Needs>(
        self,
        rule: R,
        inputs: [f64; N],
        output: Y,
    ) -> Chained<'t, M, L, Y, A, R, N, D> {
        let (shadow, pullback) =
            self.shadows.chain::<R, N, L, D>(self.cx, rule, inputs, output.number());
        (output, shadow, self.shadows, pullback)
    }

    /// An operator whose operands are floats by their spelling.
    #[inline(always)]
    pub fn floats<Op: Operator, Y: Operand>(
        self,
        operator: Op,
        left: &impl Operand,
        right: &impl Operand,
        output: Y,
    ) -> Chained<'t, M, L, Y, A, Op, 2, Op> {
        self.chain::<Op, 2, Y, Op>(operator, [left.number(), right.number()], output)
    }
}

impl<M: Mode, L: Flag, A: Shadows> Call<'_, M, L, A> {
    /// Whether any argument can hold a derivative.
    #[inline(always)]
    pub fn activity(self) -> A::Active {
        Default::default()
    }
}

pub type Operands<'t, M, L0, K0, L1, K1> = (Shadow<'t, M, L0, K0>, Shadow<'t, M, L1, K1>);

/// `self op right`. A unary operator has `()` on its right.
#[diagnostic::on_unimplemented(
    message = "this operator on `{Self}` and `{Right}` has no derivative",
    note = "put `#[differentiate]` on the operator's impl"
)]
pub trait Binary<Active, Op, Right, K0: Shape, K1: Shape> {
    type Value;
    type Shape: Shape;

    fn apply<'t, M: Mode, L: Flag, L0: Flag, L1: Flag>(
        self,
        right: Right,
        operator: (Active, Op),
        call: Call<'t, M, L, Operands<'t, M, L0, K0, L1, K1>>,
    ) -> Outcome<
        't,
        M,
        L,
        Self::Value,
        Self::Shape,
        Operands<'t, M, L0, K0, L1, K1>,
        impl Pull<
            Result = Adjoint<M, L, Self::Shape>,
            Arguments = (Adjoint<M, L0, K0>, Adjoint<M, L1, K1>),
        > + 't,
    >;
}

/// `self op= right`.
#[diagnostic::on_unimplemented(
    message = "this operator on `{Self}` and `{Right}` has no derivative",
    note = "put `#[differentiate]` on the operator's impl"
)]
pub trait Compound<Active, Op, Right, K0: Shape, K1: Shape> {
    fn apply<'t, M: Mode, L: Flag, L0: Flag, L1: Flag>(
        &mut self,
        right: Right,
        operator: (Active, Op),
        call: Call<'t, M, L, Operands<'t, M, L0, K0, L1, K1>>,
    ) -> Outcome<
        't,
        M,
        L,
        (),
        Inert,
        Operands<'t, M, L0, K0, L1, K1>,
        impl Pull<Result = Adjoint<M, L, Inert>, Arguments = (Adjoint<M, L0, K0>, Adjoint<M, L1, K1>)>
        + 't,
    >;
}

/// The `Outcome` of code that no derivative enters.
pub type Plain<'t, M, L, Y, A, K = Nil> =
    Outcome<'t, M, L, Y, K, A, Unruled<Adjoint<M, L, K>, <A as Shadows>::Adjoints>>;

impl<'t, M: Mode, L: Flag, A: Shadows> Call<'t, M, L, A> {
    #[inline(always)]
    pub fn plain<Y>(self, value: Y) -> Plain<'t, M, L, Y, A> {
        (value, Shadow::constant(), self.shadows, Unruled::NEW)
    }
}

impl<Left, Op: Apply<Left, Right>, Right, K0: Shape, K1: Shape> Binary<No, Op, Right, K0, K1>
    for Left
{
    type Value = Op::Output;
    type Shape = Nil;

    #[inline(always)]
    fn apply<'t, M: Mode, L: Flag, L0: Flag, L1: Flag>(
        self,
        right: Right,
        _: (No, Op),
        call: Call<'t, M, L, Operands<'t, M, L0, K0, L1, K1>>,
    ) -> Plain<'t, M, L, Op::Output, Operands<'t, M, L0, K0, L1, K1>> {
        call.plain(Op::apply(self, right))
    }
}

impl<Left, Op: ApplyInPlace<Left, Right>, Right, K0: Shape, K1: Shape>
    Compound<No, Op, Right, K0, K1> for Left
{
    #[inline(always)]
    fn apply<'t, M: Mode, L: Flag, L0: Flag, L1: Flag>(
        &mut self,
        right: Right,
        _: (No, Op),
        call: Call<'t, M, L, Operands<'t, M, L0, K0, L1, K1>>,
    ) -> Plain<'t, M, L, (), Operands<'t, M, L0, K0, L1, K1>, Inert> {
        Op::apply_in_place(self, right);
        ((), Shadow::constant(), call.shadows, Unruled::NEW)
    }
}

#[diagnostic::do_not_recommend]
impl<Left: Operand, Op, Right: Operand, K0: Fit<Float>, K1: Fit<Float>>
    Binary<Yes, Op, Right, K0, K1> for Left
where
    Op: Apply<Left, Right, Output: Operand>,
{
    type Value = Op::Output;
    type Shape = Float;

    #[inline(always)]
    fn apply<'t, M: Mode, L: Flag, L0: Flag, L1: Flag>(
        self,
        right: Right,
        (_, operator): (Yes, Op),
        call: Call<'t, M, L, Operands<'t, M, L0, K0, L1, K1>>,
    ) -> Chained<'t, M, L, Op::Output, Operands<'t, M, L0, K0, L1, K1>, Op, 2, Op> {
        let inputs = [self.number(), right.number()];
        call.chain::<Op, 2, _, Op>(operator, inputs, Op::apply(self, right))
    }
}

impl<R, const N: usize, L, E> Leaf for Edges<R, N, L, E> {}
impl<M: Mode, L: Flag, L0: Flag, K0: Refit<Float>, B> Leaf for InPlace<'_, M, L, L0, K0, B> {}

/// The pullback of `left op= right` on floats.
pub struct InPlace<'t, M: Mode, L: Flag, L0: Flag, K0: Refit<Float>, B>(
    Opened<'t, M, L0, K0, Convert<Float>, Float, Yes>,
    B,
    PhantomData<L>,
);

copyable!([M: Mode, L: Flag, L0: Flag, K0: Refit<Float>, B: Copy] InPlace<'_, M, L, L0, K0, B>);

impl<M: Mode, L: Flag, L0: Flag, K0: Refit<Float>, L1: Flag, K1: Shape, B> Pull
    for InPlace<'_, M, L, L0, K0, B>
where
    B: Pull<
            Result = Adjoint<M, L0, Float>,
            Arguments = (Adjoint<M, L0, Float>, Adjoint<M, L1, K1>),
        >,
{
    type Result = Adjoint<M, L, Inert>;
    type Arguments = (Adjoint<M, L0, K0>, Adjoint<M, L1, K1>);
    type Ruled = Yes;

    #[inline(always)]
    fn pull(
        self,
        _: Self::Result,
        (mut left, right): Self::Arguments,
        care: Care,
    ) -> Self::Arguments {
        let (old, right) = self.1.pull(self.0.unclose(&mut left), (zero(), right), care);
        self.0.unopen(&mut left, old);
        (left, right)
    }
}

#[diagnostic::do_not_recommend]
impl<Left: Operand, Op: ApplyInPlace<Left, Right>, Right: Operand, K0: Refit<Float>, K1: Fit<Float>>
    Compound<Yes, Op, Right, K0, K1> for Left
{
    #[inline(always)]
    fn apply<'t, M: Mode, L: Flag, L0: Flag, L1: Flag>(
        &mut self,
        right: Right,
        (_, operator): (Yes, Op),
        call: Call<'t, M, L, Operands<'t, M, L0, K0, L1, K1>>,
    ) -> Outcome<
        't,
        M,
        L,
        (),
        Inert,
        Operands<'t, M, L0, K0, L1, K1>,
        InPlace<
            't,
            M,
            L,
            L0,
            K0,
            <Operands<'t, M, L0, Float, L1, K1> as Floats<'t, M>>::Pullback<Op, 2, L0, Op>,
        >,
    > {
        let (cx, (mut place, operand)) = (call.cx, call.shadows);
        let inputs = [self.number(), right.number()];
        Op::apply_in_place(self, right);
        let (old, site) = cx.open(&mut place, Convert::<Float>::KEY, Yes);
        let (new, pullback) =
            (old, operand).chain::<Op, 2, L0, Op>(cx, operator, inputs, self.number());
        site.close(&mut place, new);
        ((), Shadow::constant(), (place, operand), InPlace(site, pullback, PhantomData))
    }
}
