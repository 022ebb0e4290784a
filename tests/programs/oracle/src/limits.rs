//! Watches an evaluation, so that one which runs away or loses its digits judges nothing.

use std::cell::Cell;

const MOST_TICKS: u32 = 10_000;

thread_local! {
    static TICKS: Cell<u32> = const { Cell::new(0) };
    static PEAK: Cell<f64> = const { Cell::new(1.0) };
    static KINK: Cell<usize> = const { Cell::new(0) };
}

/// Called in every block, since shrinking may remove what ends a loop or a recursion.
pub fn tick() {
    TICKS.set(TICKS.get() + 1);
    assert!(TICKS.get() < MOST_TICKS, "the program runs too long");
}

pub fn observe(parts: &[f64]) {
    let size = |part: &f64| if part.is_nan() { f64::INFINITY } else { part.abs() };
    PEAK.set(parts.iter().map(size).fold(PEAK.get(), f64::max));
}

/// Called where a kink is met with tangents that leave it.
pub fn meet_kink() {
    KINK.set(KINK.get().max(crate::operators::depth()));
}

/// How many operators were around the innermost such kink of the last evaluation, or zero.
pub fn deepest_kink() -> usize {
    KINK.get()
}

/// The result, and the largest number on the way to it, which bounds its rounding error.
pub fn watched<T>(evaluate: impl FnOnce() -> T) -> (T, f64) {
    TICKS.set(0);
    PEAK.set(1.0);
    KINK.set(0);
    (evaluate(), PEAK.get())
}
