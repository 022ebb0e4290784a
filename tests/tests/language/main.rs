//! Derivatives flow through ordinary Rust: one module for each part of the language.

mod closures;
mod constants;
mod control;
mod custom_rules;
mod data;
mod generics;
mod modules;
mod mutation;
mod names;
mod nesting;
mod observers;
mod overloads;
mod patterns;
mod traits;
