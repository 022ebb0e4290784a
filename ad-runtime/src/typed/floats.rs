//! The chain rule for functions of floats.

use super::Closed;
use super::FLOAT;
use super::convert::Converted;
use super::register::{Cotangent, Typed};
use super::{Arguments, Back, CallOf, Cotangents, Given, Pull, Signature, Signed};
use crate::dispatch::{Operand, Operator};
use crate::flag::{And, Flag, Kept, No, Or, Yes};
use crate::mode::{Jet, Mode, Tail};
use crate::number::{Number, Rule, linearise};
use crate::order::Order;
use crate::shadow::{Cx, Link};
use crate::shape::{End, Float, Shape};
use crate::tape::One;
use std::marker::PhantomData;

/// What the backward sweep needs of a rule's record.
pub trait Needs: Copy + 'static {
    /// Whether the slopes depend on the inputs. If not, it needs nothing.
    type Curved: Flag;
    /// Whether another input's slope needs the first one's part of the record, and whether any needs the others'.
    type Shared: Flag;
    type Mutual: Flag;
}

/// The needs of any method of floats.
#[derive(Clone, Copy)]
pub struct WholeRecord;

impl Needs for WholeRecord {
    type Curved = Yes;
    type Shared = Yes;
    type Mutual = Yes;
}

impl<Op: Operator> Needs for Op {
    type Curved = Op::Curved;
    type Shared = Op::Shared;
    type Mutual = No;
}

/// Whether the part of an input that is live if `Own` is set is kept: the first input's, and a later one's.
type IsKept<D, Own, Other> = And<<D as Needs>::Curved, Or<Own, And<<D as Needs>::Shared, Other>>>;
type IsKeptToo<D, Own, Other> =
    And<<D as Needs>::Curved, Or<Own, And<<D as Needs>::Mutual, Other>>>;
type Floats<A, B, C> = Arguments<A, Float, Arguments<B, Float, Arguments<C, Float, End>>>;

/// The pullback of the rule `R` of `N` floats, whose inputs have the live flags `A`, `B` and `C`.
#[derive(Clone, Copy)]
pub struct Edges<
    M: Mode,
    R,
    const N: usize,
    D: Needs,
    L,
    A: Flag,
    B: Flag,
    C: Flag,
    Two: Flag,
    Three: Flag,
