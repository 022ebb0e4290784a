//! The `Tangent` trait.

mod walk;

use crate::flag::Flag;
use walk::{Walker, WalkerMut};

pub(crate) mod private {
    pub use super::walk::*;
}

/// The type of the derivatives of a `T`.
pub type TangentOf<T> = <T as Tangent>::Tangent;

/// A type that derivatives can be taken of, and with respect to.
pub trait Tangent {
    /// The type of its derivatives.
    type Tangent: Tangent<Tangent = Self::Tangent> + Clone + std::fmt::Debug + PartialEq;

    /// Whether it can hold an active float.
    #[doc(hidden)]
    type Active: Flag;

    /// A zero of this value's shape.
    fn zero_tangent(&self) -> Self::Tangent;

    /// Shows the walker this value's parts, in flat order.
    #[doc(hidden)]
    fn walk(&self, walker: &mut impl Walker);

    /// Lets the walker change this value's active floats, in flat order.
    #[doc(hidden)]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut);
}
