//! Systems that take the sparse factors. A dense matrix of the largest would not fit in memory.

use crate::{slopes, wavy};
use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, check};

#[differentiate]
fn flux(u: &[f64], source: &[f64]) -> Vec<f64> {
    let len = u.len();
    (0..len)
        .map(|i| 4.0 * u[i] + u[i].powi(3) - u[(i + 1) % len] - 0.3 * u[i / 2] - source[i])
        .collect()
}

#[differentiate]
fn energy(source: &[f64]) -> f64 {
    let u = implicit!(|u: &[f64]| flux(u, source), {
        let mut u = vec![0.0; source.len()];
        for _ in 0..60 {
            u.move_along(&flux(&u, source), -0.2);
        }
        u
    });
    u.iter().map(|u| u * u).sum()
}

#[test]
fn an_unsymmetric_system_has_two_orders() {
    check!(|x| energy(x), wavy(70));
}

/// Differences from the next unknown, and a full row and column that fix the mean.
#[differentiate]
fn bordered(u: &[f64], mean: f64) -> Vec<f64> {
    let (len, shift) = (u.len() - 1, u[u.len() - 1]);
    let mut rows: Vec<f64> =
        (0..len).map(|i| 2.0 * u[i] - u[(i + 1) % len] - u[(i + len - 1) % len] + shift).collect();
    rows.push(u[..len].iter().sum::<f64>() - mean * mean * len as f64);
    rows
}

#[test]
fn a_full_row_leaves_the_factors_sparse() {
    let level =
        |mean: f64| Vec::from_iter((0..=50_000).map(|i| f64::from(i < 50_000) * mean * mean));
    let got = gradient!(|p: f64| implicit!(|u: &[f64]| bordered(u, p), level(p))[7], 1.5);
    assert_within("slope", &[got], &[3.0], 1e-6);
}

/// `reaction u - u'' = load` on a ring.
#[differentiate]
fn ring(u: &[f64], #[tangent(skip)] reaction: f64, load: &[f64]) -> Vec<f64> {
    let len = u.len();
    let curve = |i: usize| 0.7 * (u[(i + 1) % len] - u[i]) + 0.7 * (u[(i + len - 1) % len] - u[i]);
    (0..len).map(|i| reaction * u[i] - curve(i) - load[i]).collect()
}

#[differentiate]
fn uniform(load: f64, #[tangent(skip)] [reaction, level]: [f64; 2]) -> f64 {
    let loads = vec![load; 300];
    implicit!(|u: &[f64]| ring(u, reaction, &loads), vec![level; 300])[0]
}

#[test]
fn a_singular_or_unsolved_system_gives_nan() {
    assert!(slopes!(|p| uniform(p, [0.0, 1.0]), 0.0).iter().all(|slope| slope.is_nan()));
    // The residual is a billionth of its terms, and yet the level is half of what it should be.
    assert!(slopes!(|p| uniform(p, [1e-9, 1.0]), 2e-9).iter().all(|slope| slope.is_nan()));
    assert_within("solved", &slopes!(|p| uniform(p, [1e-9, 2.0]), 2e-9), &[1e9; 2], 1e-5);
}

#[test]
fn the_tail_of_a_field_may_be_inexact() {
    #[differentiate]
    fn peak(strength: f64) -> f64 {
        let mut load = vec![0.0; 300];
        load[0] = strength;
        let u = implicit!(|u: &[f64]| ring(u, 5.0, &load), {
            // Forty sweeps leave most of the ring at exactly zero.
            let mut u = vec![0.0; 300];
            for _ in 0..40 {
                u.move_along(&ring(&u, 5.0, &load), -1.0 / 6.4);
            }
            u
        });
        u[0]
    }
    assert_close("a linear system", &slopes!(|p| peak(p), 2.0), &[peak(1.0); 2]);
}

#[test]
fn a_symmetric_system_may_have_any_signs() {
    #[differentiate]
    fn level(load: f64, #[tangent(skip)] [sign, reaction]: [f64; 2]) -> f64 {
        let loads = vec![load; 100];
        let signed = implicit!(
            |u: &[f64]| ring(u, reaction, &loads).iter().map(|row| sign * row).collect::<Vec<_>>(),
            vec![load / reaction; 100]
        );
        signed[3]
    }
    for [sign, reaction] in [[1.0, 2.0], [-1.0, 2.0], [1.0, -0.5]] {
        assert_close("slope", &slopes!(|p| level(p, [sign, reaction]), 3.0), &[1.0 / reaction; 2]);
    }
}
