//! Ranges of indices, of any of std's types.

use std::ops::{Bound, RangeBounds};

/// The first index of a range that std has accepted.
pub fn start_of(range: &impl RangeBounds<usize>) -> usize {
    match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    }
}

/// A range as a value that can be used twice.
pub fn bounds_of(range: &impl RangeBounds<usize>) -> (Bound<usize>, Bound<usize>) {
    (range.start_bound().cloned(), range.end_bound().cloned())
}
