//! The derivative operators. Each that is running has an infinitesimal of its own.

use crate::Dual;
use std::cell::Cell;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Gives a level back, also on a panic.
struct Level(usize);

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.set(self.0);
    }
}

pub(crate) fn depth() -> usize {
    DEPTH.get()
}

/// The value of `f`, and its derivative along a direction.
pub fn along(f: impl FnOnce(&[Dual]) -> Dual, at: &[Dual], direction: &[Dual]) -> (Dual, Dual) {
    let level = Level(DEPTH.replace(DEPTH.get() + 1));
    let moved = at.iter().zip(direction).map(|(x, &v)| x.perturbed(level.0, v));
    f(&moved.collect::<Vec<_>>()).split(level.0)
}

pub(crate) fn axis(len: usize, index: usize) -> Vec<Dual> {
    (0..len).map(|other| Dual::constant(f64::from(other == index))).collect()
}

pub fn jvp(f: impl Fn(Dual) -> Dual, at: Dual, direction: &Dual) -> (Dual, Dual) {
    along(|x| f(x[0]), &[at], &[*direction])
}

pub fn stop_gradient(x: Dual) -> Dual {
    Dual::constant(x.value())
}

/// What a gradient can be taken at.
pub trait Point<F> {
    type Gradient;

    fn value_and_gradient(self, f: F) -> (Dual, Self::Gradient);
}

impl<F: Fn(&[Dual]) -> Dual> Point<F> for &[Dual] {
    type Gradient = Vec<Dual>;

    fn value_and_gradient(self, f: F) -> (Dual, Vec<Dual>) {
        let slopes = (0..self.len()).map(|index| along(&f, self, &axis(self.len(), index)).1);
        (along(&f, self, self).0, slopes.collect())
    }
}

impl<F: Fn(Dual) -> Dual> Point<F> for Dual {
    type Gradient = Dual;

    fn value_and_gradient(self, f: F) -> (Dual, Dual) {
        jvp(f, self, &Dual::constant(1.0))
    }
}

impl<F: Fn((Dual, Dual)) -> Dual> Point<F> for (Dual, Dual) {
    type Gradient = (Dual, Dual);

    fn value_and_gradient(self, f: F) -> (Dual, (Dual, Dual)) {
        let (value, slopes) = [self.0, self.1][..].value_and_gradient(|x: &[Dual]| f((x[0], x[1])));
        (value, (slopes[0], slopes[1]))
    }
}

#[macro_export]
macro_rules! value_and_gradient {
    ($f:expr, $at:expr) => {
        $crate::operators::Point::value_and_gradient($at, $f)
    };
}

#[macro_export]
macro_rules! gradient {
    ($f:expr, $at:expr) => {
        $crate::value_and_gradient!($f, $at).1
    };
}

#[macro_export]
macro_rules! derivative {
    ($f:expr, $at:expr) => {
        $crate::gradient!($f, $at)
    };
}

#[macro_export]
macro_rules! jvp {
    ($f:expr, $at:expr, $direction:expr) => {
        $crate::operators::jvp($f, $at, $direction)
    };
}

/// From a float to a float, the two products are the same.
#[macro_export]
macro_rules! vjp {
    ($f:expr, $at:expr, $weight:expr) => {
        $crate::jvp!($f, $at, $weight)
    };
}
