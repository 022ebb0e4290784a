//! Functions of a length that are smooth in its square, and so at the origin.

use super::Lifted;
use crate::number::Number;

/// The alternating series in `x` with these coefficients.
fn series<N: Number>(x: Lifted<N>, coefficient: impl Fn(u32) -> f64) -> Lifted<N> {
    (0..14).rev().fold(Lifted::of(0.0), |sum, power| Lifted::of(coefficient(power)) - sum * x)
}

/// `cos r` and `sin r / r`, from the square of `r`.
pub fn cos_and_sinc<N: Number>(square: Lifted<N>) -> (Lifted<N>, Lifted<N>) {
    if square.value() < 0.25 {
        let inverse_factorial = |n: u32| (1..=n).map(f64::from).product::<f64>().recip();
        return (
            series(square, |k| inverse_factorial(2 * k)),
            series(square, |k| inverse_factorial(2 * k + 1)),
        );
    }
    let angle = square.sqrt();
    (angle.cos(), angle.sin() / angle)
}

/// `atan2(r, w) / r`, from the square of `r`.
pub fn angle_per_length<N: Number>(square: Lifted<N>, w: Lifted<N>) -> Lifted<N> {
    if w.value() > 0.0 && square.value() < 0.01 * w.value().powi(2) {
        return series(square / (w * w), |k| f64::from(2 * k + 1).recip()) / w;
    }
    square.sqrt().atan2(w) / square.sqrt()
}
