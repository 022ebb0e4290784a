//! What the evals of nested derivatives share: gradient descent, and the choice of a mode.

use ad_runtime::prelude::*;

const FIRST_RATE: f64 = 1e-5;
/// A gradient or a step that is no longer than this ends the descent.
const TOLERANCE: f64 = 1e-5;
/// The rate doubles after this many good steps in a row, and halves after a bad one.
const STREAK: u32 = 10;

#[derive(Clone, Copy)]
pub enum Mode {
    Forward,
    Reverse,
}

/// A local minimum of `cost`, whose gradient is `slope`. It is NaN if there is no way to proceed,
/// because the cost or the gradient is not finite.
#[differentiate]
pub fn argmin<const N: usize>(
    cost: impl Fn([f64; N]) -> f64,
    slope: impl Fn([f64; N]) -> [f64; N],
    start: [f64; N],
) -> [f64; N] {
    let mut point = start;
    let mut lowest = cost(point);
    let mut gradient = slope(point);
    let mut rate = FIRST_RATE;
    let mut streak = 0;
    loop {
        let steepness = length(gradient);
        if !(lowest.is_finite() && steepness.is_finite()) {
            return [f64::NAN; N];
        }
        if steepness <= TOLERANCE || rate * steepness <= TOLERANCE {
            return point;
        }
        let mut trial = point;
        for i in 0..N {
            trial[i] -= rate * gradient[i];
        }
        let value = cost(trial);
        if value < lowest {
            point = trial;
            lowest = value;
            gradient = slope(point);
            streak += 1;
            if streak == STREAK {
                rate *= 2.0;
                streak = 0;
            }
        } else {
            rate /= 2.0;
            streak = 0;
        }
    }
}

/// It only decides when to stop.
#[differentiate(constant)]
fn length<const N: usize>(vector: [f64; N]) -> f64 {
    vector.iter().map(|x| x * x).sum::<f64>().sqrt()
}
