//! Arrays whose length is a const parameter, which are flat if the caller shows that to be short.

use ad_runtime::prelude::*;
use std::array;
use std::ops::{Add, Mul, Sub};

#[derive(Tangent, Clone, Copy)]
pub struct Vector<const N: usize>(pub [f64; N]);

#[differentiate]
impl<const N: usize> Add for Vector<N> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Vector(array::from_fn(|i| self.0[i] + other.0[i]))
    }
}

#[differentiate]
impl<const N: usize> Sub for Vector<N> {
    type Output = Self;

    fn sub(mut self, other: Self) -> Self {
        for i in 0..N {
            self.0[i] -= other.0[i];
        }
        self
    }
}

#[differentiate]
impl<const N: usize> Mul<f64> for Vector<N> {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Vector(self.0.map(|entry| entry * factor))
    }
}

#[differentiate]
impl<const N: usize> Vector<N> {
    fn dot(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }
}

#[differentiate]
fn mixed<const N: usize>(x: &[f64]) -> f64 {
    let v = Vector::<N>(array::from_fn(|i| x[i % 6] * x[(i + 1) % 6]));
    ((v + v * x[0]) - Vector([0.5; N])).dot(&v)
}

#[differentiate]
fn applied<const R: usize, const C: usize>(a: &[[f64; C]; R], v: &[f64; C]) -> [f64; R] {
    let mut image = [0.0; R];
    for i in 0..R {
        for j in 0..C {
            image[i] += a[i][j] * v[j];
        }
    }
    image
}

/// Its operators come from bounds.
#[differentiate]
pub fn midpoint<S: Add<Output = S> + Mul<f64, Output = S>>(a: S, b: S) -> S {
    (a + b) * 0.5
}

/// Its flat shape says nothing of `N`.
#[derive(Tangent, Clone, Copy)]
struct Gain<const N: usize>(f64);

#[differentiate]
fn beside_long_arrays<const N: usize>(short: [f64; N], at: usize) -> f64 {
    let mut rows = [[1.0; 5000]; N];
    rows[N - 1][at] *= short[0];
    rows[N - 1][at] * short[N - 1]
}

#[differentiate]
fn amplified<const N: usize>(gain: Gain<N>, at: usize) -> f64 {
    let mut samples = [gain.0; N];
    samples[at] *= gain.0;
    samples[at]
}

cases! {
    fn lengths_that_only_look_short(x) {
        beside_long_arrays([x[0], x[1]], 4321) * amplified(Gain::<9000>(x[2]), 8765)
    }

    fn short_lengths(x) {
        let (a, b) = (Vector([x[0], x[1], x[2]]), Vector([x[3], x[4], x[5]]));
        let long = Vector([x[0], x[1], x[2], x[3], x[4], x[5], x[0] * x[1], 2.0]);
        ((a + b * x[0]) - a * x[4]).dot(&b) + ((long + long * x[2]) - long).dot(&long)
    }

    fn lengths_that_no_argument_shows(x) {
        mixed::<0>(x) + mixed::<40>(x)
    }

    fn two_lengths(x) {
        let [a, b] = applied(&[[x[0], x[1], 1.0], [x[2], x[3], x[0]]], &[x[4], x[5], x[1]]);
        a * b + applied(&[[1.0, 2.0]; 30], &[a, b])[29]
    }

    fn operators_of_a_type_parameter(x) {
        let (a, b) = (Vector([x[0], x[1]]), Vector([x[2], x[3]]));
        let small = midpoint(nalgebra::Vector2::new(x[4], x[5]), nalgebra::Vector2::x());
        midpoint(a, b).dot(&a) * midpoint(x[4], x[0]) * small.norm()
    }
}
