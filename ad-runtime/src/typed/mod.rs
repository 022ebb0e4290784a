//! The engine on typed shadows. Each module uses only those before it in this order: `memory`,
//! `mode`, `gate`, `pack`, `shape`, `shadow`, `call`, `language`, `rules`, `operators`.
// Impls return pullbacks that capture less than their traits allow, which callers rely on.
#![allow(refining_impl_trait, clippy::type_complexity)]

mod call;
mod gate;
mod language;
mod memory;
mod mode;
mod operators;
#[cfg(feature = "nalgebra")]
mod pack;
mod rules;
mod shadow;
mod shape;

pub mod exports {
    pub use super::call::*;
    pub use super::gate::*;
    pub use super::language::*;
    pub use super::memory::Memory;
    pub use super::mode::*;
    pub use super::operators::*;
    pub use super::rules::*;
    pub use super::shadow::*;
    pub use super::shape::*;
    pub use crate::dispatch::{Probe, choose, hold, holding, late, never, probe};
    pub use crate::flag::{Flag, No, Yes, is, only_if, pick};
    pub use crate::real::{arithmetic as op, slopes};

    /// Takes the place of the crate's prelude, to run a program on this engine.
    pub mod prelude {
        pub use crate::tangent::{Tangent, TangentOf};
        pub use crate::{Real, stop_gradient};
        pub use ad_macros::{
            TypedTangent as Tangent, typed_derivative as derivative,
            typed_differentiate as differentiate, typed_gradient as gradient,
            typed_gradient_into as gradient_into, typed_hvp as hvp, typed_jvp as jvp,
            typed_value_and_gradient as value_and_gradient, typed_vjp as vjp,
        };
        #[cfg(feature = "nalgebra")]
        pub use ad_macros::{
            typed_hessian as hessian, typed_jacobian as jacobian,
            typed_value_and_jacobian as value_and_jacobian,
        };
    }
}
