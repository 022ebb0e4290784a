//! The saddle point of `|x|² - |y|²`, by a descent in `x` through a whole ascent in `y`.

use ad_runtime::prelude::*;

use super::descent::Mode::{self, Forward, Reverse};
use super::descent::argmin;

pub type Point = [f64; 2];

#[differentiate]
fn payoff(x: Point, y: Point) -> f64 {
    (x[0] * x[0] + x[1] * x[1]) - (y[0] * y[0] + y[1] * y[1])
}

/// The `y` with the highest payoff against `x`.
#[differentiate]
fn best_reply(x: Point, start: Point, mode: Mode) -> Point {
    argmin(|y| -payoff(x, y), |y| reply_gradient(x, y, mode), start)
}

#[differentiate]
fn reply_gradient(x: Point, y: Point, mode: Mode) -> Point {
    match mode {
        Forward => [
            jvp!(|y: Point| -payoff(x, y), y, &[1.0, 0.0]).1,
            jvp!(|y: Point| -payoff(x, y), y, &[0.0, 1.0]).1,
        ],
        Reverse => gradient!(|y: Point| -payoff(x, y), y),
    }
}

#[differentiate]
fn highest_payoff(x: Point, start: Point, mode: Mode) -> f64 {
    payoff(x, best_reply(x, start, mode))
}

pub fn saddle_point(start: Point, outer: Mode, inner: Mode) -> [Point; 2] {
    let slope = |x: Point| match outer {
        Forward => [[1.0, 0.0], [0.0, 1.0]]
            .map(|axis: Point| jvp!(|x| highest_payoff(x, start, inner), x, &axis).1),
        Reverse => gradient!(|x| highest_payoff(x, start, inner), x),
    };
    let x = argmin(|x| highest_payoff(x, start, inner), slope, start);
    // The eval gives this last ascent the descent's mode.
    [x, best_reply(x, start, outer)]
}
