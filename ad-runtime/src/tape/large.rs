//! Large memory that is written once and read once. With small pages, each one costs a fault and misses
//! the TLB.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
#[cfg(feature = "sparse")]
use {ad_sparse::Memory, nalgebra_sparse::pattern::SparsityPattern};

pub(super) fn ask_for_huge_pages<T>(memory: &mut [MaybeUninit<T>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_ptr().addr().next_multiple_of(HUGE_PAGE);
    let len = memory.as_ptr_range().end.addr().saturating_sub(start) / HUGE_PAGE * HUGE_PAGE;
    #[cfg(target_os = "linux")]
    if len > 0 {
        // SAFETY: the range lies inside `memory`, and this advice changes no contents.
        unsafe {
            libc::madvise(memory.as_mut_ptr().with_addr(start).cast(), len, libc::MADV_HUGEPAGE)
        };
    }
    let _ = len;
}

#[cfg(feature = "sparse")]
pub struct HugePages;

#[cfg(feature = "sparse")]
impl Memory for HugePages {
    fn with_capacity<T>(len: usize) -> Vec<T> {
        let mut items = Vec::with_capacity(len);
        ask_for_huge_pages(items.spare_capacity_mut());
        items
    }
}

#[cfg(feature = "sparse")]
pub fn copy_of_pattern(pattern: &SparsityPattern) -> SparsityPattern {
    let [offsets, indices] = [pattern.major_offsets(), pattern.minor_indices()].map(|original| {
        let mut copy = HugePages::with_capacity(original.len());
        copy.extend_from_slice(original);
        copy
    });
    let (major, minor) = (pattern.major_dim(), pattern.minor_dim());
    // SAFETY: these are the parts of a valid pattern.
    unsafe { SparsityPattern::from_offset_and_indices_unchecked(major, minor, offsets, indices) }
}
