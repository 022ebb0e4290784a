//! The laws of lengths and directions.

use super::{Exception, Formula, Numbers, Smooth, Unless};
use crate::array::{tabulated, unrolled};
use crate::flag::Flag;
use crate::formula::Lifted;
use crate::mode::Mode;
use crate::number::Number;
use crate::real::arithmetic::Sub;
use crate::shadow::{Cx, Link, Source};

/// The distance from a vector of `D` floats to one of `E`, which are as many or else none.
pub type Length<const D: usize, const E: usize = 0> = Unless<Origin<D>, Smooth<Distance, D, E, 1>>;

#[cfg_attr(not(debug_assertions), inline(always))]
fn dot<N: Number, const D: usize>(a: Numbers<N, D>, b: Numbers<N, D>) -> Lifted<N> {
    let mut sum = Lifted(N::ZERO);
    unrolled::<[(); D]>(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |at| sum += a[at] * b[at],
    );
    sum
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn scaled<N: Number, const D: usize>(parts: Numbers<N, D>, factor: Lifted<N>) -> Numbers<N, D> {
    tabulated(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |at| parts[at] * factor,
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn gap<N: Number, const D: usize, const E: usize>(
    a: Numbers<N, D>,
    b: Numbers<N, E>,
) -> Numbers<N, D> {
    tabulated(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |at| if E == 0 { a[at] } else { a[at] - b[at] },
    )
}

/// The cotangents of the operands of `gap`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn opposed<N: Number, const D: usize, const E: usize>(
    bars: Numbers<N, D>,
) -> (Numbers<N, D>, Numbers<N, E>) {
    let opposite = tabulated(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |at| -bars[at],
    );
    (bars, opposite)
}

#[derive(Clone, Copy)]
pub struct SquaredDistance;

impl<const D: usize, const E: usize> Formula<D, E, 1> for SquaredDistance {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(a: Numbers<N, D>, b: Numbers<N, E>) -> Numbers<N, 1> {
        [dot(gap(a, b), gap(a, b))]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(
        (a, b): (Numbers<N, D>, Numbers<N, E>),
        _: [bool; 2],
        [bar]: Numbers<N, 1>,
    ) -> (Numbers<N, D>, Numbers<N, E>) {
        opposed(scaled(gap(a, b), bar + bar))
    }
}

#[derive(Clone, Copy)]
pub struct Distance;

impl<const D: usize, const E: usize> Formula<D, E, 1> for Distance {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(a: Numbers<N, D>, b: Numbers<N, E>) -> Numbers<N, 1> {
        [SquaredDistance::run(a, b)[0].sqrt()]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(
        (a, b): (Numbers<N, D>, Numbers<N, E>),
        _: [bool; 2],
        [bar]: Numbers<N, 1>,
    ) -> (Numbers<N, D>, Numbers<N, E>) {
        let [length] = Distance::run(a, b);
        let inverse = if length.value() == 0.0 { length } else { length.recip() };
        opposed(scaled(scaled(gap(a, b), inverse), bar))
    }
}

/// A distance of zero, which has a kink. Its first slopes are zero.
#[derive(Clone, Copy)]
pub struct Origin<const D: usize>;

impl<const D: usize> Exception for Origin<D> {
    type IsPossible<IsFlat: Flag, HasTails: Flag> = HasTails;

    #[inline(always)]
    fn applies<'t, M: Mode>(_: Cx<'t, M>, [a, b]: [&[f64]; 2], _: Link<'t, M>) -> bool {
        (0..D).map(|at| (a[at] - b.get(at).unwrap_or(&0.0)).powi(2)).sum::<f64>() == 0.0
    }

    fn rule<'t, M: Mode>(
        cx: Cx<'t, M>,
        [a, b]: [&[f64]; 2],
        [first, second]: [Source<'t, M>; 2],
    ) -> Source<'t, M> {
        cx.length_at_origin((0..D).map(|at| match b.get(at) {
            Some(&other) => cx.operate(Sub, (a[at], first.part(at)), (other, second.part(at))),
            None => first.part(at),
        }))
    }
}

#[derive(Clone, Copy)]
pub struct Direction;

impl<const D: usize> Formula<D, 0, D> for Direction {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(parts: Numbers<N, D>, []: Numbers<N, 0>) -> Numbers<N, D> {
        let [length] = Distance::run(parts, []);
        tabulated(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| parts[at] / length,
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(
        (parts, []): (Numbers<N, D>, Numbers<N, 0>),
        _: [bool; 2],
        bars: Numbers<N, D>,
    ) -> (Numbers<N, D>, Numbers<N, 0>) {
        // The projection does not wait for the root.
        let square = dot(parts, parts);
        let across = gap(bars, scaled(parts, dot(parts, bars) / square));
        (scaled(across, square.sqrt().recip()), [])
    }
}
