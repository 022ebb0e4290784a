//! Checks a derivative against finite differences, and then times it against the plain function.

mod race;
mod random;

pub use ad_runtime::prelude;
pub use random::Rng;

use ad_runtime::Tangent;
use race::race;
use std::hint::black_box;

/// A gradient at one large point.
pub fn gradient<X: Tangent + Clone, G: Tangent>(
    name: &str,
    at: &X,
    plain: impl Fn(&X) -> f64,
    derivative: impl Fn(&X) -> G,
) {
    let got = derivative(at).to_flat();
    let n = got.len();
    assert_eq!(n, at.to_flat().len(), "{name}: length of the gradient");
    let sampled: Vec<usize> = (0..n).step_by(n / 48 + 1).collect();
    let want: Vec<f64> = sampled.iter().map(|&j| slope(&plain, at, &axis(n, j))[0]).collect();
    agree(name, &sampled.iter().map(|&j| got[j]).collect::<Vec<_>>(), &want, 1e-6);
    let v = ad_tests::direction(n);
    agree(name, &[got.iter().zip(&v).map(|(g, v)| g * v).sum()], &slope(&plain, at, &v), 1e-6);
    race(name, &|| sink(plain(black_box(at))), &|| sink(derivative(black_box(at))));
}

/// A Jacobian-vector product at one large point.
pub fn jvp<X: Tangent + Clone, V: Tangent, Y: Tangent, D: Tangent>(
    name: &str,
    at: &X,
    along: &V,
    plain: impl Fn(&X) -> Y,
    derivative: impl Fn(&X, &V) -> (Y, D),
) {
    agree(name, &derivative(at, along).1.to_flat(), &slope(&plain, at, &along.to_flat()), 1e-6);
    let forward = || sink(derivative(black_box(at), black_box(along)));
    race(name, &|| sink(plain(black_box(at))), &forward);
}

/// A small Jacobian at each of many points, each with data of its own.
pub fn jacobians<X: Tangent + Clone, D, Y: Tangent, J: Tangent>(
    name: &str,
    cases: &[(X, D)],
    plain: impl Fn(&X, &D) -> Y,
    derivative: impl Fn(&X, &D) -> J,
) {
    for (at, data) in cases.iter().step_by(cases.len() / 16 + 1) {
        let n = at.to_flat().len();
        let columns = (0..n).map(|j| slope(&|x| plain(x, data), at, &axis(n, j)));
        agree(name, &derivative(at, data).to_flat(), &columns.collect::<Vec<_>>().concat(), 1e-6);
    }
    race(name, &|| each(cases, &plain), &|| each(cases, &derivative));
}

/// A small Hessian at each of many points, each with data of its own.
pub fn hessians<X: Tangent + Clone, D, H: Tangent>(
    name: &str,
    cases: &[(X, D)],
    plain: impl Fn(&X, &D) -> f64,
    derivative: impl Fn(&X, &D) -> H,
) {
    for (at, data) in cases.iter().step_by(cases.len() / 8 + 1) {
        let x = at.to_flat();
        let first = |x: &[f64]| ad_tests::difference_gradient(|x| plain(&moved(at, x), data), x);
        let columns = (0..x.len()).map(|j| ad_tests::difference(first, &x, &axis(x.len(), j)));
        agree(name, &derivative(at, data).to_flat(), &columns.collect::<Vec<_>>().concat(), 1e-5);
    }
    race(name, &|| each(cases, &plain), &|| each(cases, &derivative));
}

fn sink<T>(value: T) {
    black_box(&value);
}

fn each<X, D, Y>(cases: &[(X, D)], f: &impl Fn(&X, &D) -> Y) {
    for (at, data) in black_box(cases) {
        sink(f(at, data));
    }
}

fn axis(len: usize, j: usize) -> Vec<f64> {
    (0..len).map(|i| f64::from(i == j)).collect()
}

fn moved<X: Tangent + Clone>(at: &X, values: &[f64]) -> X {
    let mut point = at.clone();
    point.set_flat(values);
    point
}

/// The step is short, so that it crosses no kink of a `max`.
fn slope<X: Tangent + Clone, Y: Tangent>(f: &dyn Fn(&X) -> Y, at: &X, v: &[f64]) -> Vec<f64> {
    const SHORTER: f64 = 0.01;
    let v: Vec<f64> = v.iter().map(|v| v * SHORTER).collect();
    let slope = ad_tests::difference(|x| f(&moved(at, x)).to_flat(), &at.to_flat(), &v);
    slope.iter().map(|s| s / SHORTER).collect()
}

/// Compares relative to the largest entry, which may not be zero.
fn agree(name: &str, got: &[f64], want: &[f64], tolerance: f64) {
    let scale = want.iter().fold(0.0_f64, |scale, w| scale.max(w.abs()));
    assert!(scale > 0.0, "{name}: the finite differences are all zero");
    let scaled = |values: &[f64]| values.iter().map(|v| v / scale).collect::<Vec<_>>();
    ad_tests::assert_within(name, &scaled(got), &scaled(want), tolerance);
}
