//! The numbers that rules compute with: `f64`, and dual numbers nested to any order.

mod kinks;
mod lanes;
mod rule;

pub use kinks::{CurvatureOnly, Kink, linearise, sides_taken, with_mean_values, with_value};
pub(crate) use lanes::any_nan;
pub use rule::Rule;

use crate::array::{array, repeat};
use crate::cold::apart;

use std::hint;
use std::ops::{Add, Mul, Neg, Sub};

pub trait Number:
    Copy
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
    /// Negative, because the optimiser removes `-0.0 + x` but not `0.0 + x`.
    const ZERO: Self;
    /// How many directions its outermost level has.
    const LANES: usize;
    const LEVELS: usize;
    /// Whether it carries the inputs that it depends on, which no shortcut for a value may drop.
    const IS_TRACED: bool = false;
    /// Whether it is `f64`.
    const IS_PLAIN: bool = false;
    /// One level fewer. A number without tangents is its own.
    type Lower: Number;

    fn lower(self) -> Self::Lower;
    fn lane(self, lane: usize) -> Self::Lower;
    fn from_lanes(lower: Self::Lower, lane: impl FnMut(usize) -> Self::Lower) -> Self;

    fn constant(value: f64) -> Self;
    fn value(self) -> f64;

    fn scaled(self, factor: f64) -> Self;

    /// A product in which zero wins over infinity and NaN, coefficient by coefficient.
    fn careful_mul(self, other: Self) -> Self;

    /// The same, for a product that is seldom NaN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn guarded_mul(self, other: Self) -> Self {
        let product = self * other;
        if product.has_nan() {
            hint::cold_path();
            return self.careful_mul(other);
        }
        product
    }

    /// Whether a product has to be redone with care. It may also hold for one that need not be.
    fn has_nan(self) -> bool;

    /// Whether it is known that no product with it needs a guard.
    #[inline(always)]
    fn is_ordinary(self) -> bool {
        // In this form it is one comparison, and as `is_finite` a dozen instructions.
        let magnitude = self.value().to_bits() << 1;
        Self::LEVELS == 0 && magnitude.wrapping_sub(1) < (f64::INFINITY.to_bits() << 1) - 1
    }

    /// Whether every coefficient is zero.
    fn is_zero(self) -> bool;

    /// The same number. If it is traced, each coefficient now depends on all that `other` does, which
    /// serves a rule that computes on plain values.
    #[inline(always)]
    fn coupled_to(self, _other: Self) -> Self {
        self
    }

    /// Extends the known plain `output` of a rule with its derivatives, by the inputs that may `vary`.
    fn extend_by<R: Rule<N>, const N: usize>(
        rule: R,
        inputs: [Self; N],
        vary: [bool; N],
        output: f64,
    ) -> Self;

    #[inline(always)]
    fn extend<R: Rule<N>, const N: usize>(rule: R, inputs: [Self; N], output: f64) -> Self {
        Self::extend_by(rule, inputs, [true; N], output)
    }

    #[inline(always)]
    fn evaluate<R: Rule<N>, const N: usize>(rule: R, inputs: [Self; N]) -> Self {
        Self::extend(rule, inputs, rule.value(array!(0.0; |i| inputs[i].value())))
    }
}

macro_rules! without_lanes {
    () => {
        const LANES: usize = 0;
        const LEVELS: usize = 0;
        type Lower = Self;

        #[inline(always)]
        fn lower(self) -> Self {
            self
        }

        #[inline(always)]
        fn lane(self, _: usize) -> Self {
            Self::ZERO
        }

        #[inline(always)]
        fn from_lanes(lower: Self, _: impl FnMut(usize) -> Self) -> Self {
            lower
        }
    };
}

#[cfg(feature = "sparse")]
mod trace;
#[cfg(feature = "sparse")]
pub use trace::Trace;

impl Number for f64 {
    const ZERO: f64 = -0.0;
    const IS_PLAIN: bool = true;

    without_lanes!();

