//! The macros know many things by name alone. These notice something of the user's with that name.

use super::coercions::HarmlessDeref;
use super::probe::{Both, Probe, answers};
use super::steps::Named;
use crate::flag::{No, Yes};
use crate::tangent::Tangent;
use std::marker::PhantomData;

/// Holds only for the function `F` itself, since each function has a type of its own.
#[diagnostic::on_unimplemented(
    message = "this `stop_gradient` is not the one of `ad_runtime`",
    label = "differentiated code takes this name for a constant",
    note = "rename your function, or call `ad_runtime::stop_gradient`"
)]
pub trait IsStop<F> {}

impl<F> IsStop<F> for F {}

pub fn check_stop<F>(_ours: F, _named: impl IsStop<F>) {}

/// An import from a deeper expansion cannot shadow another `vec!`: the name becomes ambiguous.
#[doc(hidden)]
#[macro_export]
macro_rules! __ad_import_vec {
    () => {
        #[allow(unused_imports)]
        use ::std::vec;
    };
}
pub use crate::__ad_import_vec as import_vec;

/// The check is an argument, since a block around `items` would end its temporaries' lives.
#[inline]
pub fn checked_vec<T>(_check: Vec<()>, items: Vec<T>) -> Vec<T> {
    items
}

#[diagnostic::on_unimplemented(
    message = "this method returns `{Self}`, where the one of std returns an integer",
    label = "differentiated code takes this for a constant",
    note = "rename your method, and put `#[differentiate]` on it"
)]
pub trait Count {
    /// `Self`, which the context cannot dictate this way.
    type Same;

    fn same(self) -> Self::Same;
}

#[diagnostic::do_not_recommend]
impl<T: Tangent<Active = No>> Count for T {
    type Same = T;

    #[inline(always)]
    fn same(self) -> T {
        self
    }
}

/// The result of a method that was taken for std's `len` or `count`.
#[inline(always)]
pub fn counted<T: Count>(count: T) -> T::Same {
    count.same()
}

/// A type whose un-annotated inherent method `NAME` hides that of an annotated trait. `Impl` is a
/// type of that trait impl's own.
pub trait Hides<const NAME: u64, Impl> {}

answers! { is_hidden:
    0 [T: Hides<NAME, Impl> + ?Sized, Impl, const NAME: u64] Both<T, (Named<0, NAME>, Impl)> => Yes;
    1 [T: ?Sized, N] Both<T, (N, ())> => No;
}

impl<T: ?Sized> Probe<T> {
    /// `Impl` is left to be inferred.
    pub fn method<const NAME: u64, Impl>(&self) -> Probe<Both<T, (Named<0, NAME>, Impl)>> {
        Probe::default()
    }
}

/// `IS_RULED` tells the types whose inherent methods have their rules in this crate.
pub struct Library<T: ?Sized>(PhantomData<T>);

impl<T: HarmlessDeref + ?Sized> Library<T> {
    pub const IS_RULED: bool = true;
}

pub trait OutsideLibrary {
    const IS_RULED: bool = false;
}

impl<T: ?Sized> OutsideLibrary for Library<T> {}

/// `()` if the condition holds, and else `T`.
pub type Unless<const CONDITION: bool, T> = <Condition<CONDITION> as Spare<T>>::Type;

pub struct Condition<const HOLDS: bool>;

pub trait Spare<T: ?Sized> {
    type Type: ?Sized;
}

impl<T: ?Sized> Spare<T> for Condition<true> {
    type Type = ();
}

impl<T: ?Sized> Spare<T> for Condition<false> {
    type Type = T;
}

/// `T` if the condition holds, and else a float, which meets any bound that a derivative adds.
pub type Narrowed<const CONDITION: bool, T> = <Condition<CONDITION> as Narrow<T>>::Type;

pub trait Narrow<T> {
    type Type;
}

impl<T> Narrow<T> for Condition<true> {
    type Type = T;
}

impl<T> Narrow<T> for Condition<false> {
    type Type = f64;
}