> {
    rule: R,
    first: Kept<IsKept<D, A, Or<B, C>>, M::Bar>,
    second: Kept<And<Two, IsKeptToo<D, B, Or<A, C>>>, M::Bar>,
    third: Kept<And<Three, IsKeptToo<D, C, Or<A, B>>>, M::Bar>,
    live: PhantomData<L>,
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn leading<T: Copy, const N: usize>(items: [T; 3]) -> [T; N] {
    let mut first = [items[0]; N];
    if const { N > 1 } {
        first[1 % N] = items[1];
    }
    if const { N > 2 } {
        first[2 % N] = items[2];
    }
    first
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn tail<M: Mode, L: Flag>(shadow: Typed<'_, M, L, Float>) -> Tail<M> {
    if const { L::IS_SET } { L::open(shadow.tails).0 } else { M::Order::NO_TAIL }
}

impl<
    M: Mode,
    R: Rule<N>,
    const N: usize,
    D: Needs,
    L: Flag,
    A: Flag,
    B: Flag,
    C: Flag,
    Two: Flag,
    Three: Flag,
> Edges<M, R, N, D, L, A, B, C, Two, Three>
{
    const VARY: [bool; 3] = [A::IS_SET, B::IS_SET, C::IS_SET];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new<'t>(rule: R, inputs: [Jet<M>; 3], output: f64) -> (Typed<'t, M, L, Float>, Self) {
        let (output, record) = if const { A::IS_SET || B::IS_SET || C::IS_SET } {
            linearise(rule, leading(inputs), leading(Self::VARY), output, M::REVERSE)
        } else {
            (Number::ZERO, leading(inputs))
        };
        let edges = Edges {
            rule,
            first: IsKept::<D, A, Or<B, C>>::keep(M::keep(record[0])),
            second: And::<Two, IsKeptToo<D, B, Or<A, C>>>::keep(M::keep(record[1 % N])),
            third: And::<Three, IsKeptToo<D, C, Or<A, B>>>::keep(M::keep(record[2 % N])),
            live: PhantomData,
        };
        (Typed::new(One(M::Order::tail(output)), Link::NONE), edges)
    }
}

impl<
    't,
    M: Mode,
    R: Rule<N>,
    const N: usize,
    D: Needs,
    L: Flag,
    A: Flag,
    B: Flag,
    C: Flag,
    Two: Flag,
    Three: Flag,
> Pull<'t, M> for Edges<M, R, N, D, L, A, B, C, Two, Three>
{
    type Inputs = Floats<A, B, C>;
    type Live = L;
    type Shape = Float;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, _: Cx<'_, M>, bar: Cotangent<M, L, Float>) -> Cotangents<M, Self::Inputs> {
        if const { !L::IS_SET } {
            return Cotangents::zeros();
        }
        let (rule, bar, blank) = (self.rule, L::open(bar.0).0, M::Bar::ZERO);
        let record = if const { D::Curved::IS_SET } {
            leading([
                IsKept::<D, A, Or<B, C>>::recall(self.first).unwrap_or(blank),
                And::<Two, IsKeptToo<D, B, Or<A, C>>>::recall(self.second).unwrap_or(blank),
                And::<Three, IsKeptToo<D, C, Or<A, B>>>::recall(self.third).unwrap_or(blank),
            ])
        } else {
            rule.slopes(leading([blank; 3]), blank)
        };
        macro_rules! term {
            ($flag:ident, $input:literal) => {
                Cotangent::<M, $flag, Float>(
                    crate::flag::when!($flag, {
                        One(rule.pull(
                            bar,
                            record,
                            $input,
                            rule.is_straight($input, leading(Self::VARY)),
                        ))
                    }),
                    Closed,
                )
            };
        }
        let third = Cotangents((term!(C, 2), Cotangents((), Closed)), Closed);
        Cotangents((term!(A, 0), Cotangents((term!(B, 1), third), Closed)), Closed)
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// An operator whose operands are floats by their spelling. A unary one has `()` on its right.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn arithmetic<L: Flag, Op: Operator, A: Flag, B: Flag>(
        self,
        operator: Op,
        (left, left_shadow): (&impl Operand, Typed<'t, M, A, Float>),
        (right, right_shadow): (&impl Operand, Typed<'t, M, B, Float>),
    ) -> (Typed<'t, M, L, Float>, Computed<M, Op, L, A, B>) {
        let (left, right) = (left.number(), right.number());
        let first = M::Order::join(left, tail(left_shadow));
        let inputs = [first, M::Order::join(right, tail(right_shadow)), first];
        let (shadow, edges) = Edges::new(operator, inputs, operator.value([left, right]));
        (shadow, Computed(edges))
    }
}

/// The pullback of such an operator.
#[derive(Clone, Copy)]
pub struct Computed<M: Mode, Op: Operator, L, A: Flag, B: Flag>(
    Edges<M, Op, 2, Op, L, A, B, No, Yes, No>,
);

impl<M: Mode, Op: Operator, L: Flag, A: Flag, B: Flag> Computed<M, Op, L, A, B> {
    /// The cotangents of the two operands.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pull(
        self,
        cx: Cx<'_, M>,
        bar: Cotangent<M, L, Float>,
    ) -> (Cotangent<M, A, Float>, Cotangent<M, B, Float>) {
        let (left, rest) = self.0.pull(cx, bar).0;
        (left, rest.0.0)
    }
}

type Second<S> = <S as Signature>::Rest;
type Third<S> = Second<Second<S>>;

/// Whether the first of these arguments is a live float, in a call whose result has the flag `L`.
type Varies<S, L, IsInput> = And<And<L, IsInput>, And<<S as Signature>::Live, HasFloat<S>>>;
type HasFloat<S> = Or<
    <<S as Signature>::Shape as Shape>::IsFloat,
    crate::flag::Not<<<S as Signature>::Shape as Shape>::Flat>,
>;
type AsFloat<'t, M, S, L, IsInput> =
    Converted<'t, M, <S as Signature>::Live, <S as Signature>::Shape, Varies<S, L, IsInput>, Float>;

/// How many of a call's arguments are a rule's inputs.
pub trait InputCount: Copy + 'static {
    type Two: Flag;
    type Three: Flag;
}

