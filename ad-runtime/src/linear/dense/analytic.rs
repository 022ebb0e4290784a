//! Functions of a square matrix that a power series defines.
//!
//! Each runs an iteration of sums, products and solves on the matrix with its tangents. None looks
//! at eigenvectors, so repeated eigenvalues need no care.

use super::Rule;
use super::jet::{Dense, Plain};
use super::solve::{Lu, Solver};

#[derive(Clone, Copy)]
pub enum Analytic {
    Exp,
    Power(u32),
    Sqrt,
    Log,
}

impl Analytic {
    /// `None` where there is no principal root or logarithm.
    pub fn of(self, a: &Dense) -> Option<Dense> {
        match self {
            Analytic::Exp => Some(exp(a)),
            Analytic::Power(exponent) => Some(power(a, exponent)),
            Analytic::Sqrt => sqrt(a),
            Analytic::Log => log(a),
        }
    }

    fn along(self, a: &Dense, direction: Dense) -> Dense {
        let unknown = || a.unknown_from(0);
        self.of(&Dense::dual(a.clone(), [direction])).map_or_else(unknown, |result| result.lane(0))
    }
}

impl Rule<1, 1> for Analytic {
    fn push(&self, [a]: &[Dense; 1], _: &[Dense; 1], [da]: [Dense; 1]) -> [Dense; 1] {
        [self.along(a, da)]
    }

    /// The series has real coefficients, so the derivative at `aᵀ` is the transpose of that at `a`.
    fn pull(&self, [a]: &[Dense; 1], _: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 1] {
        [self.along(&a.transposed(), bar)]
    }
}

/// The largest sum of a column's magnitudes, which bounds that of a product by the product.
fn norm(matrix: &Plain) -> f64 {
    matrix.column_iter().map(|column| column.lp_norm(1)).fold(0.0, f64::max)
}

fn inverse(a: &Dense) -> Option<Dense> {
    let lu = a.value().clone().lu();
    lu.is_invertible().then(|| Solver::Lu(Lu::of(&lu)).solve(a, &Dense::identity(a.shape()), false))
}

fn power(a: &Dense, exponent: u32) -> Dense {
    match exponent {
        0 => Dense::identity(a.shape()),
        1 => a.clone(),
        _ if exponent.is_multiple_of(2) => power(&a.times(a), exponent / 2),
        _ => power(a, exponent - 1).times(a),
    }
}

/// By scaling and squaring. The series has four terms more than the value needs, one for each order.
fn exp(a: &Dense) -> Dense {
    const TERMS: u8 = 18;
    let halvings = (2.0 * norm(a.value())).log2().ceil().clamp(0.0, 1024.0) as i32;
    let (small, identity) = (a.scaled(0.5_f64.powi(halvings)), Dense::identity(a.shape()));
    let horner = |rest: Dense, k| &identity + &small.times(&rest).scaled(f64::from(k).recip());
    let series = (1..=TERMS).rev().fold(identity.clone(), horner);
    (0..halvings).fold(series, |half, _| half.times(&half))
}

/// By the iteration of Denman and Beavers, which tends to the root and to its inverse.
fn sqrt(a: &Dense) -> Option<Dense> {
    const MOST_STEPS: usize = 100;
    // Each step doubles the digits of the value, and the number of orders that are right.
    const SETTLED_STEPS: usize = 4;
    let size = if a.value().is_empty() { 1.0 } else { norm(a.value()) };
    let (mut root, mut inverse_root) = (a.scaled(size.recip()), Dense::identity(a.shape()));
    let mut settled = 0;
    for _ in 0..MOST_STEPS {
        let mean = |own: &Dense, other| Some((own + &inverse(other)?).scaled(0.5));
        let next = (mean(&root, &inverse_root)?, mean(&inverse_root, &root)?);
        let is_still = |old: &Dense, new: &Dense| {
            (new.value() - old.value()).norm() <= 1e-6 * new.value().norm()
        };
        settled += usize::from(
            settled > 0 || is_still(&root, &next.0) && is_still(&inverse_root, &next.1),
        );
        (root, inverse_root) = next;
        if settled == SETTLED_STEPS {
            return Some(root.scaled(size.sqrt()));
        }
    }
    None
}

/// Takes roots until the matrix is near the identity, and then sums `2 atanh((a - 1) / (a + 1))`.
fn log(a: &Dense) -> Option<Dense> {
    const TERMS: u8 = 14;
    let (identity, mut near, mut factor) = (Dense::identity(a.shape()), a.clone(), 2.0);
    if a.value().iter().any(|entry| entry.is_nan()) {
        return None;
    }
    while norm(&(near.value() - identity.value())) > 0.25 {
        (near, factor) = (sqrt(&near)?, 2.0 * factor);
    }
    let ratio = (&near - &identity).times(&inverse(&(&near + &identity))?);
    let square = ratio.times(&ratio);
    let horner =
        |rest: Dense, k: u8| &identity.scaled(f64::from(2 * k + 1).recip()) + &square.times(&rest);
    Some(ratio.times(&(0..TERMS).rev().fold(identity.zeros(), horner)).scaled(factor))
}
