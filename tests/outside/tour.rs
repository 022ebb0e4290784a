//! Each kind of generated code, for `.ci/packages` to build in both editions, with the runtime
//! renamed and its default features off.
#![forbid(unsafe_code)]

use auto_diff::prelude::*;
use std::ops::Add;

#[derive(Clone, Copy, Debug, PartialEq, Tangent)]
#[tangent(self)]
struct Pair<T>(T, T);

#[differentiate]
impl Add for Pair<f64> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Pair(self.0 + other.0, self.1 + other.1)
    }
}

#[derive(Clone, Tangent)]
enum Spring<T> {
    Linear { stiffness: T, ends: Pair<T> },
    Slack,
}

#[differentiate]
trait Energy {
    fn energy(&self) -> f64;
}

#[differentiate(print)]
impl Energy for Spring<f64> {
    fn energy(&self) -> f64 {
        match self {
            Spring::Linear { stiffness, ends } => stiffness * (*ends + *ends).1.powi(2),
            Spring::Slack => 0.0,
        }
    }
}

#[differentiate(print)]
fn wave(x: &[f64], gain: f64) -> f64 {
    let mut total = 0.0;
    for entry in x {
        total += entry.sin();
    }
    gain.sin() + total
}

#[differentiate]
mod generic {
    use auto_diff::Real;

    pub fn squares<T: Real>(x: &[T]) -> impl Iterator<Item = T> + '_ {
        x.iter().map(|&x| x * x)
    }

    pub fn scaler(factor: f64) -> impl Fn(f64) -> f64 {
        move |x| factor * x
    }
}

#[differentiate(jvp = double_jvp)]
fn double(x: f64) -> f64 {
    x + x
}

#[differentiate]
fn double_jvp(_x: f64, dx: &f64) -> f64 {
    2.0 * dx
}

#[differentiate(checkpoint)]
fn step(state: &mut [f64]) {
    state[0] *= state[1];
}

#[differentiate(streaming)]
fn misfit(rate: f64, samples: &[f64]) -> f64 {
    samples.iter().map(|y| rate * y).sum()
}

#[differentiate]
fn fallible(x: &[f64]) -> Option<f64> {
    let mut state = vec![*x.first()?, *x.last()?];
    step(&mut state);
    Some(generic::scaler(state[0])(3.0))
}

fn main() {
    let spring = Spring::Linear { stiffness: 2.0, ends: Pair(0.0, 1.0) };
    let slopes = gradient!(|spring| (spring as &dyn Energy).energy(), &spring);
    assert_eq!(slopes.to_flat(), [4.0, 0.0, 16.0]);
    assert_eq!(gradient!(|spring| spring.energy(), &Spring::<f64>::Slack).to_flat(), []);

    assert_eq!(jvp!(|x: &[f64]| wave(x, 0.0), &[0.0, 0.0], &[1.0, 2.0]), (0.0, 3.0));
    assert_eq!(hvp!(|x: &[f32]| generic::squares(x).sum::<f32>(), &[3.0], &[1.0]), [2.0]);
    assert_eq!(derivative!(|x: f64| gradient!(|y: f64| double(y) * y, x), 5.0), 4.0);
    assert_eq!(vjp!(|rate| misfit(rate, &[1.0, 2.0]), 1.0, &2.0), (3.0, 6.0));
    assert_eq!(value_and_gradient!(fallible, &[2.0, 5.0][..]), Some((30.0, vec![15.0, 6.0])));

    let mut slope = 0.0;
    gradient_into!(|x: f64| x * stop_gradient(x), 3.0, &mut slope);
    assert_eq!(slope, 3.0);
    assert_eq!(gradient!(|p: f64| implicit!(|x: f64| x * x - p, p.sqrt()), 4.0), 0.25);
    assert_eq!(pullback!(|x: f64| x * x, 3.0).1(&2.0), 12.0);
    assert!(check_gradient!(double, 1.0).error < 1e-9);
}
