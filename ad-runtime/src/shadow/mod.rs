//! What travels beside each of the user's values.
//!
//! Every value has the same type of shadow, so generated code moves shadows without knowing types.
//! A float's shadow is its tail of tangents. A value with parts has a link to a block, which has
//! one slot for each part. A constant has neither.

mod block;
mod context;
mod import;
mod keys;
mod read;
mod write;

pub use block::{Block, Keys, Link, Scalar, Slot, Snapshot, Tie};
pub(crate) use context::Sweep;
pub use context::{Cx, Message};
pub(crate) use import::Importer;
pub use read::{Shadow, Source};
pub use write::{Adjoint, may_be_pointer};
