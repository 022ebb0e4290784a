//! `Tangent` for the types of the standard library.

mod floats;
pub(crate) mod functions;
mod inactive;
mod maps;
mod pointers;
mod ranges;
mod sequences;
mod tuples;
mod variants;

pub use inactive::NoTangent;
pub(crate) use inactive::inactive;
