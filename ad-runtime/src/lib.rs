//! Automatic differentiation.

mod flag;
mod structure;
mod tangent;

pub use ad_macros::Tangent;
pub use tangent::{Tangent, TangentOf};

/// Everything that users write.
pub mod prelude {
    pub use crate::{Tangent, TangentOf};
}

#[doc(hidden)]
pub mod __private {
    pub use crate::flag::*;
    pub use crate::structure::*;
    pub use crate::tangent::private::*;
}
