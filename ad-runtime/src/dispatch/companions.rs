//! The companions of free functions, which are enums with the functions' names.

use super::{Late, NoRule, Probe, answers};
use crate::flag::{No, Yes};
use crate::mode::Mode;
use crate::shadow::Cx;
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

/// Picks the argument for a name from around an operator, which may be a variable's or a function's.
pub trait Substitutes<Companion, Closure, Named> {
    type Substitute;

    fn substitute(self, companion: Companion, closure: Closure, _: Late<Named>)
    -> Self::Substitute;
}

/// Leaves a variable as it is. Through an identity it is still coerced and reborrowed.
pub struct NoSubstitute;

/// The closure that stands for the function `F`.
pub struct Substitute<C, F>(C, Late<F>);

impl<K, C, F> Substitutes<K, C, F> for No {
    type Substitute = NoSubstitute;

    #[inline(always)]
    fn substitute(self, _: K, _: C, _: Late<F>) -> NoSubstitute {
        NoSubstitute
    }
}

impl<K, C, F> Substitutes<K, C, F> for Yes {
    type Substitute = Substitute<C, F>;

    #[inline]
    #[track_caller]
    fn substitute(self, companion: K, closure: C, function: Late<F>) -> Substitute<C, F> {
        const { assert!(size_of::<F>() == 0, "a closure from outside the operator has no derivative") };
        check_companion(&companion, function.probe());
        Substitute(closure, function)
    }
}

impl NoSubstitute {
    #[inline(always)]
    pub fn for_value<T>(self, _cx: impl Sized, variable: T) -> T {
        variable
    }

    #[inline(always)]
    pub fn for_reference<T>(self, _cx: impl Sized, variable: T) -> T {
        variable
    }
}

impl<C, F> Substitute<C, F> {
    #[inline]
    pub fn for_value(self, _cx: impl Sized, _: F) -> C {
        self.0
    }

    #[inline]
    pub fn for_reference<'t, M: Mode>(self, cx: Cx<'t, M>, _: &F) -> &'t C {
        cx.tape().put(self.0)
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
    if !name.starts_with(companion) {
        check_renamed(name, companion);
    }
}

/// The companion of a function that is called `std` has a prefix.
#[track_caller]
fn check_renamed(name: &str, companion: &str) {
    let is_renamed = companion.rsplit_once("__ad_").is_some_and(|(module, own)| {
        name.strip_prefix(module).is_some_and(|rest| rest.starts_with(own))
    });
    assert!(
        is_renamed,
        "`{name}` has no `#[differentiate]`, and hides a function that has: rename one of them"
    );
}