    #[inline(always)]
    fn constant(value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn value(self) -> f64 {
        self
    }

    #[inline(always)]
    fn scaled(self, factor: f64) -> f64 {
        self * factor
    }

    #[inline(always)]
    fn careful_mul(self, other: f64) -> f64 {
        // In this form, the guard of a product with a literal is optimised away.
        let beats = |zero: f64, factor: f64| (zero == 0.0) & !factor.is_finite();
        if beats(self, other) | beats(other, self) { 0.0 } else { self * other }
    }

    #[inline(always)]
    fn has_nan(self) -> bool {
        self.is_nan()
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self == 0.0
    }

    #[inline(always)]
    fn extend_by<R: Rule<N>, const N: usize>(_: R, _: [f64; N], _: [bool; N], output: f64) -> f64 {
        output
    }
}

/// A trait's methods are compiled at all orders, and inlining every sum and product of the largest
/// numbers would take minutes. So the fourth order, and the third with lanes, make calls.
macro_rules! inline_unless_bulky {
    ($result:expr) => {
        if const { T::Lower::LANES > 0 && size_of::<Self>() > size_of::<[f64; 8]>() } {
            never_inlined(|| $result)
        } else {
            $result
        }
    };
}

#[inline(never)]
fn never_inlined<R>(compute: impl FnOnce() -> R) -> R {
    compute()
}

/// A number and its derivatives along `W` directions.
#[derive(Clone, Copy)]
pub struct Dual<T, const W: usize>(pub T, pub [T; W]);

impl<T: Number, const W: usize> Number for Dual<T, W> {
    const ZERO: Self = Dual(T::ZERO, [T::ZERO; W]);
    const LANES: usize = W;
    const LEVELS: usize = T::LEVELS + 1;
    const IS_TRACED: bool = T::IS_TRACED;
    type Lower = T;

    #[inline]
    fn lower(self) -> T {
        self.0
    }

    #[inline]
    fn lane(self, lane: usize) -> T {
        self.1[lane]
    }

    #[inline]
    fn from_lanes(lower: T, mut lane: impl FnMut(usize) -> T) -> Self {
        Dual(lower, array!(T::ZERO; |l| lane(l)))
    }

    #[inline]
    fn constant(value: f64) -> Self {
        Dual(T::constant(value), lanes::zeros())
    }

