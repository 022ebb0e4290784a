//! Times a gradient through a root, and sparse derivatives of a five-point stencil.

use ad_runtime::prelude::*;
use echidna::sparse::{column_coloring, greedy_coloring};
use nalgebra::{DMatrix, DVector};
use num_traits::Float;
use peak_alloc::PeakAlloc;
use std::hint::black_box;
use std::time::Instant;

const BATCHES: usize = 12;
const BATCH_SECONDS: f64 = 0.05;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Prints and returns the seconds of one call, beside their ratio to `base`. They are the least of some
/// batches, and include what the kernel spends on fresh pages.
fn time<T>(name: &str, base: Option<f64>, mut call: impl FnMut() -> T) -> f64 {
    let mut batch = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(black_box(&mut call)())));
        start.elapsed().as_secs_f64() / f64::from(calls)
    };
    let calls = (BATCH_SECONDS / batch(1).min(batch(1))).ceil() as u32;
    let seconds = (0..BATCHES).map(|_| batch(calls)).fold(f64::INFINITY, f64::min);
    println!("  {name:<34} {:>10.3} ms {:>8.2}", seconds * 1e3, seconds / base.unwrap_or(seconds));
    seconds
}

/// Diffusion and a cubic reaction on a square with cold edges.
#[differentiate]
fn stencil<T: Float>(u: &[T], side: usize) -> Vec<T> {
    let mut rates = vec![T::zero(); u.len()];
    for i in 0..side {
        for j in 0..side {
            let cell = i * side + j;
            let here = u[cell];
            let mut rate = here * here * here + (here + here) + (here + here);
            if i > 0 {
                rate = rate - u[cell - side];
            }
            if j > 0 {
                rate = rate - u[cell - 1];
            }
            if j + 1 < side {
                rate = rate - u[cell + 1];
            }
            if i + 1 < side {
                rate = rate - u[cell + side];
            }
            rates[cell] = rate;
        }
    }
    rates
}

#[differentiate]
fn energy<T: Float>(u: &[T], side: usize) -> T {
    stencil(u, side).iter().zip(u).fold(T::zero(), |sum, (&rate, &u)| sum + rate * u)
}

fn field(side: usize) -> Vec<f64> {
    (0..side * side).map(|cell| 1.0 + 0.5 * (0.37 * cell as f64).sin()).collect()
}

fn jacobians(side: usize) {
    let (u, mut sparsity) = (field(side), Sparsity::default());
    println!("The Jacobian of {} unknowns, in plain calls", u.len());
    let plain = Some(time("plain", None, || stencil(&u, side)));
    HEAP.reset_peak_usage();
    time("finding the pattern too", plain, || sparse_jacobian!(|u: &[f64]| stencil(u, side), &u));
    time("with a reused pattern", plain, || {
        sparse_jacobian!(|u: &[f64]| stencil(u, side), &u, reuse = &mut sparsity)
    });
    println!("  {} colours, {:.0} MB of heap at most", sparsity.colors(), HEAP.peak_usage_as_mb());
}

/// echidna's pattern takes memory quadratic in the unknowns, so this grid is small.
fn beside_echidna(side: usize) {
    let (u, mut sparsity) = (field(side), Sparsity::default());
    let assert_agree = |ours: f64, theirs: f64| assert!((ours - theirs).abs() < 1e-9 * ours.abs());
    println!("The Jacobian of {} unknowns, beside echidna", u.len());
    let mut ours = || sparse_jacobian!(|u: &[f64]| stencil(u, side), &u, reuse = &mut sparsity);
    let (mut tape, _) = echidna::record_multi(|u| stencil(u, side), &u);
    let (_, pattern, entries) = tape.sparse_jacobian(&u);
    assert_agree(ours().values().iter().sum(), entries.iter().sum());
    let ((colours, count), base) = (column_coloring(&pattern), time("reused", None, ours));
    time("echidna, reused", Some(base), || {
        tape.sparse_jacobian_with_pattern(&u, &pattern, &colours, count, true)
    });
    let base = time("from nothing", None, || sparse_jacobian!(|u: &[f64]| stencil(u, side), &u));
    time("echidna, from nothing", Some(base), || {
        echidna::sparse_jacobian(|u| stencil(u, side), &u)
    });

    println!("The Hessian of {} unknowns, beside echidna", u.len());
    let mut ours = || sparse_hessian!(|u: &[f64]| energy(u, side), &u, reuse = &mut sparsity);
    let (tape, _) = echidna::record(|u| energy(u, side), &u);
    let (_, _, pattern, entries) = tape.sparse_hessian(&u);
    assert_agree(ours().lower_triangle().values().iter().sum(), entries.iter().sum());
    let ((colours, count), base) = (greedy_coloring(&pattern), time("reused", None, ours));
    time("echidna, reused", Some(base), || {
        tape.sparse_hessian_with_pattern(&u, &pattern, &colours, count)
    });
    let base = time("from nothing", None, || sparse_hessian!(|u: &[f64]| energy(u, side), &u));
    time("echidna, from nothing", Some(base), || echidna::sparse_hessian(|u| energy(u, side), &u));
}

#[differentiate]
fn imbalance(u: &[f64], load: &[f64]) -> Vec<f64> {
    stencil(u, load.len().isqrt()).iter().zip(load).map(|(rate, load)| rate - load).collect()
}

fn relax(load: &[f64], sweeps: usize) -> Vec<f64> {
    let mut u = vec![1.0; load.len()];
    (0..sweeps).for_each(|_| u.move_along(&imbalance(&u, load), -0.1));
    u
}

#[differentiate]
fn settled(load: &[f64], sweeps: usize) -> f64 {
    implicit!(|u: &[f64]| imbalance(u, load), relax(load, sweeps)).iter().map(|u| u * u).sum()
}

fn root(side: usize, sweeps: usize) {
    let load = field(side);
    let u = relax(&load, sweeps);
    println!("A root of {} unknowns after {sweeps} sweeps", u.len());
    let parts = time("solve, Jacobian and factors", None, || {
        let u = relax(&load, sweeps);
        if u.len() <= 64 {
            let jacobian: DMatrix<f64> = jacobian!(|u: &[f64]| imbalance(u, &load), &u);
            black_box(jacobian.lu().solve(&DVector::from_vec(u)));
        } else {
            black_box(ad_sparse::Factors::new(&sparse_jacobian!(
                |u: &[f64]| imbalance(u, &load),
                &u
            )));
        }
    });
    assert!(gradient!(|load: &[f64]| settled(load, sweeps), &load)[0] > 0.0);
    time("gradient", Some(parts), || gradient!(|load: &[f64]| settled(load, sweeps), &load));
}

fn main() {
    [250, 500, 1000].into_iter().for_each(jacobians);
    beside_echidna(100);
    for (side, sweeps) in [(2, 100), (7, 100), (150, 100), (150, 1000)] {
        root(side, sweeps);
    }
}
