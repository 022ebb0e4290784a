//! A library as a user would publish it. Building it shows that generated code passes strict lints.
#![forbid(unsafe_code)]
#![deny(warnings, clippy::pedantic)]
#![deny(missing_docs, missing_debug_implementations, rust_2018_idioms, unreachable_pub)]
#![deny(trivial_casts, unused_lifetimes, unused_qualifications, unused_results)]

use ad_runtime::prelude::*;
use std::ops::Add;

pub use special::{log_sigmoid, softplus};

mod special {
    use ad_runtime::prelude::*;

    /// `ln(1 + e^x)`.
    #[differentiate(jvp = softplus_jvp)]
    #[must_use]
    pub fn softplus(x: f64) -> f64 {
        x.exp().ln_1p()
    }

    #[differentiate]
    #[allow(clippy::trivially_copy_pass_by_ref)]
    fn softplus_jvp(x: f64, dx: &f64) -> f64 {
        dx / (1.0 + (-x).exp())
    }

    /// `-ln(1 + e^-x)`.
    #[differentiate]
    #[must_use]
    pub fn log_sigmoid<T: Real>(x: T) -> T {
        -(-x).exp().ln_1p()
    }
}

/// An energy.
#[derive(Clone, Copy, Debug, Tangent)]
pub struct Energy(pub f64);

#[differentiate]
impl Add for Energy {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// An interaction between two particles.
#[differentiate]
pub trait Potential {
    /// The energy of a pair.
    fn pair(&self, distance: f64) -> Energy;

    /// The energy of particles on a line, or `None` if two coincide.
    fn total(&self, positions: &[f64]) -> Option<Energy> {
        let mut total = Energy(0.0);
        for (i, first) in positions.iter().enumerate() {
            for second in &positions[..i] {
                let distance = (first - second).abs();
                total = total + (distance > 0.0).then(|| self.pair(distance))?;
            }
        }
        Some(total)
    }
}

/// A bond whose parameters are private.
#[derive(Debug, Tangent)]
pub struct Morse {
    depth: f64,
    range: Range,
}

#[derive(Debug, Tangent)]
enum Range {
    Unit,
    Scaled { by: f64 },
}

#[differentiate]
impl Morse {
    /// A bond of unit range.
    #[must_use]
    pub fn new(depth: f64) -> Self {
        Self { depth, range: Range::Unit }
    }

    /// Sets the range.
    pub fn stretch(&mut self, by: f64) {
        self.range = Range::Scaled { by };
    }

    /// Moves particles one step downhill.
    ///
    /// # Errors
    ///
    /// If two particles coincide.
    pub fn relax(&self, positions: &mut [f64], step: f64) -> Result<(), &'static str> {
        let slopes = gradient!(|at: &[f64]| Some(self.total(at)?.0), positions).ok_or("overlap")?;
        for i in 0..positions.len() {
            positions[i] -= step * slopes[i];
        }
        Ok(())
    }
}

#[differentiate]
impl Potential for Morse {
    fn pair(&self, distance: f64) -> Energy {
        let scaled = match self.range {
            Range::Unit => distance,
            Range::Scaled { by } => distance / by,
        };
        Energy(self.depth * (1.0 - (1.0 - scaled).exp()).powi(2))
    }
}

/// The first two derivatives of the pair energy.
#[must_use]
pub fn slope_and_stiffness(bond: &Morse, distance: f64) -> (f64, f64) {
    (derivative!(|r| bond.pair(r).0, distance), hvp!(|r| bond.pair(r).0, distance, &1.0))
}
