//! The code that goes through Enzyme. `build.py` compiles it once for each `--cfg kernel=".."`,
//! so that a derivative that Enzyme cannot take costs no other.

#![allow(dead_code, unused_imports, reason = "a kernel uses few of the objectives")]

mod allocator;
mod gradients;
mod jacobians;
mod kmeans;
#[path = "../../../gradbench-tool/src/objectives/mod.rs"]
mod objectives;
mod signatures;

use ad_runtime::prelude::*;

use objectives::descent::Mode::{Forward, Reverse};
use objectives::hello::square;
use objectives::particle::{best_control, squared_miss};
use objectives::saddle::saddle_point;

/// Enzyme's driver makes every function private, but leaves a static that points to one.
macro_rules! export {
    ($($name:literal: $signature:ident = $function:expr;)*) => {$(
        #[cfg(kernel = $name)]
        #[unsafe(export_name = concat!("kernel_", $name))]
        static KERNEL: signatures::$signature = $function;
    )*};
}

export! {
    "ba": Ba = jacobians::ba;
    "det": Counted = gradients::det;
    "gmm": Gmm = gradients::gmm;
    "hello": Scalar = |x| gradient!(square, x);
    "ht": Ht = jacobians::ht;
    "kmeans": Kmeans = kmeans::gradient_and_product;
    "llsq": Counted = gradients::llsq;
    "lse": Lse = gradients::lse;
    "lstm": Lstm = gradients::lstm;
    "ode": Counted = gradients::ode;
    "particle_miss": Scalar = |control| squared_miss(control, Forward);
    "particle_ff": Scalar = |start| best_control(start, Forward, Forward);
    "particle_fr": Scalar = |start| best_control(start, Forward, Reverse);
    "particle_rf": Scalar = |start| best_control(start, Reverse, Forward);
    "particle_rr": Scalar = |start| best_control(start, Reverse, Reverse);
    "saddle_ff": Saddle = |start| saddle_point(start, Forward, Forward);
    "saddle_fr": Saddle = |start| saddle_point(start, Forward, Reverse);
    "saddle_rf": Saddle = |start| saddle_point(start, Reverse, Forward);
    "saddle_rr": Saddle = |start| saddle_point(start, Reverse, Reverse);
}

/// Enzyme's driver wraps a function of this shape, though nothing calls the wrapper.
#[unsafe(no_mangle)]
extern "C" fn unused(_: *mut u8, _: *mut u8, _: *mut u8, _: *mut u8, _: *mut u8, _: *mut u8) {}
