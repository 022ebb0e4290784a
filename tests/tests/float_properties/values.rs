//! The inputs, and what it means for a slope to be right.

use ad_runtime::Real;
use fastrand::Rng;

/// The values at which some rule changes its behaviour, with both signs.
pub fn edges<T: Real>() -> Vec<T> {
    let (least, most, epsilon) = (T::min_positive_value(), T::max_value(), T::epsilon());
    let (one, three) = (T::one(), T::from_f64(3.0));
    let mut sizes = vec![least * epsilon, least / three, least, least.sqrt() / three, epsilon];
    sizes.extend([one - epsilon, one + epsilon, three / epsilon, most.sqrt() * three, most]);
    sizes.extend([0.0, 0.1, 0.5, 1.0, 2.0, 3.0, 3.7, 30.0, 700.0, f64::INFINITY].map(T::from_f64));
    sizes.into_iter().flat_map(|size| [size, -size]).chain([T::nan()]).collect()
}

/// An ordinary value, an edge value or one of any magnitude.
pub fn random<T: Real>(rng: &mut Rng, edges: &[T]) -> T {
    let unit = T::from_f64(2.0 * rng.f64() - 1.0);
    match rng.u8(..5) {
        0 => unit,
        1 | 2 => unit * T::from_f64(8.0),
        3 => edges[rng.usize(..edges.len())],
        _ => unit * T::max_value().powf(T::from_f64(2.05 * rng.f64() - 1.05)),
    }
}

pub fn widen<T: Real>(value: T) -> f64 {
    value.to_f64().unwrap()
}

/// The sign and the payload of a NaN are not defined.
pub fn is_same<T: Real>(got: T, want: T) -> bool {
    widen(got).to_bits() == widen(want).to_bits() || got.is_nan() && want.is_nan()
}

/// Whether a slope is accurate relative to its own size, as far as `T` has the range.
pub fn is_accurate<T: Real>(got: T, want: f64) -> bool {
    let tolerance = if size_of::<T>() == 4 { 1e-4 } else { 1e-11 };
    let most = widen(T::max_value());
    let (got, want) = (widen(got).clamp(-most, most), want.clamp(-most, most));
    (got - want).abs() <= tolerance * want.abs() + widen(T::min_positive_value())
}
