//! The derivatives of std. Each file mirrors the type or module that it covers.

pub mod adapters;
pub mod array;
mod attempt;
mod choices;
mod cloning;
pub mod collect;
pub mod conversions;
pub mod counted;
pub mod cow;
pub mod entry;
mod flatten;
pub mod functions;
pub mod heap;
mod indexing;
mod inherent;
pub mod into_iter;
pub mod iterator;
pub mod keyed;
pub mod maps;
mod numbers;
pub mod option;
pub mod parts;
pub mod pointers;
pub mod push;
pub mod ranges;
pub mod result;
pub mod slice;
pub mod sort;
mod splits;
pub mod stages;
mod sums;
pub mod tangent;
pub mod vec;

pub use indexing::Offset;
pub use sums::Accumulate;
