//! Compares what the library makes of a program with what dual numbers do.

use crate::Dual;
use crate::limits::{deepest_kink, watched};
use crate::operators::{along, axis};
use std::panic::catch_unwind;

/// Relative to the largest number in the evaluation.
const TOLERANCE: f64 = 1e-10;
/// Past this, the tolerance could hide a fault.
const LARGEST_PEAK: f64 = 1e5;
/// The operators that the judge itself puts around a program.
const OWN_LEVELS: usize = 2;

/// One program: as written, under each operator, and over dual numbers.
pub struct Versions {
    pub plain: fn(&[f64]) -> f64,
    pub reverse: fn(&[f64]) -> (f64, Vec<f64>),
    pub forward: fn(&[f64], &[f64]) -> (f64, f64),
    pub second: fn(&[f64], &[f64]) -> Vec<f64>,
    pub exact: fn(&[Dual]) -> Dual,
}

#[derive(Default)]
struct Expected {
    value: f64,
    gradient: Vec<f64>,
    slope: f64,
    curvature: Vec<f64>,
    peak: f64,
    /// At a kink, second derivatives are those of a side that the library chooses.
    has_kink: bool,
}

fn wave(len: usize, phase: f64) -> Vec<f64> {
    (0..len).map(|index| 0.2 + 1.1 * (2.3 * index as f64 + phase).sin()).collect()
}

/// Kernels undo four turns at a time, so the lengths leave every remainder. The last has ties.
fn points() -> Vec<Vec<f64>> {
    let smooth = [3, 4, 5, 6, 7, 8, 13].map(|len| wave(len, 1.7 * len as f64));
    smooth.into_iter().chain([vec![0.5, -0.75, 0.5, 0.0, -0.75]]).collect()
}

/// `None` if the program panics at this point, runs too long, meets huge numbers, or has a kink inside
/// an operator of its own.
fn expect(exact: fn(&[Dual]) -> Dual, point: &[f64], direction: &[f64]) -> Option<Expected> {
    let lift = |values: &[f64]| values.iter().copied().map(Dual::constant).collect::<Vec<_>>();
    let mut expected = Expected::default();
    for (index, weight) in direction.iter().enumerate() {
        let evaluate = || {
            let mut value = 0.0;
            let partial = |x: &[Dual]| {
                let (y, slope) = along(exact, x, &axis(x.len(), index));
                value = y.value();
                slope
            };
            let (partial, curvature) = along(partial, &lift(point), &lift(direction));
            (value, partial.value(), curvature.value())
        };
        let ((value, partial, curvature), peak) = catch_unwind(|| watched(evaluate)).ok()?;
        if deepest_kink() > OWN_LEVELS {
            return None;
        }
        expected.has_kink |= deepest_kink() > 0;
        expected.value = value;
        expected.gradient.push(partial);
        expected.slope += partial * weight;
        expected.curvature.push(curvature);
        expected.peak = expected.peak.max(peak);
    }
    (expected.peak <= LARGEST_PEAK).then_some(expected)
}

impl Versions {
    fn compare(&self, point: &[f64], direction: &[f64], want: &Expected) -> Result<(), String> {
        let close = |what: &str, got: &[f64], exact: &[f64]| {
            let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= TOLERANCE * want.peak;
            (got.len() == exact.len() && got.iter().zip(exact).all(is_close))
                .then_some(())
                .ok_or_else(|| format!("{what}: got {got:?}, want {exact:?}"))
        };
        let plain = (self.plain)(point);
        let same = |what: &str, got: f64| {
            (got.to_bits() == plain.to_bits())
                .then_some(())
                .ok_or_else(|| format!("{what}: got {got:?}, want {plain:?}"))
        };
        close("plain value", &[plain], &[want.value])?;
        let (value, slope) = (self.forward)(point, direction);
        same("forward value", value)?;
        close("jvp", &[slope], &[want.slope])?;
        let (value, gradient) = (self.reverse)(point);
        same("reverse value", value)?;
        close("gradient", &gradient, &want.gradient)?;
        let curvature = (self.second)(point, direction);
        if want.has_kink { Ok(()) } else { close("hvp", &curvature, &want.curvature) }
    }

    /// `checked`, `flat` if every gradient is zero, `unusable` if no point is, or what is wrong.
    fn verdict(&self) -> String {
        let mut verdict = "unusable";
        for point in points() {
            let direction = wave(point.len(), 0.4);
            let Some(want) = expect(self.exact, &point, &direction) else { continue };
            let outcome = catch_unwind(|| self.compare(&point, &direction, &want));
            let outcome = outcome.unwrap_or_else(|panic| {
                let message = panic.downcast_ref::<String>().map(String::as_str);
                let message = message.or(panic.downcast_ref::<&str>().copied());
                Err(format!("panic: {}", message.unwrap_or_default()))
            });
            if let Err(fault) = outcome {
                return format!("{fault}, at {point:?}");
            }
            let is_flat = verdict != "checked" && want.gradient.iter().all(|&slope| slope == 0.0);
            verdict = if is_flat { "flat" } else { "checked" };
        }
        verdict.to_owned()
    }
}

/// A batch's `main`. It judges only the program that its argument names, as that one may crash.
pub fn judge(programs: &[Versions]) {
    let index = std::env::args().nth(1).and_then(|index| index.parse::<usize>().ok());
    print!("{}", programs[index.expect("the argument is a program's position")].verdict());
}
