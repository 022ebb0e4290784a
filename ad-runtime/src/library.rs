//! The free functions and the macros of other crates, which the macros know by name. Without its
//! feature, nalgebra's functions are stand-ins that no user's function can be taken for.

#[cfg(feature = "glam")]
pub use crate::crates::glam::originals::*;
#[cfg(feature = "libm")]
pub use crate::crates::libm::originals::*;
#[cfg(feature = "ndarray")]
pub use crate::crates::ndarray::originals::*;
#[cfg(feature = "nalgebra")]
pub use nalgebra::{center, clamp as nalgebra_clamp, convert, distance, distance_squared};
pub use num_traits::{AsPrimitive, Inv, MulAdd, Pow, Signed, ToPrimitive};
pub use num_traits::{abs, cast::cast, clamp, clamp_max, clamp_min, pow::pow as whole_pow, signum};

#[cfg(not(feature = "nalgebra"))]
pub use stand_ins::*;

#[cfg(not(feature = "nalgebra"))]
mod stand_ins {
    pub fn center<T, const D: usize>() {}
    pub fn convert<From, To>() {}
    pub fn nalgebra_clamp<T>() {}
    pub fn distance<T, const D: usize>() {}
    pub fn distance_squared<T, const D: usize>() {}
}

/// Has a method for the derivative of each function.
pub struct Rules;

/// Stands for the entry that comes at this place, by column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker(pub usize);

/// What `vector!` and its kin make.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot flow through this macro",
    label = "this has the name of a macro of nalgebra, but makes no matrix",
    note = "write the computation as plain expressions, or as a `#[differentiate]` function"
)]
pub trait Listed {
    /// The same type, of `Marker`s.
    type Markers;

    fn is_in_order(markers: Self::Markers) -> bool;
}

/// A user's own macro may have such a name too. So it also lists `markers`, which have no
/// arithmetic, and has to keep their order.
#[inline]
#[track_caller]
pub fn listed<T: Listed>(entries: T, markers: T::Markers) -> T {
    assert!(
        T::is_in_order(markers),
        "a derivative cannot flow through this macro: it is not nalgebra's"
    );
    entries
}

#[inline]
pub fn are_in_order<'m>(markers: impl IntoIterator<Item = &'m Marker>) -> bool {
    markers.into_iter().enumerate().all(|(index, marker)| marker.0 == index)
}
