//! Calls such as `Type::name(..)` of an annotated trait's function.
//!
//! Any fallback of the derivative's own name would be ambiguous with it. So the trait has a hidden
//! method that tells a *route*: a type whose inherent methods forward to the trait's derivatives.

use super::probe::{Late, default};
use crate::flag::{Flag, No};
use std::any::type_name_of_val;

/// Whether there is a route, and a value of its type.
pub trait Route {
    type Found: Flag;
}

impl<F: Flag, T> Route for (F, T) {
    type Found = F;
}

#[derive(Default)]
pub struct Nowhere;

impl Nowhere {
    pub fn lent(self) {}
}

pub type NoRoute = (No, Nowhere);

impl<T: Route> Late<T> {
    #[inline]
    pub fn is_found(self) -> T::Found {
        default()
    }
}

/// An un-annotated inherent function without `self` can hide a trait's, which only its name tells.
#[inline]
#[track_caller]
pub fn check_route(function: &impl Sized) {
    let name = type_name_of_val(function);
    assert!(
        name.starts_with('<') || name.contains("<impl ") && name.contains(" for "),
        "`{name}` has no `#[differentiate]`, and hides a function that has: rename one of them"
    );
}
