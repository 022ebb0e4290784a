//! Points, translations, rotations and isometries.
//!
//! All but the isometry wrap one matrix, and have its shadow. Derivatives are by the stored
//! coordinates.

mod constructors;
pub mod edits;
pub mod homogeneous;
pub mod methods;
mod operators;
mod plane;
mod small;
pub(super) mod smooth;
mod types;
