//! A number with several tangents in vector registers, for the passes of Jacobians and Hessians.
//!
//! Its products have no guards, so a zero that meets an infinity gives NaN. Those operators may run
//! their body again, and they redo any pass that has a NaN in it on a guarded number.

use super::gate::{leading, unrolled};
use super::mode::Split;
use crate::array::array;
use crate::number::{Number, Rule};
use std::ops::{Add, Mul, Neg, Sub};
use wide::f64x4;

pub const VECTOR: usize = 4;

/// It has `V` vectors of tangents. They are stored as arrays, which need no more alignment than the
/// tape has.
#[derive(Clone, Copy)]
pub struct Pack<const V: usize>(f64, Vectors<V>);

pub type Vectors<const V: usize> = [[f64; VECTOR]; V];

/// `vectors!(|a, b| result)` applies `result` to each vector of `a` and `b`.
macro_rules! vectors {
    (|$($name:ident),*| $result:expr) => {{
        let mut results = Pack::<V>::NO_TANGENTS;
        unrolled::<V>(
            #[inline(always)]
            |index| {
                $(let $name = f64x4::from_array($name[index]);)*
                results[index] = $result.to_array();
            },
        );
        results
    }};
}

impl<const V: usize> Number for Pack<V> {
    const ZERO: Self = Pack(f64::ZERO, Self::NO_TANGENTS);
    const LANES: usize = V * VECTOR;
    const LEVELS: usize = 1;
    type Lower = f64;

    #[inline(always)]
    fn lower(self) -> f64 {
        self.0
    }

    #[inline(always)]
    fn lane(self, lane: usize) -> f64 {
        self.1.as_flattened()[lane]
    }

    #[inline]
    fn from_lanes(lower: f64, mut lane: impl FnMut(usize) -> f64) -> Self {
        Pack(lower, array!([0.0; VECTOR]; |v| array!(0.0; |l| lane(v * VECTOR + l))))
    }

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Pack(value, Self::NO_TANGENTS)
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self.0
    }

    #[inline(always)]
    fn scaled(self, factor: f64) -> Self {
        let lanes = self.1;
        Pack(self.0 * factor, vectors!(|lanes| lanes * factor))
    }

    #[inline(always)]
    fn careful_mul(self, other: Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn has_nan(self) -> bool {
        false
    }

    #[inline]
    fn is_zero(self) -> bool {
        self.0 == 0.0 && self.1.as_flattened().iter().all(|&lane| lane == 0.0)
    }

    #[inline(always)]
    fn extend_by<R: Rule<N>, const N: usize>(
        rule: R,
        inputs: [Self; N],
        vary: [bool; N],
        output: f64,
    ) -> Self {
        let values = leading([inputs[0].0, inputs[1 % N].0, inputs[2 % N].0]);
        let (record, mut sum) = (rule.record(values, output), Self::NO_TANGENTS);
        unrolled::<N>(
            #[inline(always)]
            |input| {
                let (seeds, slope) = (inputs[input].1, rule.recorded_slope(record, input));
                if vary[input] && !(rule.selects() && slope == 0.0) {
                    let [first, second] =
                        rule.factors(record, slope, input).unwrap_or([slope, 1.0]);
                    sum = vectors!(|sum, seeds| sum + seeds * first * second);
                }
            },
        );
        Pack(output, sum)
    }
}

impl<const V: usize> Split for Pack<V> {
    type Tangents = Vectors<V>;
    const NO_TANGENTS: Vectors<V> = [[f64::ZERO; VECTOR]; V];
    const IS_GUARDED: bool = false;

    #[inline(always)]
    fn join(value: f64, tangents: Vectors<V>) -> Self {
        Pack(value, tangents)
    }

    #[inline(always)]
    fn tangents(self) -> Vectors<V> {
        self.1
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $token:tt |$x:pat_param, $y:pat_param| |$a:ident, $b:ident| $lanes:expr;)*) => {$(
        impl<const V: usize> $trait for Pack<V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let (Pack($x, $a), Pack($y, $b)) = (self, other);
                Pack(self.0 $token other.0, vectors!(|$a, $b| $lanes))
            }
        }
    )*};
}

operators! {
    Add add + |_, _| |a, b| a + b;
    Sub sub - |_, _| |a, b| a - b;
    Mul mul * |x, y| |a, b| a.mul_add(f64x4::splat(y), b * x);
}

impl<const V: usize> Neg for Pack<V> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.scaled(-1.0)
    }
}
