//! The evals of nested derivatives, against descents whose derivatives need no library.
//!
//! A descent stops a little short of the minimum, at a place that depends on each slope on the way.

use crate::driver::Tool;
use crate::inputs::{self, PAIRINGS};

/// The evals' gradient descent, in one dimension.
fn descend(cost: impl Fn(f64) -> f64, slope: impl Fn(f64) -> f64, mut x: f64) -> f64 {
    let (mut rate, mut streak) = (1e-5, 0);
    loop {
        let step = rate * slope(x);
        if slope(x).abs().min(step.abs()) <= 1e-5 {
            return x;
        }
        if cost(x - step) >= cost(x) {
            (rate, streak) = (rate / 2.0, 0);
        } else {
            x -= step;
            (rate, streak) = if streak == 9 { (rate * 2.0, 0) } else { (rate, streak + 1) };
        }
    }
}

/// Where the particle crosses the x axis under Coulomb's law.
fn crossing(control: f64) -> f64 {
    let (mut x, mut y, mut speed_x, mut speed_y) = (0.0, 8.0, 0.75, 0.0);
    while y + 0.1 * speed_y > 0.0 {
        let offsets: [(f64, f64); 2] = [(x - 10.0, y - 10.0 + control), (x - 10.0, y)];
        (x, y) = (x + 0.1 * speed_x, y + 0.1 * speed_y);
        for (dx, dy) in offsets {
            let push = 0.1 / dx.hypot(dy).powi(3);
            (speed_x, speed_y) = (speed_x + push * dx, speed_y + push * dy);
        }
    }
    x - y * speed_x / speed_y
}

#[test]
fn particle() {
    let slope = |w| crossing(w) * (crossing(w + 1e-6) - crossing(w - 1e-6)) / 1e-6;
    let expected = descend(|w| crossing(w).powi(2), slope, 0.0);
    assert!(crossing(expected).abs() < 1e-2);
    let mut tool = Tool::start();
    for pairing in PAIRINGS {
        let found = tool.output("particle", pairing, &inputs::particle()).as_f64().unwrap();
        assert!((found - expected).abs() < 1e-9, "{pairing} gives {found}, expected {expected}");
    }
}

#[test]
fn saddle() {
    // Both players descend a squared distance, so they go straight towards the origin.
    let distance = 1.0_f64.hypot(0.5);
    let shrinkage = descend(|r| r * r, |r| 2.0 * r, distance) / distance;
    let expected = [1.0, -0.5, 1.0, -0.5].map(|start| start * shrinkage);
    let mut tool = Tool::start();
    for pairing in PAIRINGS {
        let output = tool.output("saddle", pairing, &inputs::saddle());
        let found: [f64; 4] = serde_json::from_value(output).unwrap();
        let is_close = found.iter().zip(expected).all(|(x, y)| (x / y - 1.0).abs() < 1e-9);
        assert!(is_close, "{pairing} gives {found:?}, expected {expected:?}");
    }
}
