//! `f32` and `f64`.

use crate::flag::Yes;
use crate::tangent::{Tangent, Walker, WalkerMut};

impl Tangent for f32 {
    type Tangent = f32;
    type Active = Yes;
    const IS_FLOAT: bool = true;

    #[inline]
    fn zero_tangent(&self) -> f32 {
        0.0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(&self, walker: &mut impl Walker) {
        walker.float(f64::from(*self));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        *self = walker.float(f64::from(*self)) as f32;
    }
}

impl Tangent for f64 {
    type Tangent = f64;
    type Active = Yes;
    const IS_FLOAT: bool = true;

    #[inline]
    fn zero_tangent(&self) -> f64 {
        0.0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(&self, walker: &mut impl Walker) {
        walker.float(*self);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        *self = walker.float(*self);
    }

    #[inline]
    fn zero_tangents(items: &[f64]) -> Vec<f64> {
        vec![0.0; items.len()]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk_slice(items: &[f64], walker: &mut impl Walker) {
        walker.floats(items);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk_slice_mut(items: &mut [f64], walker: &mut impl WalkerMut) {
        walker.floats(items);
    }
}
