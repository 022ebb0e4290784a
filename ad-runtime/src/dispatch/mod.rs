//! How generated code, which knows no types, gets the compiler to choose rules and refuse calls.

mod aggregates;
mod arithmetic;
mod calls;
mod closures;
mod convert;
mod errors;
mod exits;
mod patterns;
mod places;
mod probe;
mod receivers;
mod steps;

pub use arithmetic::*;
pub use calls::*;
pub use closures::*;
pub use convert::*;
pub use errors::*;
pub use exits::*;
pub use patterns::*;
pub use places::*;
pub use probe::*;
pub use receivers::*;
pub use steps::*;
