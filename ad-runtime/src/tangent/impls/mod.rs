//! `Tangent` for the types of the standard library.

mod floats;
mod inactive;
mod maps;
mod pointers;
mod ranges;
mod sequences;
mod tuples;
mod variants;

pub use inactive::NoTangent;
pub(crate) use inactive::inactive;
