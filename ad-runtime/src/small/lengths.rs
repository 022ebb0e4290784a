//! The laws of lengths and directions.

use super::smooth::{lifted, write};
use super::{Exception, Formula, Law, Numbers};
use crate::array::{tabulated, unrolled};
use crate::flag::{Flag, No};
use crate::formula::Lifted;
use crate::mode::Mode;
use crate::number::Number;
use crate::real::arithmetic::Sub;
use crate::shadow::{Cx, Link, Source};
use crate::tape::{Joined, One};

#[cfg_attr(not(debug_assertions), inline(always))]
fn dot<N: Number, const D: usize>(a: Numbers<N, D>, b: Numbers<N, D>) -> Lifted<N> {
    let mut sum = Lifted(N::ZERO);
    unrolled!([(); D], |at| sum += a[at] * b[at]);
    sum
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn length<N: Number, const D: usize>(parts: Numbers<N, D>) -> Lifted<N> {
    dot(parts, parts).sqrt()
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

/// The distance from a vector of `D` floats to one of `E`, which are as many or else none.
#[derive(Clone, Copy)]
pub struct Length<const D: usize, const E: usize = 0>;

impl<const D: usize, const E: usize> Law for Length<D, E> {
    type Exception = Origin<D>;
    type NeedsOwn = No;
    type NeedsOther = No;
    /// The direction of the gap.
    type Notes<N: Number> = [One<N>; D];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>([a, b]: [&[N]; 2], _: [bool; 2], outputs: &mut [N]) {
        outputs[0] = length(gap::<N, D, E>(lifted(a), lifted(b))).0;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn note<N: Number>([a, b]: [&[N]; 2], notes: &mut [N]) {
        let gap = gap::<N, D, E>(lifted(a), lifted(b));
        let length = length(gap);
        write(scaled(gap, if length.value() == 0.0 { length } else { length.recip() }), notes);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>([.., unit]: [&[N]; 3], _: [bool; 2], bars: &[N], [a, b]: [&mut [N]; 2]) {
        let (first, second) = opposed::<N, D, E>(scaled(lifted(unit), Lifted(bars[0])));
        write(first, a);
        write(second, b);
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

/// The vector over its length, and the inverse of that length.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn direction<N: Number, const D: usize>(parts: Numbers<N, D>) -> (Numbers<N, D>, Lifted<N>) {
    let inverse = length(parts).recip();
    (scaled(parts, inverse), inverse)
}

/// The cotangent of a vector, from its `direction` and the cotangent of that.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn across<N: Number, const D: usize>(
    (unit, inverse): (Numbers<N, D>, Lifted<N>),
    bars: Numbers<N, D>,
) -> Numbers<N, D> {
    scaled(gap(bars, scaled(unit, dot(unit, bars))), inverse)
}

#[derive(Clone, Copy)]
pub struct Direction<const D: usize>;

impl<const D: usize> Law for Direction<D> {
    type Exception = ();
    type NeedsOwn = No;
    type NeedsOther = No;
    type Notes<N: Number> = Joined<[One<N>; D], One<N>>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>([parts, _]: [&[N]; 2], _: [bool; 2], outputs: &mut [N]) {
        write(direction::<N, D>(lifted(parts)).0, outputs);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn note<N: Number>([parts, _]: [&[N]; 2], notes: &mut [N]) {
        let (unit, inverse) = direction::<N, D>(lifted(parts));
        write(unit, notes);
        notes[D] = inverse.0;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>([.., notes]: [&[N]; 3], _: [bool; 2], bars: &[N], sums: [&mut [N]; 2]) {
        write(across::<N, D>((lifted(notes), Lifted(notes[D])), lifted(bars)), sums[0]);
    }
}
