//! nalgebra-sparse. A matrix has the shadow of the slice of its stored entries.

pub mod cholesky;
pub mod matrices;
mod products;
