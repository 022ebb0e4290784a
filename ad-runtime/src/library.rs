//! The free functions and the macros of nalgebra, which the macros know by name. Without the
//! feature, the functions are stand-ins that no user's function can be taken for.

#[cfg(feature = "nalgebra")]
pub use nalgebra::{center, convert, distance, distance_squared};

#[cfg(not(feature = "nalgebra"))]
pub use stand_ins::*;

#[cfg(not(feature = "nalgebra"))]
mod stand_ins {
    pub fn center<T, const D: usize>() {}
    pub fn convert<From, To>() {}
    pub fn distance<T, const D: usize>() {}
    pub fn distance_squared<T, const D: usize>() {}
}

/// Has a method for the derivative of each function.
pub struct Rules;

/// What `vector!` and its kin make. A user's own macro of such a name makes something else.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot flow through this macro",
    label = "this uses an active value",
    note = "write the computation as plain expressions, or as a `#[differentiate]` function"
)]
pub trait Listed {}

#[inline]
pub fn listed<T: Listed>(entries: T) -> T {
    entries
}
