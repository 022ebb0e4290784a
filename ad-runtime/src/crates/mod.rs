//! The rules of the crates that are optional features, one folder each.

#[cfg(feature = "libm")]
pub mod libm;
