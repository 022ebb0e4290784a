//! How the floats of a result follow from those of two operands.

use super::polynomials::each_entry;
use crate::array::{array, unrolled};
use crate::flag::{Flag, No, Yes};
use crate::formula::Lifted;
use crate::mode::{Mode, SLOPES};
use crate::number::{Dual, Number, Rule};
use crate::real::arithmetic::Div;
use crate::shadow::{Cx, Link, Source};
use std::marker::PhantomData;

pub trait Law: Copy + 'static {
    type Exception: Exception;
    /// Whether an operand's cotangent needs that operand's value, and whether it needs the other's.
    type NeedsOwn: Flag;
    type NeedsOther: Flag;
    /// Whether it multiplies without guards.
    const HAS_PRODUCTS: bool = true;

    /// The outputs start as zeros. Only the operands that `vary` have tangents.
    fn push<N: Number>(operands: [&[N]; 2], vary: [bool; 2], outputs: &mut [N]);

    /// The sums start as zeros.
    fn pull<N: Number>(operands: [&[N]; 2], vary: [bool; 2], bars: &[N], sums: [&mut [N]; 2]);
}

/// Operands that a law does not serve, and the rule on memory that does.
pub trait Exception: Copy + 'static {
    /// Whether there can be any, given whether the first operand is flat.
    type IsPossible<IsFlat: Flag>: Flag;

    fn applies<'t, M: Mode>(cx: Cx<'t, M>, first: &[f64], link: Link<'t, M>) -> bool;
    fn rule<'t, M: Mode>(
        cx: Cx<'t, M>,
        operands: [&[f64]; 2],
        sources: [Source<'t, M>; 2],
    ) -> Source<'t, M>;
}

impl Exception for () {
    type IsPossible<IsFlat: Flag> = No;

    fn applies<'t, M: Mode>(_: Cx<'t, M>, _: &[f64], _: Link<'t, M>) -> bool {
        false
    }

    fn rule<'t, M: Mode>(_: Cx<'t, M>, _: [&[f64]; 2], _: [Source<'t, M>; 2]) -> Source<'t, M> {
        Source::CONSTANT
    }
}

/// The law `W`, with the exception `E`.
#[derive(Clone, Copy)]
pub struct Unless<E, W>(PhantomData<(E, W)>);

impl<E: Exception, W: Law> Law for Unless<E, W> {
    type Exception = E;
    type NeedsOwn = W::NeedsOwn;
    type NeedsOther = W::NeedsOther;
    const HAS_PRODUCTS: bool = W::HAS_PRODUCTS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>(operands: [&[N]; 2], vary: [bool; 2], outputs: &mut [N]) {
        W::push(operands, vary, outputs);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(operands: [&[N]; 2], vary: [bool; 2], bars: &[N], sums: [&mut [N]; 2]) {
        W::pull(operands, vary, bars, sums);
    }
}

/// Each of `R` by `C` entries over one float.
#[derive(Clone, Copy)]
pub struct Quotients<const R: usize, const C: usize>;

impl<const R: usize, const C: usize> Law for Quotients<R, C> {
    type Exception = ();
    type NeedsOwn = Yes;
    type NeedsOther = Yes;
    const HAS_PRODUCTS: bool = false;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>([entries, divisor]: [&[N]; 2], vary: [bool; 2], outputs: &mut [N]) {
        each_entry::<R, C>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| outputs[at] = quotient([entries[at], divisor[0]], vary),
        );
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(
        [entries, divisor]: [&[N]; 2],
        vary: [bool; 2],
        bars: &[N],
        [own, other]: [&mut [N]; 2],
    ) {
        each_entry::<R, C>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| {
                let inputs = [entries[at], divisor[0]];
                let record = Div.record(inputs, quotient(inputs, vary));
                if vary[0] {
                    own[at] = Div.pull(bars[at], record, 0, !vary[1]);
                }
                if vary[1] {
                    other[0] = other[0] + Div.pull(bars[at], record, 1, false);
                }
            },
        );
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn quotient<N: Number>(inputs: [N; 2], vary: [bool; 2]) -> N {
    N::extend_by(Div, inputs, vary, inputs[0].value() / inputs[1].value())
}

/// A function without kinks, from `A` and `B` floats to `Y`.
pub trait Formula<const A: usize, const B: usize, const Y: usize>: Copy + 'static {
    fn run<N: Number>(a: [Lifted<N>; A], b: [Lifted<N>; B]) -> [Lifted<N>; Y];
}

/// The law of a formula. The backward sweep runs it on dual numbers, once for every few inputs.
#[derive(Clone, Copy)]
pub struct Smooth<F, const A: usize, const B: usize, const Y: usize>(PhantomData<F>);

impl<F: Formula<A, B, Y>, const A: usize, const B: usize, const Y: usize> Law
    for Smooth<F, A, B, Y>
{
    type Exception = ();
    type NeedsOwn = Yes;
    type NeedsOther = Yes;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>([a, b]: [&[N]; 2], _: [bool; 2], outputs: &mut [N]) {
        let blank = Lifted(N::ZERO);
        let result = F::run(array!(blank; |at| Lifted(a[at])), array!(blank; |at| Lifted(b[at])));
        unrolled::<[(); Y]>(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| outputs[at] = result[at].0,
        );
    }

    #[inline]
    fn pull<N: Number>(
        [a, b]: [&[N]; 2],
        vary: [bool; 2],
        bars: &[N],
        [first, second]: [&mut [N]; 2],
    ) {
        let (from, to) = (if vary[0] { 0 } else { A }, if vary[1] { A + B } else { A });
        for start in (from..to).step_by(SLOPES) {
            let lifted = |number: N, at: usize| {
                Lifted(Dual::<N, SLOPES>::from_lanes(number, |lane| {
                    N::constant(f64::from(at == start + lane))
                }))
            };
            let blank = Lifted(Number::ZERO);
            let result = F::run(
                array!(blank; |at| lifted(a[at], at)),
                array!(blank; |at| lifted(b[at], A + at)),
            );
            let mut sums = [N::ZERO; SLOPES];
            for (Lifted(Dual(_, slopes)), &bar) in result.into_iter().zip(bars) {
                sums = array!(N::ZERO; |lane| sums[lane] + bar * slopes[lane]);
            }
            for (at, sum) in (start..to).zip(sums) {
                *(if at < A { &mut first[at] } else { &mut second[at - A] }) = sum;
            }
        }
    }
}
