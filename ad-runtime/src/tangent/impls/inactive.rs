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

// `fn(A)` does not cover `fn(&A)`, which is generic over a lifetime, so every way of passing each
// argument needs an impl of its own. The lint warns of just that distinction.
#[allow(coherence_leak_check)]
mod function_pointers {

    macro_rules! by_value_or_reference {
        ([$($generics:tt)*] [$($inputs:tt)*]) => {
            inactive!([$($generics)* R] fn($($inputs)*) -> R);
        };
        ([$($generics:tt)*] [$($inputs:tt)*] $next:ident $($rest:ident)*) => {
            by_value_or_reference!([$($generics)*] [$($inputs)*]);
            by_value_or_reference!([$($generics)* $next,] [$($inputs)* $next,] $($rest)*);
            by_value_or_reference!([$($generics)* $next: ?Sized,] [$($inputs)* &$next,] $($rest)*);
            by_value_or_reference!([$($generics)* $next: ?Sized,] [$($inputs)* &mut $next,] $($rest)*);
        };
    }

    by_value_or_reference!([] [] A B C);
    inactive!([A, B, C, D, R] fn(A, B, C, D) -> R, [A, B, C, D, E, R] fn(A, B, C, D, E) -> R);
    inactive!([A, B, C, D, E, F, R] fn(A, B, C, D, E, F) -> R);
}
