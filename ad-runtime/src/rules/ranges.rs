//! The ends of ranges, where they are no public fields.

use super::parts::{element, gather, taken};
use crate::mode::Mode;
use crate::shadow::Source;
use ad_macros::rules;
use std::ops::{
    Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};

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

/// The twin of `RangeBounds`.
#[diagnostic::on_unimplemented(
    message = "the ends of `{Self}` have no derivative",
    note = "pass a range of std or a pair of `Bound`s, or mark the parameter `#[tangent(skip)]`"
)]
pub trait HasEnds {
    /// The source of a `&` to each end. That of a missing end is never read.
    fn __ad_ends<M: Mode>(range: Source<'_, M>) -> [Source<'_, M>; 2];
}

macro_rules! ends {
    ($([$($generics:tt)*] $range:ty: |$source:ident| $ends:expr;)*) => {$(
        impl<$($generics)*> HasEnds for $range {
            fn __ad_ends<M: Mode>($source: Source<'_, M>) -> [Source<'_, M>; 2] {
                $ends
            }
        }
    )*};
}

ends! {
    [T] Range<T>: |range| [0, 1].map(|end| element(range, end));
    [T] RangeInclusive<T>: |range| [0, 1].map(|end| element(range, end));
    [T] RangeFrom<T>: |range| [element(range, 0); 2];
    [T] RangeTo<T>: |range| [element(range, 0); 2];
    [T] RangeToInclusive<T>: |range| [element(range, 0); 2];
    [] RangeFull: |_range| [Source::CONSTANT; 2];
    [T] (Bound<T>, Bound<T>): |pair| [0, 1].map(|end| element(pair.part(end), 0));
}

#[rules(Bounded)]
impl<R: HasEnds> R {
    fn start_bound<T: ?Sized>(&self, [this]: Sources) -> Bound<&T>
    where
        R: RangeBounds<T>,
    {
        (RangeBounds::start_bound(self), gather(cx, [R::__ad_ends(this)[0]]))
    }

    fn end_bound<T: ?Sized>(&self, [this]: Sources) -> Bound<&T>
    where
        R: RangeBounds<T>,
    {
        (RangeBounds::end_bound(self), gather(cx, [R::__ad_ends(this)[1]]))
    }
}
