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

/// Gives its argument as the point stored it, and the values there.
type Sample<'s> = &'s mut dyn FnMut(f64) -> Option<(f64, Vec<f64>)>;

impl Rung {
    fn central(x: f64, step: f64, sample: Sample) -> Option<Rung> {
        let ((low, below), (high, above)) = (sample(x - step)?, sample(x + step)?);
        Some(Rung { step: (high - low) / 2.0, below, above })
    }

    /// `above` is on the side of `step`. `below` continues a parabola from there past the point.
    fn one_sided((x, outputs): (f64, &[f64]), step: f64, sample: Sample) -> Option<Rung> {
        let (near, above) = sample(x + step)?;
        let (_, beyond) = sample(x + 2.0 * (near - x))?;
        let below = (0..outputs.len()).map(|i| 3.0 * (outputs[i] - above[i]) + beyond[i]).collect();
        Some(Rung { step: (near - x).abs(), below, above })
    }
}

/// The slope of each output at `x`, where the function has the values `outputs`.
///
/// `sample` gives its argument as the point stored it, perhaps in an `f32`, and the values there,
/// unless that is outside the function's domain.
pub fn slopes(
    x: f64,
    outputs: &[f64],
    mut sample: impl FnMut(f64) -> (f64, Option<Vec<f64>>),
) -> Vec<Estimate> {
    if !x.is_finite() {
        return vec![Estimate::UNKNOWN; outputs.len()];
    }
    let input_epsilon = if sample(x.next_up()).0 == x { SINGLE } else { f64::EPSILON };
    let size = if x.is_normal() { x.abs() } else { 1.0 };
    let smallest = f64::max(1e-7 * size.min(1.0), 4.0 * input_epsilon * size);
    let steps = std::iter::successors(Some(smallest), |step| Some(step * RATIO))
        .take_while(|&step| step < 0.5 * size.max(1.0));
    let mut sample = |x| {
        let (stored, values) = sample(x);
        Some((stored, values.filter(|values| values.len() == outputs.len())?))
    };
    let mut climb = |side: Option<f64>| {
        let rung = |step| match side {
            None => Rung::central(x, step, &mut sample),
            Some(side) => Rung::one_sided((x, outputs), side * step, &mut sample),
        };
        (side.unwrap_or(1.0), Vec::from_iter(steps.clone().map_while(rung)))
    };
    let mut ladders = vec![climb(None)];
    // Near the edge of the domain, only the steps to one side may be long enough.
    if ladders[0].1.len() < steps.clone().count() {
        ladders.extend([Some(1.0), Some(-1.0)].map(climb));
    }

    let estimate = |(index, &y): (usize, &f64)| {
        let by_ladder = |(side, ladder): &(f64, Vec<Rung>)| {
            let samples =
                ladder.iter().map(|rung| (rung.step, rung.below[index], rung.above[index]));
            let samples: Vec<_> = samples
                .filter(|(step, below, above)| ((above - below) / step).is_finite())
                .collect();
            let are_single = samples.iter().all(|&(_, _, above)| f64::from(above as f32) == above);
            let best = settle(x, y, if are_single { SINGLE } else { input_epsilon }, &samples);
            Estimate { slope: side * best.slope, ..best }
        };
        let known = ladders.iter().map(by_ladder).filter(|estimate| !estimate.slope.is_nan());
        known
            .min_by(|a, b| a.uncertainty().total_cmp(&b.uncertainty()))
            .unwrap_or(Estimate::UNKNOWN)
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
