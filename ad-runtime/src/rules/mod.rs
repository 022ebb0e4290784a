//! The derivatives of std. Each file mirrors the type or module that it covers.

pub mod arithmetic;
mod conversions;
mod float;
pub mod functions;
mod indexing;
mod iterator;
mod slice;
pub mod slopes;
mod vec;

pub use float::FloatRules;
pub use indexing::Offset;

/// The traits whose methods generated code looks for.
pub mod methods {
    pub use super::float::FloatRules as _;
    pub use super::iterator::*;
    pub use super::slice::*;
    pub use super::vec::*;
    pub use crate::dispatch::Reborrow as _;
}
