//! The rules of other crates' functions.

mod complex;
mod floats;
pub mod functions;
#[cfg(feature = "nalgebra")]
mod nalgebra;
mod options;
mod slices;
mod vectors;

pub use floats::Scalar;

/// Every trait of rules. Each derivative's body imports them.
pub mod methods {
    pub use super::complex::{ComplexRules as _, ComplexRulesByPath as _};
    pub use super::floats::{Scalar as _, ScalarRules as _};
    #[cfg(feature = "nalgebra")]
    pub use super::nalgebra::methods::*;
    pub use super::options::{OptionRules as _, ResultRules as _};
    pub use super::slices::{
        SliceCopies as _, SliceCopiesWays as _, SliceParts as _, SlicePartsWays as _,
        VecCopies as _, VecParts as _,
    };
    pub use super::vectors::Push as _;
    pub use crate::dispatch::Reborrow as _;
}
