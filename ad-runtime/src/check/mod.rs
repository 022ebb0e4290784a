//! What `check_gradient!` calls: it compares each entry of the Jacobian with finite differences.

mod differences;
mod domain;
mod ties;

pub use ties::{compared, watched};

use crate::tangent::private::{check_writable, float_path};
use crate::tangent::{Tangent, TangentOf};
use differences::Estimate;
use domain::if_defined;
use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::fmt;
use std::panic::Location;

/// The worst slope that [`check_gradient!`](crate::check_gradient) found.
///
/// It displays as a sentence with the mode, the input, the output and both values. After a
/// mismatch, that also names each comparison of active values that was exactly tied.
///
/// ```
/// use ad_runtime::prelude::*;
///
/// #[differentiate(jvp = area_jvp)]
/// fn area(sides: [f64; 2]) -> f64 {
///     sides[0] * sides[1]
/// }
///
/// fn area_jvp(sides: [f64; 2], change: &[f64; 2]) -> f64 {
///     change[0] * sides[1] // The second term is missing.
/// }
///
/// let check = check_gradient!(area, [2.0, 3.0]);
/// assert_eq!(check.input, "[1]");
/// assert!(check.error > 0.99);
/// ```
#[derive(Clone, Debug)]
#[must_use = "a check asserts nothing by itself: compare its `error` with a tolerance"]
pub struct GradientCheck {
    /// How far the slope is from the finite differences, relative to the larger of the two.
    ///
    /// What the differences cannot resolve is not counted, so a right rule often gives exactly 0.
    /// It is infinite where either is not finite, and is never NaN.
    pub error: f64,
    /// The float of the point that the slope is by, such as `layers[2].bias[0]`. It is empty if
    /// the point is one float.
    pub input: String,
    output: String,
    mode: &'static str,
    slope: f64,
    estimate: f64,
    ties: BTreeSet<&'static Location<'static>>,
}

impl fmt::Display for GradientCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { error, input, output, mode, slope, estimate, ties } = self;
        write!(f, "the slope")?;
        for (word, path) in [("of", output), ("by", input)] {
            if !path.is_empty() {
                write!(f, " {word} `{path}`")?;
            }
        }
        write!(f, " is {slope:.6e} in {mode} mode and {estimate:.6e} by finite differences")?;
        write!(f, ": an error of {error:.1e}")?;
        for tie in ties {
            write!(f, "; the comparison at {}:{} was exactly tied", tie.file(), tie.line())?;
        }
        Ok(())
    }
}

/// The point of a check. The checker changes a copy of it, or of its target if it is a reference.
pub struct Checked<X>(pub X);

/// What the checker can make a copy of.
#[diagnostic::on_unimplemented(
    message = "`check_gradient!` changes a copy of its point, so `{Self}` has to be `Clone`"
)]
pub trait Perturbable: Tangent + ToOwned<Owned: Tangent> {}

#[diagnostic::do_not_recommend]
impl<T: Tangent + ToOwned<Owned: Tangent> + ?Sized> Perturbable for T {}

impl<T: Tangent + ?Sized> Checked<&T> {
    /// Checks a body that takes a reference.
    #[track_caller]
    pub fn check<Y: Tangent>(
        self,
        plain: impl Fn(&T) -> Y,
        forward: impl Fn(&T, &TangentOf<T>) -> Option<TangentOf<Y>>,
        reverse: impl Fn(&T, &TangentOf<Y>) -> Option<TangentOf<T>>,
        watched: impl Fn(&T),
    ) -> GradientCheck
    where
        T: Perturbable,
    {
        compare(self.0, plain, forward, reverse, watched)
    }
}

/// A trait, so that the method for references is found first.
pub trait CheckByValue<X> {
    /// Checks a body that takes its point by value.
    #[track_caller]
    fn check<Y: Tangent>(
        self,
        plain: impl Fn(X) -> Y,
        forward: impl Fn(X, &TangentOf<X>) -> Option<TangentOf<Y>>,
        reverse: impl Fn(X, &TangentOf<Y>) -> Option<TangentOf<X>>,
        watched: impl Fn(X),
    ) -> GradientCheck
    where
        X: Tangent + Clone;
}

