//! Shadows with a shape, which generated code keeps in its variables, and what it does with them.
//!
//! Every operation here accepts every shape, and chooses its code when it is instantiated. So a shape
//! only ever decides speed, and never whether a program builds.
#![expect(clippy::type_complexity, reason = "the types are the computation")]

mod call;
mod closures;
mod convert;
mod floats;
mod hidden;
mod hints;
mod literals;
mod logs;
mod operators;
mod passing;
mod pieces;
mod piles;
mod pins;
mod positions;
mod reads;
mod register;
mod signature;
mod sites;
mod subscripts;
mod tables;
mod walks;
mod withdrawals;
mod writes;

pub use call::*;
pub use closures::*;
pub use convert::*;
pub use floats::*;
pub use hidden::*;
pub use hints::*;
pub use literals::*;
pub use logs::*;
pub use operators::*;
pub use passing::*;
pub use pieces::Divisible;
pub use piles::__ad_push;
pub use positions::Positions;
pub use reads::*;
pub use register::*;
pub use signature::*;
pub use sites::*;
pub use subscripts::*;
pub use tables::*;
pub use walks::*;
pub use writes::*;

/// The last field of a struct whose other fields have computed types. The compiler proves a struct
/// sized by its last field, at each use, and would compute that type every time.
#[derive(Clone, Copy)]
pub(crate) struct Closed;
