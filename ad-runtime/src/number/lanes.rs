//! Arithmetic on all the lanes of a number.
//!
//! The optimiser does not vectorise lanes of plain floats reliably, since it mixes them up with the value
//! beside them. So those go through a vector type.

use super::Number;
use crate::array::{array, repeat};
use crate::tape::same_array;
use wide::f64x8;

#[inline(always)]
const fn is_vector<T: Number, const W: usize>() -> bool {
    T::IS_PLAIN && W == 8 && !cfg!(debug_assertions)
}

#[inline(always)]
fn packed<T: Number, const W: usize>(lanes: [T; W]) -> f64x8 {
    f64x8::from_array(same_array(lanes))
}

#[inline(always)]
fn unpacked<T: Number, const W: usize>(vector: f64x8) -> [T; W] {
    same_array(vector.to_array())
}

/// `name(lanes, other) = one lane, all at once;`
macro_rules! lanewise {
    ($($name:ident($a:ident $(, $b:ident: $type:ty)?) = |$lane:ident| $each:expr, $all:expr;)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $name<T: Number, const W: usize>($a: [T; W] $(, $b: $type)?) -> [T; W] {
            if const { is_vector::<T, W>() } { unpacked($all) } else { array!(T::ZERO; |$lane| $each) }
        }
    )*};
}

lanewise! {
    add(a, b: [T; W]) = |lane| a[lane] + b[lane], packed(a) + packed(b);
    sub(a, b: [T; W]) = |lane| a[lane] - b[lane], packed(a) - packed(b);
    neg(a) = |lane| -a[lane], packed(a) * f64x8::splat(-1.0);
    mul(a, factor: T) = |lane| a[lane] * factor, packed(a) * f64x8::splat(factor.value());
    scale(a, factor: f64) = |lane| a[lane].scaled(factor), packed(a) * f64x8::splat(factor);
}

/// Without an early exit, the comparisons are vectorised. Among several lanes +∞ may count too, because
/// the optimiser pairs up plain tests for NaN, and then has to shuffle the lanes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn any_nan<T: Number, const W: usize>(lanes: [T; W]) -> bool {
    if const { is_vector::<T, W>() } {
        return packed(lanes).is_nan().any();
    }
    let mut found = false;
    repeat!(W, |lane| found |= if const { T::LEVELS == 0 && W > 2 } {
        let is_below = lanes[lane].value() <= f64::MAX;
        !is_below
    } else {
        lanes[lane].has_nan()
    });
    found
}
