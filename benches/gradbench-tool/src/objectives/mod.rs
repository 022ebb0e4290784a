//! What each eval differentiates, free of JSON and timing.

#![allow(clippy::needless_range_loop, reason = "the objectives are written as indexed kernels")]

pub mod ba;
pub mod descent;
pub mod det;
pub mod gmm;
pub mod hello;
pub mod ht;
pub mod kmeans;
pub mod llsq;
pub mod lse;
pub mod lstm;
pub mod ode;
pub mod particle;
pub mod saddle;
