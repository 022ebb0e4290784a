//! Flat shadows and live flags: that they are right, and that they are used.
#![allow(clippy::all, unused_braces, reason = "a case spells out the form that it tests")]

#[macro_use(cases)]
extern crate ad_tests;

/// Its entries are far enough apart that finite differences cross no comparison.
const POINT: [f64; 6] = [0.7, -1.4, 0.9, 2.1, -0.3, 1.6];

mod chains;
mod closures;
mod constants;
mod kernels;
mod laws;
mod lengths;
mod loops;
mod operators;
mod pins;
mod presumptions;
mod records;
mod respellings;
mod tables;
mod tape;
mod withdrawals;
