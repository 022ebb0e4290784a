//! Derivatives flow through ordinary Rust: one module for each part of the language.

mod closures;
mod configurations;
mod constants;
mod control;
mod custom_rules;
mod data;
mod failures;
mod fidelity;
mod generics;
mod lookalikes;
mod macros;
mod modules;
mod mutation;
mod names;
mod nesting;
mod observers;
mod overloads;
mod paths;
mod patterns;
mod scalars;
mod slices;
mod std_traits;
mod ties;
mod traits;
mod wrappers;
