//! Placing a charge so that it steers a charged particle through the origin.

use ad_runtime::prelude::*;

use super::descent::Mode::{self, Forward, Reverse};
use super::descent::argmin;

const TIME_STEP: f64 = 0.1;
/// Some placings repel the particle for good. The eval's flights take a few hundred steps.
pub const MAX_STEPS: usize = 100_000;

/// The potential of two unit charges, one of which `control` lowers.
#[differentiate]
fn potential(x: f64, y: f64, control: f64) -> f64 {
    inverse_length(x - 10.0, y - (10.0 - control)) + inverse_length(x - 10.0, y)
}

#[differentiate]
fn inverse_length(x: f64, y: f64) -> f64 {
    1.0 / (x * x + y * y).sqrt()
}

#[differentiate]
fn potential_gradient(x: f64, y: f64, control: f64, mode: Mode) -> (f64, f64) {
    match mode {
        Forward => (
            derivative!(|x: f64| potential(x, y, control), x),
            derivative!(|y: f64| potential(x, y, control), y),
        ),
        Reverse => gradient!(|(x, y): (f64, f64)| potential(x, y, control), (x, y)),
    }
}

/// The squared distance from the origin at which the particle crosses the x axis, by Euler's
/// method. It is infinite if the particle never does.
#[differentiate]
pub fn squared_miss(control: f64, mode: Mode) -> f64 {
    let (mut x, mut y): (f64, f64) = (0.0, 8.0);
    let (mut speed_x, mut speed_y): (f64, f64) = (0.75, 0.0);
    for _ in 0..MAX_STEPS {
        let (slope_x, slope_y) = potential_gradient(x, y, control, mode);
        x += TIME_STEP * speed_x;
        y += TIME_STEP * speed_y;
        if y <= 0.0 {
            let crossing = x - y / speed_y * speed_x;
            return crossing * crossing;
        }
        speed_x -= TIME_STEP * slope_x;
        speed_y -= TIME_STEP * slope_y;
    }
    f64::INFINITY
}

pub fn best_control(start: f64, outer: Mode, inner: Mode) -> f64 {
    let slope = |[control]: [f64; 1]| match outer {
        Forward => [derivative!(|control: f64| squared_miss(control, inner), control)],
        Reverse => [gradient!(|control: f64| squared_miss(control, inner), control)],
    };
    argmin(|[control]| squared_miss(control, inner), slope, [start])[0]
}
