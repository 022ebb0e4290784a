//! A number in whose products a zero beats an infinity and a NaN.

use crate::array::array;
use crate::number::{Number, Rule};
use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub struct Guarded<N>(N);

/// The number `N`, with or without guards.
pub trait Holds<N>: Number {
    const IS_GUARDED: bool;

    fn holding(number: N) -> Self;
    fn held(self) -> N;
}

impl<N: Number> Holds<N> for N {
    const IS_GUARDED: bool = false;

    #[inline(always)]
    fn holding(number: N) -> N {
        number
    }

    #[inline(always)]
    fn held(self) -> N {
        self
    }
}

impl<N: Number> Holds<N> for Guarded<N> {
    const IS_GUARDED: bool = true;

    fn holding(number: N) -> Self {
        Guarded(number)
    }

    fn held(self) -> N {
        self.0
    }
}

impl<N: Number> Number for Guarded<N> {
    const ZERO: Self = Guarded(N::ZERO);
    const LANES: usize = N::LANES;
    const LEVELS: usize = N::LEVELS;
    const IS_TRACED: bool = N::IS_TRACED;
    type Lower = N::Lower;

    fn lower(self) -> N::Lower {
        self.0.lower()
    }

    fn lane(self, lane: usize) -> N::Lower {
        self.0.lane(lane)
    }

    fn from_lanes(lower: N::Lower, lane: impl FnMut(usize) -> N::Lower) -> Self {
        Guarded(N::from_lanes(lower, lane))
    }

    fn constant(value: f64) -> Self {
        Guarded(N::constant(value))
    }

    fn value(self) -> f64 {
        self.0.value()
    }

    fn scaled(self, factor: f64) -> Self {
        self * Self::constant(factor)
    }

    fn careful_mul(self, other: Self) -> Self {
        self * other
    }

    fn has_nan(self) -> bool {
        self.0.has_nan()
    }

    fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    fn coupled_to(self, other: Self) -> Self {
        Guarded(self.0.coupled_to(other.0))
    }

    #[inline(never)]
    fn extend_by<R: Rule<K>, const K: usize>(
        rule: R,
        inputs: [Self; K],
        vary: [bool; K],
        output: f64,
    ) -> Self {
        Guarded(N::extend_by(rule, array!(N::ZERO; |i| inputs[i].0), vary, output))
    }
}

// These seldom run, so calls keep the second copy of each formula small.
macro_rules! operators {
    ($($trait:ident $method:ident $inner:ident($($other:ident)?);)*) => {$(
        impl<N: Number> $trait for Guarded<N> {
            type Output = Self;

            #[inline(never)]
            fn $method(self $(, $other: Self)?) -> Self {
                Guarded(self.0.$inner($($other.0)?))
            }
        }
    )*};
}

operators! {
    Add add add(other);
    Sub sub sub(other);
    Mul mul careful_mul(other);
    Neg neg neg();
}
