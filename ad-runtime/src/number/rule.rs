//! What a rule says of itself, and how its slopes meet tangents and cotangents.
//!
//! In every such product a zero beats an infinity and a NaN. The plain product comes first, and a
//! cold path redoes it if it is NaN.

use super::{Kink, Number};
use crate::cold::apart;
use std::hint;

/// A function of `N` floats, and its partial derivatives at any order.
pub trait Rule<const N: usize>: Copy + 'static {
    /// As a constant, it spares the compiler the code for kinks in every rule that has none.
    const KINK: Option<Kink> = None;

    /// Whether a slope can be zero, infinite or NaN.
    fn is_guarded(self) -> bool;

    /// Whether it returns one of its inputs, so that each slope is a constant from zero to one.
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

    /// What `pull` needs. That is the slopes, unless one can leave the range of a float while the
    /// value and the derivative do not, as `-1 / x²` does.
    #[inline(always)]
    fn record<T: Number>(self, inputs: [T; N], output: T) -> [T; N] {
        self.slopes(inputs, output)
    }

    /// Whether the last input's slope needs the whole record, and not just its own part.
    #[inline(always)]
    fn shares_record(self) -> bool {
        false
    }

    #[inline(always)]
    fn recorded_slope<T: Number>(self, record: [T; N], input: usize) -> T {
        record[input]
    }

    /// Two factors of a slope that has left the range, which a seed meets one after the other.
    #[inline(always)]
    fn factors<T: Number>(self, _record: [T; N], _slope: T, _input: usize) -> Option<[T; 2]> {
        None
    }

    /// The product of a tangent or cotangent and one of this rule's slopes.
    #[inline(always)]
    fn scale<T: Number>(self, seed: T, slope: T, is_straight: bool) -> T {
        if self.selects() {
            let is_lost = slope.value() == 0.0;
            if is_lost && T::IS_TRACED {
                return seed.careful_mul(slope);
            }
            return if is_lost { T::ZERO } else { seed.scaled(slope.value()) };
        }
        let product = times(seed, slope, is_straight);
        if const { T::Lower::IS_PLAIN && T::LANES > 2 } {
            // Each lane's terms then have an ordinary factor, which is quicker to test than the lanes are.
            if !self.is_guarded() || if is_straight { slope } else { product }.value().is_ordinary()
            {
                return product;
            }
            hint::cold_path();
        }
        if self.is_guarded() && product.has_nan() && !(is_straight && slope.value().is_ordinary()) {
            hint::cold_path();
            // If the seed is the same on every turn, this test takes the whole guard out of the loop.
            if !seed.is_ordinary() {
                return seed.careful_mul(slope);
            }
        }
        product
    }

    /// The cotangent of one input, from a record that `linearise` has made.
    #[inline(always)]
    fn pull<T: Number>(self, bar: T, record: [T; N], input: usize, is_straight: bool) -> T {
        let slope = self.recorded_slope(record, input);
        if let Some([first, second]) = self.factors(record, slope, input) {
            hint::cold_path();
            return bar.careful_mul(first).careful_mul(second);
        }
        if const { Self::KINK.is_some() } && Self::KINK.is_some_and(|kink| kink.has_sides(slope)) {
            hint::cold_path();
            return apart(move || super::kinks::pull_by_lanes(bar, slope));
        }
        self.scale(bar, slope, is_straight)
    }
}

/// The optimiser cannot drop a product with a constant's zero tangents, so this leaves them out.
#[cfg_attr(not(debug_assertions), inline(always))]
fn times<T: Number>(seed: T, slope: T, is_constant: bool) -> T {
    if is_constant { seed.scaled(slope.value()) } else { seed * slope }
}
