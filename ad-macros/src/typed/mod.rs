//! The engine on typed shadows. A body passes through its modules in this order:
//!
//! `lower` (syntax to tree), `analysis::storage`, `differentiate` (tree to `steps`),
//! `analysis::liveness`, `print` (steps to tokens). `expand` puts bodies into items.

mod analysis;
mod differentiate;
pub mod expand;
mod names;
mod print;
mod steps;
