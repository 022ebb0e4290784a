//! The input and output of the `saddle` eval.
//!
//! A function's name gives the mode of the descent's gradient, and then that of the ascent's.

use serde_json::Value;

use super::{Evaluation, Module};
use crate::derivatives;
use crate::input::Fields;
use crate::objectives::descent::Mode::{self, Forward, Reverse};
use crate::timing::Runs;

pub const MODULE: Module = &[
    ("rr", |input| time(input, Reverse, Reverse)),
    ("ff", |input| time(input, Forward, Forward)),
    ("fr", |input| time(input, Forward, Reverse)),
    ("rf", |input| time(input, Reverse, Forward)),
];

fn time(input: &Value, outer: Mode, inner: Mode) -> Result<Evaluation, String> {
    let input = Fields::of("`input`", input)?;
    let (start, runs) = (input.array("start")?, Runs::read(input)?);
    let (points, timings) = runs.time(|| derivatives::saddle(start, outer, inner));
    Ok(Evaluation::new(points.concat(), timings))
}