    #[inline]
    fn value(self) -> f64 {
        self.0.value()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scaled(self, factor: f64) -> Self {
        inline_unless_bulky!(Dual(self.0.scaled(factor), lanes::scale(self.1, factor)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn careful_mul(self, other: Self) -> Self {
        let product = apart(move || {
            let lane = |l: usize| self.1[l].careful_mul(other.0) + self.0.careful_mul(other.1[l]);
            Dual(self.0.careful_mul(other.0), array!(T::ZERO; |l| lane(l)))
        });
        Dual(product.0, lanes::copied(product.1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_nan(self) -> bool {
        inline_unless_bulky!(self.0.has_nan() | any_nan(self.1))
    }

    #[inline]
    fn is_zero(self) -> bool {
        self.0.is_zero() && self.1.iter().all(|lane| lane.is_zero())
    }

    #[inline]
    fn coupled_to(self, other: Self) -> Self {
        if const { !T::IS_TRACED } {
            return self;
        }
        let all = other.1.into_iter().fold(other.0, T::coupled_to);
        Dual(self.0.coupled_to(all), self.1.map(|lane| lane.coupled_to(all)))
    }

    /// Asks only for the order below, so instantiation ends although rules name each other.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn extend_by<R: Rule<N>, const N: usize>(
        rule: R,
        inputs: [Self; N],
        vary: [bool; N],
        output: f64,
    ) -> Self {
        inline_unless_bulky!(Self::chain(rule, inputs, vary, output))
    }
}

impl<T: Number, const W: usize> Dual<T, W> {
    /// The chain rule for the outermost level.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn chain<R: Rule<N>, const N: usize>(
        rule: R,
        inputs: [Self; N],
        vary: [bool; N],
        output: f64,
    ) -> Self {
        let lower = array!(T::ZERO; |i| inputs[i].0);
        let output = T::extend_by(rule, lower, vary, output);
        let (record, mut lanes) = (rule.record(lower, output), lanes::zeros());
        let (mut is_out_of_range, mut is_guarded) = (false, false);
        repeat!(N, |i| {
            if vary[i] {
                let (seeds, is_straight) = (inputs[i].1, rule.is_straight(i, vary));
                let slope = rule.recorded_slope(record, i);
                if rule.selects() {
                    lanes = array!(T::ZERO; |l| lanes[l] + rule.scale(seeds[l], slope, true));
                } else {
                    let terms = match is_straight {
                        true => lanes::scale(seeds, slope.value()),
                        false => lanes::mul(seeds, slope),
                    };
                    lanes = lanes::add(lanes, terms);
                    let is_scalar = is_straight || T::IS_PLAIN && W > 2;
                    is_guarded |= rule.is_guarded() && !(is_scalar && slope.value().is_ordinary());
                    is_out_of_range |= rule.factors(record, slope, i).is_some();
                }
            }
        });
        // Many lanes take longer to test than a slope does.
        let is_lost = match const { T::IS_PLAIN && W > 2 } {
            true => {
                is_guarded && {
                    hint::cold_path();
                    any_nan(lanes)
                }
            }
            false => rule.is_guarded() && any_nan(lanes) && is_guarded,
        };
        if is_out_of_range || is_lost {
            hint::cold_path();
            // These are fresh arrays, so that only the cold path puts them in memory.
            let seeds = array!([T::ZERO; W]; |i| inputs[i].1);
            let record = array!(T::ZERO; |i| record[i]);
            lanes = if const { size_of::<Self>() > 2 * size_of::<f64>() } {
                lanes::copied(apart(move || careful_lanes(rule, seeds, record, vary)))
            } else {
                careful_lanes(rule, seeds, record, vary)
            };
        }
        Dual(output, lanes)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn careful_lanes<T: Number, const N: usize, const W: usize>(
    rule: impl Rule<N>,
    seeds: [[T; W]; N],
    record: [T; N],
    vary: [bool; N],
) -> [T; W] {
    let mut lanes = [T::ZERO; W];
    repeat!(N, |i| {
        if vary[i] {
            let slope = rule.recorded_slope(record, i);
            lanes = match rule.factors(record, slope, i) {
                Some([first, second]) => {
                    array!(T::ZERO; |l| lanes[l] + seeds[i][l].careful_mul(first).careful_mul(second))
                }
                None => array!(T::ZERO; |l| lanes[l] + seeds[i][l].careful_mul(slope)),
            };
        }
    });
    lanes
}

macro_rules! dual_operators {
    ($($trait:ident $method:ident |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl<T: Number, const W: usize> $trait for Dual<T, W> {
            type Output = Self;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                inline_unless_bulky!($result)
            }
        }
    )*};
}

dual_operators! {
    Add add |a, b| Dual(a.0 + b.0, lanes::add(a.1, b.1));
    Sub sub |a, b| Dual(a.0 - b.0, lanes::sub(a.1, b.1));
    Mul mul |a, b| Dual(a.0 * b.0, lanes::add(lanes::mul(a.1, b.0), lanes::mul(b.1, a.0)));
}

impl<T: Number, const W: usize> Neg for Dual<T, W> {
    type Output = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(self) -> Self {
        Dual(-self.0, lanes::neg(self.1))
    }
}

/// What forward mode has in place of a cotangent. It takes no space and no time.
#[derive(Clone, Copy)]
pub struct Void;

impl Number for Void {
    const ZERO: Void = Void;

    without_lanes!();

    #[inline]
    fn constant(_: f64) -> Void {
        Void
    }

    #[inline]
    fn value(self) -> f64 {
        0.0
    }

    #[inline]
    fn scaled(self, _: f64) -> Void {
        Void
    }

    #[inline]
    fn careful_mul(self, _: Void) -> Void {
        Void
    }

    #[inline]
    fn has_nan(self) -> bool {
        false
    }

    #[inline]
    fn is_zero(self) -> bool {
        true
    }

    #[inline]
    fn extend_by<R: Rule<N>, const N: usize>(_: R, _: [Void; N], _: [bool; N], _: f64) -> Void {
        Void
    }
}

macro_rules! void_operators {
    ($($trait:ident $method:ident($($other:ty)?)),*) => {$(
        impl $trait for Void {
            type Output = Void;

            #[inline]
            fn $method(self $(, _: $other)?) -> Void {
                Void
            }
        }
    )*};
}
void_operators!(Add add(Void), Sub sub(Void), Mul mul(Void), Neg neg());
