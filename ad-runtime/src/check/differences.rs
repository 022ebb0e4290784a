//! Finite differences that choose their own step, and know how far they can be trusted.
//!
//! No one step suits both a rate of 1e-9 and a phase of 1e6, so central differences are taken on a
//! ladder of steps. Each pair of neighbours is extrapolated to order four, and the spread of
//! neighbouring extrapolations measures their truncation and their noise.

/// Not a power of two, so that the roundings at two steps are unrelated.
const RATIO: f64 = 3.1;
/// How many roundings a function's value may be off by.
const ROUNDINGS: f64 = 8.0;
const SINGLE: f64 = f32::EPSILON as f64;

#[derive(Clone, Copy)]
pub struct Estimate {
    pub slope: f64,
    rounding: f64,
    spread: f64,
}

impl Estimate {
    const UNKNOWN: Estimate = Estimate { slope: f64::NAN, rounding: 0.0, spread: 0.0 };

    fn uncertainty(self) -> f64 {
        self.rounding + self.spread
    }

    /// The relative difference, less what the estimate cannot resolve.
    pub fn error_of(self, slope: f64) -> f64 {
        if !(slope.is_finite() && self.slope.is_finite()) {
            return f64::INFINITY;
        }
        let excess = (slope - self.slope).abs() - self.uncertainty();
        if excess > 0.0 { excess / slope.abs().max(self.slope.abs()) } else { 0.0 }
    }
}

/// The function on both sides of the point.
struct Rung {
    step: f64,
    below: Vec<f64>,
    above: Vec<f64>,
}

/// The slope of each output at `x`, where the function has the values `outputs`.
///
/// `sample` gives its argument as the point stored it, perhaps in an `f32`, and the values there.
pub fn slopes(
    x: f64,
    outputs: &[f64],
    mut sample: impl FnMut(f64) -> (f64, Vec<f64>),
) -> Vec<Estimate> {
    if !x.is_finite() {
        return vec![Estimate::UNKNOWN; outputs.len()];
    }
    let input_epsilon = if sample(x.next_up()).0 == x { SINGLE } else { f64::EPSILON };
    let size = if x.is_normal() { x.abs() } else { 1.0 };
    let smallest = f64::max(1e-7 * size.min(1.0), 4.0 * input_epsilon * size);
    let ladder: Vec<_> = std::iter::successors(Some(smallest), |step| Some(step * RATIO))
        .take_while(|&step| step < 0.5 * size.max(1.0))
        .map(|step| {
            let [(low, below), (high, above)] = [x - step, x + step].map(&mut sample);
            Rung { step: (high - low) / 2.0, below, above }
        })
        .filter(|rung| rung.below.len() == outputs.len() && rung.above.len() == outputs.len())
        .collect();

    let estimate = |(index, &y): (usize, &f64)| {
        let samples = ladder.iter().map(|rung| (rung.step, rung.below[index], rung.above[index]));
        let samples: Vec<_> =
            samples.filter(|(step, below, above)| ((above - below) / step).is_finite()).collect();
        let is_single = |value: f64| f64::from(value as f32) == value;
        let are_single = samples.iter().all(|sample| is_single(sample.1) && is_single(sample.2));
        settle(x, y, if are_single { SINGLE } else { input_epsilon }, &samples)
    };
    outputs.iter().enumerate().map(estimate).collect()
}

/// The best estimate from samples of one output, as `(step, below, above)` by rising step.
fn settle(x: f64, y: f64, epsilon: f64, samples: &[(f64, f64, f64)]) -> Estimate {
    let central = |(step, below, above): (f64, f64, f64)| (above - below) / (2.0 * step);
    let extrapolated = |pair: &[(f64, f64, f64)]| {
        let (near, far) = (central(pair[0]), central(pair[1]));
        near + (near - far) / ((pair[1].0 / pair[0].0).powi(2) - 1.0)
    };
    let estimates = samples.windows(4).map(|four| {
        let [finer, slope, coarser] = [0, 1, 2].map(|start| extrapolated(&four[start..]));
        let (step, below, above) = four[1];
        let magnitude = below.abs().max(above.abs()) + (x * slope).abs();
        Estimate {
            slope,
            rounding: ROUNDINGS * epsilon * magnitude / step,
            spread: (slope - finer).abs() + (slope - coarser).abs(),
        }
    });
    // A long step can jump over a narrow feature and look smooth, so it must agree with the short.
    let best = estimates.reduce(|best, next| {
        let agrees = (next.slope - best.slope).abs() <= 10.0 * best.uncertainty();
        if agrees && next.uncertainty() < best.uncertainty() { next } else { best }
    });
    let (Some(best), Some(&(step, below, above))) = (best, samples.last()) else {
        return Estimate::UNKNOWN;
    };
    // Differences that never settle, as at a jump, must not excuse every slope.
    let secant = (above - y).abs().max((below - y).abs()) / step;
    Estimate { spread: best.spread.min(1e-3 * secant.max(best.slope.abs())), ..best }
}
