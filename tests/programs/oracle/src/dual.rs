//! A float with four infinitesimals, each of which squares to zero, and its arithmetic.

use crate::limits::observe;
use std::array::from_fn;
use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

pub const LEVELS: usize = 4;
const PARTS: usize = 1 << LEVELS;

/// Part `k` is the coefficient of the product of the infinitesimals whose bits are set in `k`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dual([f64; PARTS]);

impl Dual {
    pub const NEG_INFINITY: Dual = {
        let mut parts = [0.0; PARTS];
        parts[0] = f64::NEG_INFINITY;
        Dual(parts)
    };

    pub fn constant(value: f64) -> Dual {
        Dual::default().with_value(value)
    }

    pub fn value(self) -> f64 {
        self.0[0]
    }

    /// Branches must go as they do for floats, so a value is always computed as a float's is.
    fn with_value(mut self, value: f64) -> Dual {
        self.0[0] = value;
        // A mask is exact, so it costs no digits.
        observe(&self.0[usize::from(value == f64::NEG_INFINITY)..]);
        self
    }

    /// `self + ε slope`, for the infinitesimal of a level that neither has.
    pub(crate) fn perturbed(self, level: usize, slope: Dual) -> Dual {
        assert!(level < LEVELS, "operators are nested too deeply");
        let bit = 1 << level;
        Dual(from_fn(|k| if k & bit == 0 { self.0[k] } else { slope.0[k ^ bit] }))
    }

    /// The inverse of `perturbed`.
    pub(crate) fn split(self, level: usize) -> (Dual, Dual) {
        let bit = 1 << level;
        let half = |set| Dual(from_fn(|k| if k & bit == 0 { self.0[k | set] } else { 0.0 }));
        (half(0), half(bit))
    }

    pub(crate) fn top_level(self) -> Option<usize> {
        (1..PARTS).rfind(|&k| self.0[k] != 0.0).map(|k| k.ilog2() as usize)
    }

    /// `f(a + ε b) = f(a) + ε f'(a) b`, a level at a time.
    pub(crate) fn chain(self, value: f64, slope: &dyn Fn(Dual) -> Dual) -> Dual {
        let Some(level) = self.top_level() else { return Dual::constant(value) };
        let (low, high) = self.split(level);
        low.chain(value, slope).perturbed(level, slope(low) * high)
    }

    /// The same for two arguments.
    pub(crate) fn chain_both(
        self,
        other: Dual,
        value: f64,
        slopes: &dyn Fn(Dual, Dual) -> [Dual; 2],
    ) -> Dual {
        let Some(level) = self.top_level().max(other.top_level()) else {
            return Dual::constant(value);
        };
        let ((a, da), (b, db)) = (self.split(level), other.split(level));
        let [by_a, by_b] = slopes(a, b);
        a.chain_both(b, value, slopes).perturbed(level, by_a * da + by_b * db)
    }

    fn plus(self, other: Dual) -> Dual {
        Dual(from_fn(|k| self.0[k] + other.0[k])).with_value(self.value() + other.value())
    }

    fn minus(self, other: Dual) -> Dual {
        self.plus(-other)
    }

    fn times(self, other: Dual) -> Dual {
        let mut product = Dual::default();
        for i in (0..PARTS).filter(|&i| self.0[i] != 0.0) {
            for j in (0..PARTS).filter(|j| i & j == 0) {
                product.0[i | j] += self.0[i] * other.0[j];
            }
        }
        product.with_value(self.value() * other.value())
    }

    fn over(self, other: Dual) -> Dual {
        (self * other.recip()).with_value(self.value() / other.value())
    }

    pub fn mul_add(self, factor: Dual, term: Dual) -> Dual {
        (self * factor + term).with_value(self.value().mul_add(factor.value(), term.value()))
    }

    pub fn total_cmp(&self, other: &Dual) -> Ordering {
        self.value().total_cmp(&other.value())
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident, $assigning:ident $assign:ident => $rule:ident;)*) => {$(
        operators!(@binary $trait $method $rule: Dual, Dual; Dual, &Dual; &Dual, Dual; &Dual, &Dual);
        operators!(@assigning $assigning $assign $rule: Dual, &Dual);
    )*};
    (@binary $trait:ident $method:ident $rule:ident: $($left:ty, $right:ty);*) => {$(
        impl $trait<$right> for $left {
            type Output = Dual;

            fn $method(self, other: $right) -> Dual {
                self.$rule(Dual(other.0))
            }
        }
    )*};
    (@assigning $trait:ident $method:ident $rule:ident: $($right:ty),*) => {$(
        impl $trait<$right> for Dual {
            fn $method(&mut self, other: $right) {
                *self = self.$rule(Dual(other.0));
            }
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign => plus;
    Sub sub, SubAssign sub_assign => minus;
    Mul mul, MulAssign mul_assign => times;
    Div div, DivAssign div_assign => over;
}

impl Neg for Dual {
    type Output = Dual;

    fn neg(self) -> Dual {
        Dual(self.0.map(|part| -part))
    }
}

impl PartialEq for Dual {
    fn eq(&self, other: &Dual) -> bool {
        self.value() == other.value()
    }
}

impl PartialOrd for Dual {
    fn partial_cmp(&self, other: &Dual) -> Option<Ordering> {
        self.value().partial_cmp(&other.value())
    }
}

impl Sum for Dual {
    fn sum<I: Iterator<Item = Dual>>(terms: I) -> Dual {
        terms.fold(Dual::constant(-0.0), Dual::plus)
    }
}

impl<'a> Sum<&'a Dual> for Dual {
    fn sum<I: Iterator<Item = &'a Dual>>(terms: I) -> Dual {
        terms.copied().sum()
    }
}

impl Product for Dual {
    fn product<I: Iterator<Item = Dual>>(factors: I) -> Dual {
        factors.fold(Dual::constant(1.0), Dual::times)
    }
}

impl<'a> Product<&'a Dual> for Dual {
    fn product<I: Iterator<Item = &'a Dual>>(factors: I) -> Dual {
        factors.copied().product()
    }
}
