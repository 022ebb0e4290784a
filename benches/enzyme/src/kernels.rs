//! The functions that `build.py` links in. Each is null if Enzyme could not compile it.

use std::fmt;
use std::panic::resume_unwind;

use crate::signatures::*;

/// What a call of a null kernel unwinds with, since the shared evals expect no error from it.
pub struct Missing(&'static str);

impl fmt::Display for Missing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Enzyme could not compile the kernel `{}`", self.0)
    }
}

macro_rules! import {
    ($($name:ident: $signature:ty;)*) => {$(
        pub fn $name() -> $signature {
            unsafe extern "Rust" {
                #[link_name = concat!("kernel_", stringify!($name))]
                safe static KERNEL: Option<$signature>;
            }
            KERNEL.unwrap_or_else(|| resume_unwind(Box::new(Missing(stringify!($name)))))
        }
    )*};
}

import! {
    ba: Ba;
    det: Counted;
    gmm: Gmm;
    hello: Scalar;
    ht: Ht;
    kmeans: Kmeans;
    llsq: Counted;
    lse: Lse;
    lstm: Lstm;
    ode: Counted;
    particle_miss: Scalar;
    particle_ff: Scalar;
    particle_fr: Scalar;
    particle_rf: Scalar;
    particle_rr: Scalar;
    saddle_ff: Saddle;
    saddle_fr: Saddle;
    saddle_rf: Saddle;
    saddle_rr: Saddle;
}
