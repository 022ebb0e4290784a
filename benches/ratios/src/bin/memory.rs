//! Prints what gradients need of the heap, with and without `checkpoint` and `streaming`.
//!
//! It is a program of its own because it counts allocations, which would slow the other benchmarks.

use ad_runtime::prelude::*;
use peak_alloc::PeakAlloc;
use std::time::Instant;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const STATES: usize = 1000;
const STEPS_PER_CHECKPOINT: usize = 1000;
const DIMENSION: usize = 64;
const COMPONENTS: usize = 10;

/// Steps of a line of cells that diffuse and react.
#[differentiate]
fn advance(state: &mut [f64], rate: f64) {
    let n = state.len();
    let mut change = vec![0.0; n];
    for _ in 0..STEPS_PER_CHECKPOINT {
        for i in 1..n - 1 {
            let u = state[i];
            change[i] = state[i - 1] - 2.0 * u + state[i + 1] + rate * u * (1.0 - u);
        }
        for i in 0..n {
            state[i] += 1e-3 * change[i];
        }
    }
}

#[differentiate(checkpoint)]
fn advance_again_later(state: &mut [f64], rate: f64) {
    advance(state, rate);
}

#[differentiate]
fn simulate(start: &[f64], steps: usize, is_checkpointed: bool) -> f64 {
    let mut state = start.to_vec();
    for _ in 0..steps / STEPS_PER_CHECKPOINT {
        if is_checkpointed {
            advance_again_later(&mut state, 1e-3);
        } else {
            advance(&mut state, 1e-3);
        }
    }
    state.iter().sum()
}

/// A Gaussian mixture's log density, up to a constant. Each component has the logarithm of its weight,
/// its mean, and the rows of a triangular factor of its precision matrix.
#[differentiate]
fn log_density(mixture: &[f64], #[tangent(skip)] point: &[f64]) -> f64 {
    let d = point.len();
    let (mut offset, mut density) = (vec![0.0; d], 0.0);
    for component in mixture.chunks(1 + d + d * (d + 1) / 2) {
        let factor = &component[1 + d..];
        let (mut exponent, mut log_determinant) = (component[0], 0.0);
        for i in 0..d {
            offset[i] = point[i] - component[1 + i];
            log_determinant += factor[i * (i + 1) / 2 + i].ln();
        }
        for i in 0..d {
            let mut entry = 0.0;
            for j in 0..i + 1 {
                entry += factor[i * (i + 1) / 2 + j] * offset[j];
            }
            exponent -= 0.5 * entry * entry;
        }
        density += (exponent + log_determinant).exp();
    }
    density.ln()
}

#[differentiate]
fn taped(mixture: &[f64], #[tangent(skip)] points: &[f64]) -> f64 {
    points.chunks(DIMENSION).map(|point| log_density(mixture, point)).sum()
}

#[differentiate(streaming)]
fn streamed(mixture: &[f64], #[tangent(skip)] points: &[f64]) -> f64 {
    points.chunks(DIMENSION).map(|point| log_density(mixture, point)).sum()
}

/// Prints the heap's peak in a thread's first call, and the least time of three.
fn measure(what: &str, inputs: usize, run: impl Fn(&mut Vec<f64>) -> f64 + Sync) -> Vec<f64> {
    let measured = || {
        let mut gradient = vec![0.0; inputs];
        let mut timed = || {
            let start = Instant::now();
            std::hint::black_box(run(&mut gradient));
            start.elapsed()
        };
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        let (first, peak) = (timed(), HEAP.peak_usage() - before);
        let (seconds, megabytes) =
            (first.min(timed()).min(timed()).as_secs_f64(), peak as f64 / 1e6);
        let tape = ad_runtime::last_tape_size() as f64 / 1e6;
        println!("{what:<46} {seconds:>8.3} s {megabytes:>8.2} MB of heap {tape:>8.2} MB of tape");
        gradient
    };
    std::thread::scope(|scope| scope.spawn(measured).join().expect("it has not panicked"))
}

fn assert_agree(got: &[f64], want: &[f64]) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * (1.0 + b.abs());
    assert!(got.iter().zip(want).all(is_close), "the option has changed the gradient");
}

fn main() {
    let wave = |len| Vec::from_iter((0..len).map(|i| 0.1 + 0.05 * (0.37 * (i * i) as f64).sin()));
    let start = wave(STATES);
    for steps in [10_000, 100_000, 1_000_000] {
        let title = |how| format!("{steps} steps of {STATES} states, {how}");
        let gradient = |how, is_checkpointed| {
            measure(&title(how), STATES, |gradient| {
                gradient_into!(
                    |start| simulate(start, steps, is_checkpointed),
                    &start[..],
                    gradient
                )
            })
        };
        measure(&title("plain"), 0, |_| simulate(&start, steps, false));
        let checkpointed = gradient("checkpoint", true);
        // The tape of a million steps is too large for most machines.
        if steps < 1_000_000 {
            assert_agree(&checkpointed, &gradient("taped", false));
        }
    }

    let mixture = wave(COMPONENTS * (1 + DIMENSION + DIMENSION * (DIMENSION + 1) / 2));
    for count in [1000, 10_000] {
        let (points, mixture) = (wave(count * DIMENSION), &mixture[..]);
        let title = |how| format!("mixture at d = {DIMENSION}, {count} points, {how}");
        measure(&title("plain"), 0, |_| taped(mixture, &points));
        let want = measure(&title("taped"), mixture.len(), |gradient| {
            gradient_into!(|mixture| taped(mixture, &points), mixture, gradient)
        });
        let got = measure(&title("streaming"), mixture.len(), |gradient| {
            gradient_into!(|mixture| streamed(mixture, &points), mixture, gradient)
        });
        assert_agree(&got, &want);
    }
}
