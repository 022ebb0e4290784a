//! Types that never hold an active float.

use std::any::Any;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};
use std::marker::PhantomData;
use std::num::NonZero;
use std::ops::RangeFull;
use std::path::{Path, PathBuf};

/// The tangent of anything inactive or skipped. It takes no space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoTangent;

macro_rules! inactive {
    ($([$($generics:tt)*] $type:ty $(where [$($clause:tt)*])?),* $(,)?) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::tangent::Tangent for $type where $($($clause)*)? {
            type Tangent = $crate::tangent::private::NoTangent;
            type Active = $crate::flag::No;

            #[inline]
            fn zero_tangent(&self) -> Self::Tangent {
                $crate::tangent::private::NoTangent
            }

            fn walk(&self, _: &mut impl $crate::tangent::private::Walker) {}

            fn walk_mut(&mut self, _: &mut impl $crate::tangent::private::WalkerMut) {}
        }
    )*};
}
pub(crate) use inactive;

macro_rules! integers {
    ($($integer:ty),*) => { $(inactive!([] $integer, [] NonZero<$integer>);)* };
}

integers!(u8, u16, u32, u64, u128, usize);
integers!(i8, i16, i32, i64, i128, isize);
inactive!([] NoTangent, [] (), [] bool, [] char, [] Ordering, [T: ?Sized] PhantomData<T>);
inactive!([] str, [] String, [] Cow<'_, str>, [] Path, [] PathBuf);
inactive!([] dyn Any, [] dyn Any + Send, [] dyn Any + Send + Sync);
inactive!([] RangeFull, [T, S] HashSet<T, S>, [T] BTreeSet<T>);
