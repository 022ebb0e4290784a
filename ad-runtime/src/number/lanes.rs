//! Arithmetic on all the lanes of a number.
//!
//! The optimiser does not vectorise lanes of plain floats reliably, since it mixes them up with the value
//! beside them. So those go through a vector type.

use super::Number;
use crate::array::{array, repeat};
use crate::tape::same_array;
use wide::f64x4;

#[inline(always)]
const fn is_vector<T: Number, const W: usize>() -> bool {
    T::IS_PLAIN && W == 8 && !cfg!(debug_assertions)
}

/// Two halves, because memory is copied 256 bits at a time, and a wider load of such a copy stalls.
#[inline(always)]
fn packed<T: Number, const W: usize>(lanes: [T; W]) -> [f64x4; 2] {
    let floats: [f64; 8] = same_array(lanes);
    let (halves, _) = floats.as_chunks();
    [f64x4::from_array(halves[0]), f64x4::from_array(halves[1])]
}

#[inline(always)]
fn unpacked<T: Number, const W: usize>(low: f64x4, high: f64x4) -> [T; W] {
    let mut floats = [0.0; 8];
    let (halves, _) = floats.as_chunks_mut();
    (halves[0], halves[1]) = (low.to_array(), high.to_array());
    same_array(floats)
}

/// `name(lanes, other) = |index| one lane, half of them;`
macro_rules! lanewise {
    ($($(#[$doc:meta])* $name:ident($($a:ident: $type:ty),*) = |$index:pat_param| $each:expr, $half:expr;)*) => {$(
        $(#[$doc])*
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $name<T: Number, const W: usize>($($a: $type),*) -> [T; W] {
            if const { is_vector::<T, W>() } {
                return unpacked({ let $index = 0; $half }, { let $index = 1; $half });
            }
            array!(T::ZERO; |lane| { let $index = lane; $each })
        }
    )*};
}

lanewise! {
    zeros() = |_| T::ZERO, f64x4::splat(f64::ZERO);
    /// The result of a call goes through this, or the call would keep the variable that takes it in memory.
    copied(a: [T; W]) = |at| a[at], packed(a)[at];
    add(a: [T; W], b: [T; W]) = |at| a[at] + b[at], packed(a)[at] + packed(b)[at];
    sub(a: [T; W], b: [T; W]) = |at| a[at] - b[at], packed(a)[at] - packed(b)[at];
    neg(a: [T; W]) = |at| -a[at], packed(a)[at] * f64x4::splat(-1.0);
    mul(a: [T; W], factor: T) = |at| a[at] * factor, packed(a)[at] * f64x4::splat(factor.value());
    scale(a: [T; W], factor: f64) = |at| a[at].scaled(factor), packed(a)[at] * f64x4::splat(factor);
}

/// Without an early exit, the comparisons are vectorised. Among several lanes +∞ may count too, because
/// the optimiser pairs up plain tests for NaN, and then has to shuffle the lanes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn any_nan<T: Number, const W: usize>(lanes: [T; W]) -> bool {
    if const { is_vector::<T, W>() } {
        let [low, high] = packed(lanes);
        return (low.is_nan() | high.is_nan()).any();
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
