//! Noticing that code which runs again gives another result.
//!
//! Two honest runs may differ by rounding, where the order of a sum is free: in a parallel loop, or
//! over a `HashMap`. So the results are compared within a tolerance, which is tight unless
//! differentiated code has met such an order in between.

use crate::tangent::Tangent;
use crate::tangent::private::Walker;
use std::cell::Cell;

thread_local!(static FREE_ORDERS: Cell<u32> = const { Cell::new(0) });

/// Records that items are about to come in an order that the next run need not repeat.
pub fn note_free_order() {
    FREE_ORDERS.set(FREE_ORDERS.get().wrapping_add(1));
}

/// A summary of a value's floats.
#[derive(Clone, Copy)]
pub struct Digest {
    len: usize,
    /// The sum of the finite floats, each with a weight of its own, and that of their sizes.
    weighted: f64,
    size: f64,
    /// Whether every float may have been rounded to an `f32`.
    is_narrow: bool,
    free_orders: u32,
    sides: u32,
}

impl Digest {
    #[inline]
    pub fn of(value: &(impl Tangent + ?Sized)) -> Self {
        let (free_orders, sides) = (FREE_ORDERS.get(), crate::number::sides_taken());
        let mut digest =
            Digest { len: 0, weighted: 0.0, size: 0.0, is_narrow: true, free_orders, sides };
        value.walk(&mut digest);
        digest
    }

    /// Panics unless a later run of `what` has given the same result.
    #[inline]
    #[track_caller]
    pub fn confirm(self, later: Digest, what: &str) {
        let is_same =
            self.len == later.len && (self.weighted == later.weighted || self.is_near(later));
        assert!(
            is_same,
            "{what} gave another result when it ran again: it may depend on its inputs alone"
        );
    }

    #[cold]
    fn is_near(self, later: Digest) -> bool {
        let (is_narrow, size) = (self.is_narrow && later.is_narrow, self.size.max(later.size));
        let tolerance = match (self.free_orders == later.free_orders, is_narrow) {
            (true, false) => 1e-11 * size,
            (true, true) => 1e-5 * size,
            // Terms that cancel leave only their rounding, whose size the result does not tell.
            (false, false) => 1e-8 * size.max(1.0),
            (false, true) => 2e-2 * size.max(1e-2),
        };
        (self.weighted - later.weighted).abs() <= tolerance
            || !size.is_finite()
            || self.sides != later.sides
    }
}

impl Walker for Digest {
    #[inline]
    fn float(&mut self, value: f64) {
        // Weights between a half and one, in no order, so that moved or swapped floats show.
        let scrambled = (self.len as u32).wrapping_mul(0x9e37_79b9);
        let weight = 1.0 - f64::from(scrambled) * const { 0.5 / u32::MAX as f64 };
        let finite = if value.is_finite() { value } else { 0.0 };
        self.weighted += weight * finite;
        self.size += finite.abs();
        self.is_narrow &= f64::from(finite as f32) == finite;
        self.len += 1;
    }
}
