//! The laws of formulas.

use super::Law;
use crate::array::{array, tabulated, unrolled};
use crate::flag::Yes;
use crate::formula::Lifted;
use crate::mode::SLOPES;
use crate::number::{Dual, Number};
use crate::tape::Empty;
use std::marker::PhantomData;

pub type Numbers<N, const LEN: usize> = [Lifted<N>; LEN];

/// A function without kinks, from `A` and `B` floats to `Y`.
pub trait Formula<const A: usize, const B: usize, const Y: usize>: Copy + 'static {
    fn run<N: Number>(a: Numbers<N, A>, b: Numbers<N, B>) -> Numbers<N, Y>;

    /// The cotangents of the operands that `vary`. Unless it is written out, the formula runs on dual
    /// numbers, once for every few inputs.
    #[inline]
    fn pull<N: Number>(
        (a, b): (Numbers<N, A>, Numbers<N, B>),
        vary: [bool; 2],
        bars: Numbers<N, Y>,
    ) -> (Numbers<N, A>, Numbers<N, B>) {
        let (from, to) = (if vary[0] { 0 } else { A }, if vary[1] { A + B } else { A });
        let (mut first, mut second) = ([Lifted(N::ZERO); A], [Lifted(N::ZERO); B]);
        for start in (from..to).step_by(SLOPES) {
            let lifted = |Lifted(number): Lifted<N>, at: usize| {
                Lifted(Dual::<N, SLOPES>::from_lanes(number, |lane| {
                    N::constant(f64::from(at == start + lane))
                }))
            };
            let blank = Lifted(Number::ZERO);
            let result = Self::run(
                array!(blank; |at| lifted(a[at], at)),
                array!(blank; |at| lifted(b[at], A + at)),
            );
            let mut sums = [N::ZERO; SLOPES];
            for (Lifted(Dual(_, slopes)), Lifted(bar)) in result.into_iter().zip(bars) {
                sums = array!(N::ZERO; |lane| sums[lane] + bar * slopes[lane]);
            }
            for (at, sum) in (start..to).zip(sums) {
                *(if at < A { &mut first[at] } else { &mut second[at - A] }) = Lifted(sum);
            }
        }
        (first, second)
    }
}

#[derive(Clone, Copy)]
pub struct Smooth<F, const A: usize, const B: usize, const Y: usize>(PhantomData<F>);

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn lifted<N: Number, const LEN: usize>(numbers: &[N]) -> Numbers<N, LEN> {
    tabulated(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |at| Lifted(numbers[at]),
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write<N: Number, const LEN: usize>(floats: Numbers<N, LEN>, numbers: &mut [N]) {
    unrolled!([(); LEN], |at| numbers[at] = floats[at].0);
}

impl<F: Formula<A, B, Y>, const A: usize, const B: usize, const Y: usize> Law
    for Smooth<F, A, B, Y>
{
    type Exception = ();
    type NeedsOwn = Yes;
    type NeedsOther = Yes;
    type Notes<N: Number> = Empty<N>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<N: Number>([a, b]: [&[N]; 2], _: [bool; 2], outputs: &mut [N]) {
        write(F::run(lifted(a), lifted(b)), outputs);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>([a, b, _]: [&[N]; 3], vary: [bool; 2], bars: &[N], sums: [&mut [N]; 2]) {
        let (first, second) = F::pull((lifted(a), lifted(b)), vary, lifted(bars));
        // A constant's sums could have a NaN, which would have the law run again.
        if vary[0] {
            write(first, sums[0]);
        }
        if vary[1] {
            write(second, sums[1]);
        }
    }
}

/// The quaternion that turns about an axis by an angle. Its real part comes last.
#[derive(Clone, Copy)]
pub struct AxisAngle;

impl Formula<3, 1, 4> for AxisAngle {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>([x, y, z]: Numbers<N, 3>, [angle]: Numbers<N, 1>) -> Numbers<N, 4> {
        let half = Lifted(angle.0.scaled(0.5));
        let sine = half.sin();
        [x * sine, y * sine, z * sine, half.cos()]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<N: Number>(
        ([x, y, z], [angle]): (Numbers<N, 3>, Numbers<N, 1>),
        _: [bool; 2],
        [i, j, k, w]: Numbers<N, 4>,
    ) -> (Numbers<N, 3>, Numbers<N, 1>) {
        let half = Lifted(angle.0.scaled(0.5));
        let (sine, cosine) = (half.sin(), half.cos());
        let by_half = (i * x + j * y + k * z) * cosine - w * sine;
        ([i * sine, j * sine, k * sine], [Lifted(by_half.0.scaled(0.5))])
    }
}
