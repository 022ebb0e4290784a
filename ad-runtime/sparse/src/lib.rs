//! The sparse patterns, colourings and factorisations of `ad-runtime`. Depend on that crate instead.
//!
//! Nothing here knows how derivatives are computed.
#![forbid(unsafe_code)]

mod colouring;
mod factors;
mod memory;
mod plan;
mod sets;
mod support;

pub use factors::Factors;
pub use memory::Memory;
pub use plan::{Directions, Plan};
pub use support::{Fingerprint, Support, Tracing};
