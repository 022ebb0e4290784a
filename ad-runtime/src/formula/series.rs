//! Functions of a length that are smooth in its square, and so at the origin.

use super::Lifted;
use crate::number::Number;

const TERMS: usize = 14;

const INVERSE_FACTORIALS: [f64; 2 * TERMS] = {
    let (mut table, mut factorial, mut n) = ([1.0; 2 * TERMS], 1.0, 1);
    while n < table.len() {
        factorial *= n as f64;
        table[n] = 1.0 / factorial;
        n += 1;
    }
    table
};

/// The alternating series in `x` with these coefficients.
#[inline]
fn series<N: Number>(x: Lifted<N>, coefficient: impl Fn(usize) -> f64) -> Lifted<N> {
    (0..TERMS).rev().fold(Lifted::of(0.0), |sum, power| Lifted::of(coefficient(power)) - sum * x)
}

/// `cos r` and `sin r / r`, from the square of `r`.
#[inline]
pub fn cos_and_sinc<N: Number>(square: Lifted<N>) -> (Lifted<N>, Lifted<N>) {
    if square.value() < 0.25 {
        return (
            series(square, |k| INVERSE_FACTORIALS[2 * k]),
            series(square, |k| INVERSE_FACTORIALS[2 * k + 1]),
        );
    }
    let angle = square.sqrt();
    (angle.cos(), angle.sin() / angle)
}

/// `atan2(r, w) / r`, from the square of `r`.
#[inline]
pub fn angle_per_length<N: Number>(square: Lifted<N>, w: Lifted<N>) -> Lifted<N> {
    if w.value() > 0.0 && square.value() < 0.01 * w.value().powi(2) {
        return series(square / (w * w), |k| ((2 * k + 1) as f64).recip()) / w;
    }
    square.sqrt().atan2(w) / square.sqrt()
}
