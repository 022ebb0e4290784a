//! Takes the place of `ad-runtime`, so that the objectives compile as they are.

pub mod intrinsics;
pub mod operators;

pub mod prelude {
    pub use enzyme_attributes::{Tangent, differentiate};

    pub use crate::{Tangent, derivative, gradient, jvp};
}

/// Enzyme keeps a value's derivatives in a second value of the same type, its shadow.
pub trait Tangent {
    fn zero_tangent(&self) -> Self;
}