macro_rules! arities {
    ($($count:literal: $two:ident $three:ident),*) => {$(
        impl InputCount for [(); $count] {
            type Two = $two;
            type Three = $three;
        }
    )*};
}
arities!(1: No No, 2: Yes No, 3: Yes Yes);

type Two<const N: usize> = <[(); N] as InputCount>::Two;
type Three<const N: usize> = <[(); N] as InputCount>::Three;

/// The pullback of a function of floats, in a call with the arguments `S`.
#[derive(Clone, Copy)]
pub struct Chained<'t, M: Mode, S: Signature, L: Flag, K: Shape, R, const N: usize, D: Needs>
where
    [(); N]: InputCount,
{
    inputs: (
        AsFloat<'t, M, S, L, Yes>,
        AsFloat<'t, M, Second<S>, L, Two<N>>,
        AsFloat<'t, M, Third<S>, L, Three<N>>,
    ),
    edges: Edges<
        M,
        R,
        N,
        D,
        L,
        Varies<S, L, Yes>,
        Varies<Second<S>, L, Two<N>>,
        Varies<Third<S>, L, Three<N>>,
        Two<N>,
        Three<N>,
    >,
    result: Converted<'t, M, L, Float, L, K>,
}

pub type ChainedFor<'t, M, C, R, const N: usize, D = WholeRecord> =
    Chained<'t, M, <C as Signed>::Inputs, <C as Signed>::Live, <C as Signed>::Shape, R, N, D>;

/// The outcome of a function of floats.
pub type FloatOutcome<'t, M, C, Y, R, const N: usize, D = WholeRecord> =
    (Y, <C as Given<'t, M>>::Result, Back<ChainedFor<'t, M, C, R, N, D>>);

/// Adds derivatives to the `output` of a plain call.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn chain<'t, M: Mode, C: Given<'t, M>, Y, R: Rule<N>, const N: usize, D: Needs>(
    call: C,
    rule: R,
    values: [f64; N],
    (output, number): (Y, f64),
) -> FloatOutcome<'t, M, C, Y, R, N, D>
where
    [(); N]: InputCount,
{
    let call: CallOf<M, C> = call.typed();
    let (cx, (first, rest)) = (call.cx, call.shadows.split());
    let (second, rest) = rest.split();
    let (first, second, third) =
        (cx.reshape(FLOAT, first), cx.reshape(FLOAT, second), cx.reshape(FLOAT, rest.split().0));
    let inputs = [
        M::Order::join(values[0], tail(first.0)),
        M::Order::join(values[1 % N], tail(second.0)),
        M::Order::join(values[2 % N], tail(third.0)),
    ];
    let (shadow, edges) = Edges::new(rule, inputs, number);
    let (shadow, result) = call.reshaped(shadow);
    (
        output,
        C::result(shadow),
        Back(Chained { inputs: (first.1, second.1, third.1), edges, result }),
    )
}

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape, R: Rule<N>, const N: usize, D: Needs> Pull<'t, M>
    for Chained<'t, M, S, L, K, R, N, D>
where
    [(); N]: InputCount,
{
    type Inputs = S;
    type Live = L;
    type Shape = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: Cotangent<M, L, K>) -> Cotangents<M, S> {
        let (first, Cotangents((second, Cotangents((third, _), Closed)), Closed)) =
            self.edges.pull(cx, self.result.back(cx, bar)).0;
        let third = Cotangents::join(self.inputs.2.back(cx, third), Cotangents::zeros());
        let second = Cotangents::join(self.inputs.1.back(cx, second), third);
        Cotangents::join(self.inputs.0.back(cx, first), second)
    }
}
