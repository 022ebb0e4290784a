//! The square of a number, which only checks that the protocol works.

use ad_runtime::prelude::*;

#[differentiate]
pub fn square(x: f64) -> f64 {
    x * x
}
