//! The input and output of the `particle` eval.
//!
//! A function's name gives the mode of the descent's derivative, and then that of the force.

use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::Fields;
use crate::objectives::descent::Mode::{self, Forward, Reverse};
use crate::objectives::particle::{MAX_STEPS, squared_miss};
use crate::timing::Runs;

pub const MODULE: Module = &[
    ("rr", |input| time(input, Reverse, Reverse)),
    ("ff", |input| time(input, Forward, Forward)),
    ("fr", |input| time(input, Forward, Reverse)),
    ("rf", |input| time(input, Reverse, Forward)),
];

fn time(input: &Value, outer: Mode, inner: Mode) -> Result<Evaluation, String> {
    let input = Fields::of("`input`", input)?;
    let (start, runs) = (input.get("w")?, Runs::read(input)?);
    if !squared_miss(start, inner).is_finite() {
        return Err(format!("with this `w` the particle misses the x axis for {MAX_STEPS} steps"));
    }
    let (control, timings) = runs.time(|| derivatives::particle(start, outer, inner));
    Ok(Evaluation::new(control, timings))
}
