//! The engine on typed shadows. Each case is ordinary use of the library.
#![allow(clippy::all, reason = "a case spells out the form that it tests")]

#[macro_use(cases)]
extern crate ad_tests;
extern crate ad_typed as ad_runtime;

/// Its entries are far enough apart that finite differences cross no comparison.
const POINT: [f64; 6] = [0.7, -1.4, 0.9, 2.1, -0.3, 1.6];

mod guards;
mod language;
mod libraries;
mod loops;
mod operators;
