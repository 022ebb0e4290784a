//! nalgebra.
//!
//! A matrix has a block with a slot for each entry, in the order of its storage. So a view is a link
//! into its parent's block, with the same strides. Rules come in three sizes: `pointwise` and
//! `products` work on blocks in place, `dense` has the factorisations, and the rest are formulas.

pub mod access;
pub mod algebra;
pub mod complex;
mod constructors;
mod conversions;
pub mod decompositions;
mod dense;
pub mod edits;
pub mod functions;
pub mod geometry;
pub mod grid;
mod jacobian;
mod operators;
pub mod outputs;
pub mod pivoted;
pub mod pointwise;
mod products;
pub mod reshaping;
pub mod samples;
mod small;
mod small_factors;
mod small_inverse;
#[cfg(feature = "sparse")]
pub mod sparse;
pub mod spectra;
mod stored;
pub mod types;
pub mod views;

pub use jacobian::Slopes;

use crate::real::Primitive;
use nalgebra::{ComplexField, RealField};
use num_traits::{One, Zero};
use simba::scalar::{
    ClosedAddAssign, ClosedDivAssign, ClosedMulAssign, ClosedNeg, ClosedSubAssign,
};

/// A float with what nalgebra's arithmetic asks for. `Real` and `RealField` both imply it.
pub trait Arithmetic:
    Primitive
    + Zero
    + One
    + ClosedAddAssign
    + ClosedSubAssign
    + ClosedMulAssign
    + ClosedDivAssign
    + ClosedNeg
{
}

impl<T> Arithmetic for T where
    T: Primitive
        + Zero
        + One
        + ClosedAddAssign
        + ClosedSubAssign
        + ClosedMulAssign
        + ClosedDivAssign
        + ClosedNeg
{
}

/// A float with what nalgebra's norms and factorisations ask for.
pub trait Field: Primitive + ComplexField<RealField = Self> {}

impl<T: Primitive + ComplexField<RealField = T>> Field for T {}

/// A float with what the rest of nalgebra asks for.
pub trait Float: Primitive + RealField {}

impl<T: Primitive + RealField> Float for T {}
