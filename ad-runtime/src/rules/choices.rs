//! Functions that return one of their arguments. Each runs on the values with their sources beside them.

use super::parts::lent;
use crate::iteration::Pair;
use crate::library::{self, Rules};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::shadow::Cx;
use ad_macros::rules;
use std::cmp::{self, Ordering};

/// A pair that compares as its value does.
struct Ranked<'t, M: Mode, T>(Pair<'t, M, T>);

impl<M: Mode, T: PartialEq> PartialEq for Ranked<'_, M, T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.0 == other.0.0
    }
}

impl<M: Mode, T: PartialOrd> PartialOrd for Ranked<'_, M, T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.0.partial_cmp(&other.0.0)
    }
}

macro_rules! bounded {
    ($($(#[$condition:meta])? $name:ident($($value:ident $source:ident),*) $count:literal;)*) => {
        impl Rules {$(
            $(#[$condition])?
            #[inline]
            pub fn $name<'t, M: Mode, T: PartialOrd>(self, $($value: T,)* call: Call<'t, M, $count>)
                -> Ruled<'t, M, T, $count>
            {
                call.defer(|_, [$($source),*]| library::$name($(Ranked(($value, $source))),*).0)
            }
        )*}
    };
}

bounded! {
    clamp(value a, low b, high c) 3;
    clamp_min(value a, low b) 2;
    clamp_max(value a, high b) 2;
    #[cfg(feature = "nalgebra")]
    nalgebra_clamp(value a, low b, high c) 3;
}

/// The same comparison, of pairs.
fn of_pairs<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    compare: impl FnOnce(&T, &T) -> Ordering,
) -> impl FnOnce(&Pair<'t, M, T>, &Pair<'t, M, T>) -> Ordering {
    move |a, b| cx.invoke([lent(a.1), lent(b.1)], || compare(&a.0, &b.0)).0
}

#[rules]
fn max_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, f: F, [first, second, _]: Sources) -> T {
    cmp::max_by((a, first), (b, second), of_pairs(cx, f))
}

#[rules]
fn min_by<T, F: FnOnce(&T, &T) -> Ordering>(a: T, b: T, f: F, [first, second, _]: Sources) -> T {
    cmp::min_by((a, first), (b, second), of_pairs(cx, f))
}

#[rules]
fn max<T: Ord>(a: T, b: T, [first, second]: Sources) -> T {
    cmp::max_by((a, first), (b, second), |a, b| a.0.cmp(&b.0))
}

#[rules]
fn min<T: Ord>(a: T, b: T, [first, second]: Sources) -> T {
    cmp::min_by((a, first), (b, second), |a, b| a.0.cmp(&b.0))
}
