//! The ends of a `RangeInclusive`, which has no public fields.

use super::parts::{element, taken};
use ad_macros::rules;
use std::ops::RangeInclusive;

#[rules(Range)]
impl<T> RangeInclusive<T> {
    fn start(&self, [this]: Sources) -> &T {
        (self.start(), element(this, 0))
    }

    fn end(&self, [this]: Sources) -> &T {
        (self.end(), element(this, 1))
    }

    fn into_inner(self, [this]: Sources) -> (T, T) {
        (self.into_inner(), taken(this))
    }
}
