//! Fits a damped oscillation to noisy samples, then checks and times the gradient.

use ad_runtime::prelude::*;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// The floats are the parameters. The name and the harmonic take no part in the gradient.
#[derive(Clone, Tangent)]
struct Oscillation {
    name: String,
    harmonic: u32,
    amplitude: f64,
    decay: f64,
    frequency: f64,
    phase: f64,
}

#[differentiate]
impl Oscillation {
    fn at(&self, time: f64) -> f64 {
        let angle = f64::from(self.harmonic) * self.frequency * time + self.phase;
        self.amplitude * (-self.decay * time).exp() * angle.cos()
    }

    fn mean_square_error(&self, #[tangent(skip)] samples: &[(f64, f64)]) -> f64 {
        let total: f64 = samples.iter().map(|&(time, y)| (self.at(time) - y).powi(2)).sum();
        total / samples.len() as f64
    }
}

fn oscillation(name: &str, [amplitude, decay, frequency, phase]: [f64; 4]) -> Oscillation {
    Oscillation { name: name.to_owned(), harmonic: 2, amplitude, decay, frequency, phase }
}

/// The largest difference from central differences, relative to the largest entry.
fn gradient_error(model: &Oscillation, samples: &[(f64, f64)]) -> f64 {
    const STEP: f64 = 1e-6;
    let gradient = gradient!(|model| model.mean_square_error(samples), model).to_flat();
    let error_at = |index: usize, step: f64| {
        let (mut moved, mut flat) = (model.clone(), model.to_flat());
        flat[index] += step;
        moved.set_flat(&flat);
        moved.mean_square_error(samples)
    };
    let difference = |index| (error_at(index, STEP) - error_at(index, -STEP)) / (2.0 * STEP);
    let errors =
        gradient.iter().enumerate().map(|(index, slope)| (slope - difference(index)).abs());
    errors.fold(0.0, f64::max) / gradient.iter().map(|slope| slope.abs()).fold(0.0, f64::max)
}

fn fastest<T>(mut run: impl FnMut() -> T) -> Duration {
    let time = |_| {
        let start = Instant::now();
        black_box(run());
        start.elapsed()
    };
    (0..500).map(time).min().unwrap_or_default()
}

fn main() {
    let (truth, start) =
        (oscillation("truth", [1.5, 0.4, 1.3, 0.6]), oscillation("start", [1.0, 0.2, 1.2, 0.3]));
    let noise = |index: i32| 0.02 * f64::from(index * index).sin();
    let sample = |index: i32| (0.005 * f64::from(index), noise(index));
    let samples: Vec<_> =
        (0..1000).map(sample).map(|(time, noise)| (time, truth.at(time) + noise)).collect();

    let mut fit = Oscillation { name: "fit".to_owned(), ..start.clone() };
    for _ in 0..2000 {
        let gradient = gradient!(|model| model.mean_square_error(&samples), &fit);
        fit.move_along(&gradient, -0.1);
    }

    println!("       amplitude   decay  frequency   phase  mean square error");
    for model in [&start, &fit, &truth] {
        let Oscillation { name, amplitude, decay, frequency, phase, .. } = model;
        let error = model.mean_square_error(&samples);
        println!(
            "{name:<6} {amplitude:9.4} {decay:7.4} {frequency:10.4} {phase:7.4} {error:18.2e}"
        );
    }
    println!(
        "\ngradient's error against finite differences: {:.1e}",
        gradient_error(&start, &samples)
    );

    let plain = fastest(|| black_box(&start).mean_square_error(&samples));
    let both = fastest(|| {
        value_and_gradient!(|model| model.mean_square_error(&samples), black_box(&start))
    });
    println!(
        "value and gradient: {both:.1?}, or {:.1} plain calls of {plain:.1?}",
        both.div_duration_f64(plain)
    );
}
