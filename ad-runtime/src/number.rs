//! The numbers that rules compute with: `f64`, and dual numbers nested to any order.

use crate::array::{array, repeat};
use std::hint;
use std::ops::{Add, Mul, Neg, Sub};

/// A function of `N` floats, and its partial derivatives at any order.
pub trait Rule<const N: usize>: Copy + 'static {
    /// Whether a slope can be infinite or NaN at finite inputs, or be an exact zero that has to
    /// stop a NaN.
    fn is_guarded(self) -> bool;

    /// Whether it returns one of its inputs, so that each slope is a constant zero or one.
    #[inline(always)]
    fn selects(self) -> bool {
        false
    }

    /// Whether the slope by this input is a constant when only some inputs `vary`.
    #[inline(always)]
    fn is_straight(self, _input: usize, _vary: [bool; N]) -> bool {
        false
    }

    fn value(self, inputs: [f64; N]) -> f64;
    fn slopes<T: Number>(self, inputs: [T; N], output: T) -> [T; N];

    /// The product of a tangent or cotangent and one of this rule's slopes.
    #[inline(always)]
    fn scale<T: Number>(self, seed: T, slope: T, is_straight: bool) -> T {
        if self.selects() {
            return if slope.value() == 0.0 { T::ZERO } else { seed };
        }
        let product = times(seed, slope, is_straight);
        if self.is_guarded() && product.has_nan() {
            hint::cold_path();
            return seed.careful_mul(slope);
        }
        product
    }
}

/// The optimiser cannot drop a product with a constant's zero tangents, so this leaves them out.
#[cfg_attr(not(debug_assertions), inline(always))]
fn times<T: Number>(seed: T, slope: T, is_constant: bool) -> T {
    if is_constant { seed.scaled(slope.value()) } else { seed * slope }
}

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

    fn has_nan(self) -> bool;

    /// Whether every coefficient is zero.
    fn is_zero(self) -> bool;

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

impl Number for f64 {
    const ZERO: f64 = -0.0;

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
        if self == 0.0 || other == 0.0 { 0.0 } else { self * other }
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
        if const { T::Lower::LANES > 0 && size_of::<Self>() > 8 * size_of::<f64>() } {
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
        Dual(T::constant(value), [T::ZERO; W])
    }

    #[inline]
    fn value(self) -> f64 {
        self.0.value()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scaled(self, factor: f64) -> Self {
        inline_unless_bulky!(Dual(
            self.0.scaled(factor),
            array!(T::ZERO; |l| self.1[l].scaled(factor))
        ))
    }

    #[cold]
    fn careful_mul(self, other: Self) -> Self {
        let lane = |l: usize| self.1[l].careful_mul(other.0) + self.0.careful_mul(other.1[l]);
        Dual(self.0.careful_mul(other.0), array!(T::ZERO; |l| lane(l)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_nan(self) -> bool {
        inline_unless_bulky!(self.0.has_nan() | any_nan(self.1))
    }

    #[inline]
    fn is_zero(self) -> bool {
        self.0.is_zero() && self.1.iter().all(|lane| lane.is_zero())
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
        let (slopes, mut lanes) = (rule.slopes(lower, output), [T::ZERO; W]);
        repeat!(N, |i| {
            if vary[i] {
                let (seeds, is_straight) = (inputs[i].1, rule.is_straight(i, vary));
                let mut terms: [T; W] =
                    array!(T::ZERO; |l| times(seeds[l], slopes[i], is_straight));
                if rule.selects() {
                    terms = array!(T::ZERO; |l| rule.scale(seeds[l], slopes[i], true));
                } else if rule.is_guarded() && any_nan(terms) {
                    hint::cold_path();
                    terms = array!(T::ZERO; |l| seeds[l].careful_mul(slopes[i]));
                }
                lanes = array!(T::ZERO; |l| lanes[l] + terms[l]);
            }
        });
        Dual(output, lanes)
    }
}

/// Without an early exit, the comparisons are vectorised.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn any_nan<T: Number, const W: usize>(lanes: [T; W]) -> bool {
    let mut found = false;
    repeat!(W, |lane| found |= lanes[lane].has_nan());
    found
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
    Add add |a, b| Dual(a.0 + b.0, array!(T::ZERO; |l| a.1[l] + b.1[l]));
    Sub sub |a, b| Dual(a.0 - b.0, array!(T::ZERO; |l| a.1[l] - b.1[l]));
    Mul mul |a, b| Dual(a.0 * b.0, array!(T::ZERO; |l| (a.1[l] * b.0).add(a.0 * b.1[l])));
}

impl<T: Number, const W: usize> Neg for Dual<T, W> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Dual(-self.0, array!(T::ZERO; |l| -self.1[l]))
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
