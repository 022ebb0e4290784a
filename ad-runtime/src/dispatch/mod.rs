//! How generated code, which knows no types, gets the compiler to choose rules and refuse calls.

mod aggregates;
mod arithmetic;
mod calls;
mod chains;
mod clearing;
mod clones;
mod closures;
mod coercions;
mod companions;
mod constructors;
mod convert;
mod errors;
mod escapes;
mod exits;
mod foreign;
mod keepers;
mod leaves;
mod namesakes;
mod paths;
mod patterns;
mod places;
mod pointers;
mod probe;
mod questions;
mod receivers;
mod samples;
mod steps;
mod wrappers;

pub use aggregates::Built;
pub use arithmetic::*;
pub use calls::*;
pub use chains::*;
pub use clearing::*;
pub use clones::*;
pub use closures::*;
pub(crate) use coercions::HarmlessDeref;
pub use companions::*;
pub use constructors::{Constructor, FlatConstructor};

pub use convert::*;
pub use errors::*;
pub use exits::*;
pub use foreign::*;
pub use leaves::*;
pub use namesakes::*;
pub use paths::*;
pub use patterns::*;
pub use places::*;
pub use pointers::*;
pub use probe::*;
pub use questions::*;
pub use receivers::*;
#[cfg(feature = "nalgebra")]
pub(crate) use samples::can_sample;
pub use steps::*;
pub use wrappers::*;
