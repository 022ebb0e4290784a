//! The judge of the random programs: each is compiled a second time with [`Dual`] for its floats.
//! This crate has no dependencies, so it cannot share a mistake with the library.

mod dual;
mod functions;
mod limits;
pub mod operators;
mod verdict;

pub use dual::Dual;
pub use limits::tick;
pub use verdict::{Versions, judge};

/// What a translated program sees in place of the library's prelude.
pub mod prelude {
    pub use crate::Dual as f64;
    pub use crate::operators::stop_gradient;
    pub use crate::{derivative, gradient, jvp, value_and_gradient, vjp};
}
