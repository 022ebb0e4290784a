//! Picks a container's tangent by whether its items are active.

use super::Tangent;
use super::impls::NoTangent;
use crate::flag::{Flag, No, Yes};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

/// Whether a `T` can hold an active float.
pub const fn is_active<T: Tangent + ?Sized>() -> bool {
    T::Active::IS_SET
}

/// The key of a map that has a tangent.
pub trait MapKey: Hash + Ord + Clone + Debug {}

impl<K: Hash + Ord + Clone + Debug> MapKey for K {}

// One `Select<IfYes, IfNo>` would be shorter, but could not promise that its result is its own
// tangent: `Vec<U>` is so only where `U` is active, which only the impl for `Yes` knows.
macro_rules! containers {
    ($($name:ident $build:ident [$($parameters:tt)*] [$($arguments:tt)*] = $tangent:ty;)*) => {
        /// The flag of a `Tangent`. It names the tangent of each container of such items, and
        /// builds it only if they are active.
        pub trait Activity: Flag {
            /// `Flag::Or`, known to be an `Activity`.
            type Either<B: Activity>: Activity;
            $(
                type $name<$($parameters)*>: Tangent<Tangent = Self::$name<$($arguments)*>,
                    Active = Self>
                    + Clone
                    + Debug
                    + PartialEq;
                fn $build<$($parameters)*>(build: impl FnOnce() -> $tangent)
                    -> Self::$name<$($arguments)*>;
            )*
        }

        impl Activity for Yes {
            type Either<B: Activity> = Yes;
            $(
                type $name<$($parameters)*> = $tangent;
                fn $build<$($parameters)*>(build: impl FnOnce() -> $tangent) -> $tangent {
                    build()
                }
            )*
        }

        impl Activity for No {
            type Either<B: Activity> = B;
            $(
                type $name<$($parameters)*> = NoTangent;
                fn $build<$($parameters)*>(_: impl FnOnce() -> $tangent) -> NoTangent {
                    NoTangent
                }
            )*
        }
    };
}

containers! {
    Boxed boxed [T: Tangent<Active = Self> + ?Sized] [T] = Box<T::Tangent>;
    Sequence sequence [T: Tangent<Active = Self>] [T] = Vec<T::Tangent>;
    Deque deque [T: Tangent<Active = Self>] [T] = VecDeque<T::Tangent>;
    Array array [T: Tangent<Active = Self>, const N: usize] [T, N] = [T::Tangent; N];
    Optional optional [T: Tangent<Active = Self>] [T] = Option<T::Tangent>;
    Fallible fallible [T: Tangent<Active = Self>] [T] = Result<T::Tangent, NoTangent>;
    Between between [T: Tangent<Active = Self>] [T] = Range<T::Tangent>;
    Within within [T: Tangent<Active = Self>] [T] = RangeInclusive<T::Tangent>;
    Above above [T: Tangent<Active = Self>] [T] = RangeFrom<T::Tangent>;
    Below below [T: Tangent<Active = Self>] [T] = RangeTo<T::Tangent>;
    AtMost at_most [T: Tangent<Active = Self>] [T] = RangeToInclusive<T::Tangent>;
    Hashed hashed [K: MapKey, T: Tangent<Active = Self>] [K, T] = HashMap<K, T::Tangent>;
    Ordered ordered [K: MapKey, T: Tangent<Active = Self>] [K, T] = BTreeMap<K, T::Tangent>;
}
