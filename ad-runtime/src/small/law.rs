//! How the floats of a result follow from those of two operands.

use super::polynomials::each_entry;
use crate::flag::{Flag, No, Or, Yes};
use crate::mode::Mode;
use crate::number::{Number, Rule};
use crate::real::arithmetic::Div;
use crate::shadow::{Cx, Link, Source};
use crate::tape::{Empty, Row};
use std::marker::PhantomData;

pub trait Law: Copy + 'static {
    type Exception: Exception;
    /// Whether an operand's cotangent needs that operand's value, and whether it needs the other's.
    type NeedsOwn: Flag;
    type NeedsOther: Flag;
    /// What else the backward sweep keeps. The plain function's roots and quotients cost nothing here.
    type Notes<N: Number>: Row<N>;
    /// Whether it multiplies without guards.
    const HAS_PRODUCTS: bool = true;

    /// The outputs start as zeros. Only the operands that `vary` have tangents.
    fn push<N: Number>(operands: [&[N]; 2], vary: [bool; 2], outputs: &mut [N]);

    #[inline(always)]
    fn note<N: Number>(_operands: [&[N]; 2], _notes: &mut [N]) {}

    /// What was `kept` is the operands, and then the notes. The sums start as zeros.
    fn pull<N: Number>(kept: [&[N]; 3], vary: [bool; 2], bars: &[N], sums: [&mut [N]; 2]);
}

/// Operands that a law does not serve, and the rule on memory that does.
pub trait Exception: Copy + 'static {
    /// Whether there can be any, given whether the first operand is flat, and whether floats have tangents.
    type IsPossible<IsFlat: Flag, HasTails: Flag>: Flag;

    fn applies<'t, M: Mode>(cx: Cx<'t, M>, operands: [&[f64]; 2], first: Link<'t, M>) -> bool;
    fn rule<'t, M: Mode>(
        cx: Cx<'t, M>,
        operands: [&[f64]; 2],
        sources: [Source<'t, M>; 2],
    ) -> Source<'t, M>;
}

impl Exception for () {
    type IsPossible<IsFlat: Flag, HasTails: Flag> = No;

    fn applies<'t, M: Mode>(_: Cx<'t, M>, _: [&[f64]; 2], _: Link<'t, M>) -> bool {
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
    type Notes<N: Number> = W::Notes<N>;
    const HAS_PRODUCTS: bool = W::HAS_PRODUCTS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>(operands: [&[N]; 2], vary: [bool; 2], outputs: &mut [N]) {
        W::push(operands, vary, outputs);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn note<N: Number>(operands: [&[N]; 2], notes: &mut [N]) {
        W::note(operands, notes);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(kept: [&[N]; 3], vary: [bool; 2], bars: &[N], sums: [&mut [N]; 2]) {
        W::pull(kept, vary, bars, sums);
    }
}

/// The sum of two laws that add to their outputs, and have no exceptions and no notes.
#[derive(Clone, Copy)]
pub struct Added<V, W>(PhantomData<(V, W)>);

impl<V: Law<Exception = ()>, W: Law<Exception = ()>> Law for Added<V, W> {
    type Exception = ();
    type NeedsOwn = Or<V::NeedsOwn, W::NeedsOwn>;
    type NeedsOther = Or<V::NeedsOther, W::NeedsOther>;
    type Notes<N: Number> = Empty<N>;
    const HAS_PRODUCTS: bool = V::HAS_PRODUCTS || W::HAS_PRODUCTS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>(operands: [&[N]; 2], vary: [bool; 2], outputs: &mut [N]) {
        V::push(operands, vary, outputs);
        W::push(operands, vary, outputs);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(kept: [&[N]; 3], vary: [bool; 2], bars: &[N], [a, b]: [&mut [N]; 2]) {
        const { assert!(V::Notes::<N>::LEN + W::Notes::<N>::LEN == 0) };
        V::pull(kept, vary, bars, [a, b]);
        W::pull(kept, vary, bars, [a, b]);
    }
}

/// Each of `R` by `C` entries over one float.
#[derive(Clone, Copy)]
pub struct Quotients<const R: usize, const C: usize>;

impl<const R: usize, const C: usize> Law for Quotients<R, C> {
    type Exception = ();
    type NeedsOwn = Yes;
    type NeedsOther = Yes;
    type Notes<N: Number> = Empty<N>;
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
        [entries, divisor, _]: [&[N]; 3],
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
