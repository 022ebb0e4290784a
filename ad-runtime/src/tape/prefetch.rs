//! The processor does not foresee reads that go backwards, nor keep up with many streams at once.
#![allow(unsafe_code)]

use super::arena::LINE;

/// Starts to load as much memory as `item` takes, at this many bytes from it.
#[inline(always)]
pub fn prefetch<T>(item: &T, distance: isize) {
    let start = std::ptr::from_ref(item).cast::<i8>().wrapping_offset(distance);
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of::<T>().div_ceil(LINE) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has this instruction, and it faults at no address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(line * LINE)) };
    }
    let _ = (start, LINE);
}
