//! The methods of `Iterator`.

use crate::iteration::{Items, Traced};
use ad_macros::rules;
use std::iter::Rev;

#[rules(Iterator)]
impl<I: Iterator> I {
    fn rev(self, [this]: Sources) -> Traced<'t, M, Rev<Items<'t, M, I>>>
    where
        I: DoubleEndedIterator,
    {
        cx.trace(cx.items(self, this).rev())
    }
}
