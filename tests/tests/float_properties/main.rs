//! What the manual promises of the float rules, at every edge value and at random ones, in `f32`
//! and `f64`, in both modes, and in loops as well as outside them.

mod reductions;
mod rules;
mod values;
mod wide;
