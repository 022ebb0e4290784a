//! What travels beside each of the user's values.
//!
//! Every value has the same type of shadow, so generated code moves shadows without knowing types.
//! A float's shadow is its tail of tangents. A value with parts has a link to a block, which has
//! one slot for each part. A constant has neither.

mod block;
mod context;
mod import;
pub(crate) mod keys;
mod memo;
mod messages;
mod read;
mod reuse;
mod table;
mod write;

pub use block::{Block, Link, Scalar, Slot, Snapshot, Tie};
pub use context::Cx;
pub(crate) use context::Sweep;
pub(crate) use import::Importer;
pub use memo::{Basis, Memo, Span};
pub use messages::{Mailbox, Message, Offering};
pub use read::{Shadow, Source};
pub(crate) use reuse::{CallSite, Mirror, is_same_tail};
pub use table::Table;
pub use write::{Adjoint, may_be_pointer};
