//! The rules of further crates, one folder each.

#[cfg(feature = "glam")]
pub mod glam;
pub mod itertools;
#[cfg(feature = "libm")]
pub mod libm;
#[cfg(feature = "ndarray")]
pub mod ndarray;
#[cfg(feature = "smallvec")]
pub mod smallvec;

/// The traits of their methods.
pub mod methods {
    #[cfg(feature = "glam")]
    pub use super::glam::methods::*;
    pub use super::itertools::{IteratorHow as _, IteratorRules as _};
    #[cfg(feature = "ndarray")]
    pub use super::ndarray::methods::*;
    #[cfg(feature = "smallvec")]
    pub use super::smallvec::{SmallVecHow as _, SmallVecRules as _};
}
