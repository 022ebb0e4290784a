//! The operators. Each takes the derivative of its body as a closure, and runs it by `pass`.

#[cfg(feature = "nalgebra")]
mod matrices;
mod pass;
mod products;

#[cfg(feature = "nalgebra")]
pub use matrices::*;
pub use products::*;
