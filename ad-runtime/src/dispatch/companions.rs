//! The companions of free functions, which are enums with the functions' names.

use super::{NoRule, Probe, answers};
use crate::flag::{No, Yes};
use std::any::type_name;

/// What the search for a companion gives where the function has none.
pub enum NoCompanion {
    __Companion,
}

impl NoCompanion {
    #[inline(always)]
    pub fn or<T>(self, other: T) -> T {
        other
    }

    #[inline]
    pub fn how(&self) -> NoRule {
        NoRule::default()
    }

    #[inline]
    pub fn is_passable(&self) -> No {
        No
    }

    #[inline]
    pub fn closure<F>(self, _cx: impl Sized, function: F) -> F {
        function
    }
}

answers! { is_nullary:
    0 [F: FnOnce() -> R, R] F => Yes;
    1 [F] F => No;
}

/// A plain function can hide an annotated namesake that a glob imports, but not its companion.
#[inline]
#[track_caller]
pub fn check_companion<Companion, Function>(_: &Companion, _: Probe<Function>) {
    let (name, companion) = (type_name::<Function>(), type_name::<Companion>());
    // The companion of a function that is called `std` has a prefix.
    let is_renamed = || {
        companion.rsplit_once("__ad_").is_some_and(|(module, own)| {
            name.strip_prefix(module).is_some_and(|rest| rest.starts_with(own))
        })
    };
    assert!(
        name.starts_with(companion) || is_renamed(),
        "`{name}` has no `#[differentiate]`, and hides a function that has: rename one of them"
    );
}