impl<X> CheckByValue<X> for Checked<X> {
    fn check<Y: Tangent>(
        self,
        plain: impl Fn(X) -> Y,
        forward: impl Fn(X, &TangentOf<X>) -> Option<TangentOf<Y>>,
        reverse: impl Fn(X, &TangentOf<Y>) -> Option<TangentOf<X>>,
        watched: impl Fn(X),
    ) -> GradientCheck
    where
        X: Tangent + Clone,
    {
        compare(
            &self.0,
            |at| plain(at.clone()),
            |at, direction| forward(at.clone(), direction),
            |at, cotangent| reverse(at.clone(), cotangent),
            |at| watched(at.clone()),
        )
    }
}

/// A mode that is not to be checked gives `None`. `watched` runs the body for its ties.
#[track_caller]
fn compare<X: Perturbable + ?Sized, Y: Tangent>(
    at: &X,
    plain: impl Fn(&X) -> Y,
    forward: impl Fn(&X, &TangentOf<X>) -> Option<TangentOf<Y>>,
    reverse: impl Fn(&X, &TangentOf<Y>) -> Option<TangentOf<X>>,
    watched: impl Fn(&X),
) -> GradientCheck {
    let (mut moved, value) = (at.to_owned(), plain(at));
    check_writable("check_gradient!", &moved);
    let (inputs, outputs) = (at.to_flat(), value.to_flat());
    // Otherwise a body that failed with `None` or `Err` would pass.
    assert!(!outputs.is_empty(), "`check_gradient!` has nothing to check: no float in the result");
    assert!(!inputs.is_empty(), "`check_gradient!` has nothing to check: no float in the point");

    let rows: Vec<_> = (0..outputs.len())
        .map(|row| reverse(at, &axis(&value, row)).map(|slopes| slopes.to_flat()))
        .collect();
    let mut worst: Option<Entry> = None;
    for column in 0..inputs.len() {
        let estimates = differences::slopes(inputs[column], &outputs, |input| {
            let mut flat = inputs.clone();
            flat[column] = input;
            moved.set_flat(&flat);
            (moved.to_flat()[column], if_defined(|| plain(moved.borrow()).to_flat()))
        });
        let tangents = forward(at, &axis(at, column)).map(|slopes| slopes.to_flat());
        for (row, estimate) in estimates.into_iter().enumerate() {
            let entry = |mode, slope| Entry { row, column, mode, slope, estimate };
            let by_reverse = rows[row].as_ref().map(|slopes| entry("reverse", slopes[column]));
            let by_forward = tangents.as_ref().map(|slopes| entry("forward", slopes[row]));
            for entry in by_reverse.into_iter().chain(by_forward) {
                if worst.as_ref().is_none_or(|worst| entry.rank() > worst.rank()) {
                    worst = Some(entry);
                }
            }
        }
    }

    let Entry { row, column, mode, slope, estimate } = worst.expect("one mode is always checked");
    let error = estimate.error_of(slope);
    GradientCheck {
        error,
        ties: if error > 0.0 { active_ties(at, watched) } else { BTreeSet::new() },
        input: float_path(at, column),
        output: float_path(&value, row),
        mode,
        slope,
        estimate: estimate.slope,
    }
}

/// The comparisons that are tied at the point, and less often once one of its floats has moved.
fn active_ties<X: Perturbable + ?Sized>(
    at: &X,
    watched: impl Fn(&X),
) -> BTreeSet<&'static Location<'static>> {
    let (mut pending, mut found) = (ties::count(|| watched(at)), BTreeSet::new());
    let (mut moved, inputs) = (at.to_owned(), at.to_flat());
    for (column, input) in inputs.iter().enumerate() {
        if pending.is_empty() {
            break;
        }
        let mut flat = inputs.clone();
        flat[column] += 1e-4 * if input.is_normal() { input.abs() } else { 1.0 };
        moved.set_flat(&flat);
        let Some(nearby) = if_defined(|| ties::count(|| watched(moved.borrow()))) else { continue };
        let broken = pending.extract_if(.., |tie, count| nearby.get(tie).unwrap_or(&0) < count);
        found.extend(broken.map(|(tie, _)| tie));
    }
    found
}

/// One entry of the Jacobian, in one mode.
struct Entry {
    row: usize,
    column: usize,
    mode: &'static str,
    slope: f64,
    estimate: Estimate,
}

impl Entry {
    fn rank(&self) -> (f64, f64) {
        (self.estimate.error_of(self.slope), (self.slope - self.estimate.slope).abs())
    }
}

/// The direction of the value's float number `index`.
fn axis<T: Tangent + ?Sized>(value: &T, index: usize) -> TangentOf<T> {
    let mut direction = value.zero_tangent();
    let mut flat = direction.to_flat();
    flat[index] = 1.0;
    direction.set_flat(&flat);
    direction
}
