//! The number that finds patterns: a value, and the inputs that it depends on.
//!
//! It stands where an `f64` would, so tangents and cotangents are traced too. The supports of a
//! gradient are the rows of the Hessian's pattern.

use super::{Number, Rule};
use ad_sparse::Support;
use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub struct Trace(pub f64, pub Support);

impl Trace {
    #[inline]
    fn product(self, other: Trace, value: f64) -> Trace {
        let is_zero = self.is_zero() || other.is_zero();
        Trace(value, if is_zero { Support::ZERO } else { self.1.union(other.1) })
    }
}

impl Number for Trace {
    const ZERO: Trace = Trace(f64::ZERO, Support::ZERO);
    const IS_TRACED: bool = true;

    without_lanes!();

    #[inline]
    fn constant(value: f64) -> Trace {
        Trace(value, Support::CONSTANT)
    }

    #[inline]
    fn value(self) -> f64 {
        self.0
    }

    #[inline]
    fn scaled(self, factor: f64) -> Trace {
        Trace(self.0 * factor, self.1)
    }

    fn careful_mul(self, other: Trace) -> Trace {
        self.product(other, self.0.careful_mul(other.0))
    }

    #[inline]
    fn has_nan(self) -> bool {
        self.0.is_nan()
    }

    /// A value that only happens to be zero does not count.
    #[inline]
    fn is_zero(self) -> bool {
        self.1 == Support::ZERO
    }

    #[inline]
    fn coupled_to(self, other: Trace) -> Trace {
        Trace(self.0, self.1.union(other.1))
    }

    #[inline]
    fn extend_by<R: Rule<N>, const N: usize>(
        _: R,
        inputs: [Trace; N],
        vary: [bool; N],
        output: f64,
    ) -> Trace {
        let mut support = Support::CONSTANT;
        crate::array::repeat!(N, |i| {
            if vary[i] {
                support = support.union(inputs[i].1);
            }
        });
        Trace(output, support)
    }
}

impl Add for Trace {
    type Output = Trace;

    #[inline]
    fn add(self, other: Trace) -> Trace {
        Trace(self.0 + other.0, self.1.union(other.1))
    }
}

impl Sub for Trace {
    type Output = Trace;

    #[inline]
    fn sub(self, other: Trace) -> Trace {
        Trace(self.0 - other.0, self.1.union(other.1))
    }
}

impl Mul for Trace {
    type Output = Trace;

    #[inline]
    fn mul(self, other: Trace) -> Trace {
        self.product(other, self.0 * other.0)
    }
}

impl Neg for Trace {
    type Output = Trace;

    #[inline]
    fn neg(self) -> Trace {
        Trace(-self.0, self.1)
    }
}
