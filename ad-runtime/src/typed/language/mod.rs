//! What generated code calls for the language's own constructs.

mod arithmetic;
mod calls;
mod conversions;
mod copies;
mod exits;
mod indexing;
mod loans;
mod logs;
mod loops;
mod parts;
mod places;
mod sums;
mod tables;

pub use arithmetic::*;
pub use calls::*;
pub use conversions::*;
pub use copies::*;
pub use exits::*;
pub use indexing::*;
pub use loans::*;
pub use logs::*;
pub use loops::*;
pub use parts::*;
pub use places::*;
pub use sums::*;
pub use tables::*;
