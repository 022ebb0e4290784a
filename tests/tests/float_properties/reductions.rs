//! Sums, products and extremes of no element, of one and of several, as iterators and as loops.
#![allow(clippy::needless_range_loop, reason = "an indexed loop takes another path")]

use crate::values::{edges, is_accurate, is_same, random, widen};
use crate::wide::wide;
use ad_runtime::prelude::*;

/// The empty list, each edge value alone, each pair of them, and longer lists with many ties.
fn lists<T: Real>() -> Vec<Vec<T>> {
    let (edges, mut rng) = (edges::<T>(), fastrand::Rng::with_seed(2));
    let mut lists = vec![vec![]];
    for &first in &edges {
        lists.push(vec![first]);
        lists.extend(edges.iter().map(|&second| vec![first, second]));
    }
    for _ in 0..200 {
        let pool: Vec<_> = (0..rng.usize(1..8)).map(|_| random(&mut rng, &edges)).collect();
        lists.push((0..rng.usize(3..14)).map(|_| pool[rng.usize(..pool.len())]).collect());
    }
    lists
}

/// `name: |x| body => oracle;` where the oracle gives the gradient, or `None` if none is promised.
macro_rules! reductions {
    ($($name:ident: |$x:ident| $body:expr => $oracle:expr;)*) => {$(
        #[test]
        fn $name() {
            reductions!(@check f64, $x, $body, $oracle);
            reductions!(@check f32, $x, $body, $oracle);
        }
    )*};
    (@check $float:ident, $x:ident, $body:expr, $oracle:expr) => {{
        #[allow(dead_code)]
        type Float = $float;
        #[differentiate]
        fn reduce($x: &[$float]) -> $float {
            $body
        }
        check(reduce, |x, v| jvp!(reduce, x, v), |x| value_and_gradient!(reduce, x), $oracle);
    }};
}

fn check<T: Real>(
    plain: impl Fn(&[T]) -> T,
    forward: impl Fn(&[T], &[T]) -> (T, T),
    reverse: impl Fn(&[T]) -> (T, Vec<T>),
    oracle: impl Fn(&[f64]) -> Option<Vec<f64>>,
) {
    for x in lists::<T>() {
        let (value, gradient) = reverse(&x);
        assert!(is_same(value, plain(&x)), "reverse value at {x:?}: {value:?}");
        let (value, slope) = forward(&x, &vec![T::zero(); x.len()]);
        assert!(is_same(value, plain(&x)), "forward value at {x:?}: {value:?}");
        assert_eq!(gradient.len(), x.len());

        let Some(want) = oracle(&x.to_flat()) else { continue };
        assert!(slope.is_zero(), "a zero direction at {x:?} gives {slope:?}");
        for (index, &want) in want.iter().enumerate() {
            let axis: Vec<_> = (0..x.len()).map(|i| T::from_f64(f64::from(i == index))).collect();
            let slopes = [gradient[index], forward(&x, &axis).1];
            let is_right = slopes.iter().all(|&slope| is_accurate(slope, want));
            assert!(is_right, "at {x:?} the slopes by [{index}] are {slopes:?}, not {want:e}");
        }
    }
}

fn ones(x: &[f64]) -> Option<Vec<f64>> {
    Some(vec![1.0; x.len()])
}

/// Partial products of these factors stay within the range of `f32`.
fn other_factors(x: &[f64]) -> Option<Vec<f64>> {
    let spread: f64 = x.iter().filter(|x| **x != 0.0).map(|x| x.abs().ln().abs()).sum();
    let without = |index| {
        let others = x.iter().enumerate().filter(|(other, _)| *other != index);
        others.fold(wide(1.0), |product, (_, &factor)| product * wide(factor)).narrow()
    };
    (spread < widen(f32::MAX).ln() - 2.0).then(|| (0..x.len()).map(without).collect())
}

fn only(x: &[f64], winner: Option<usize>) -> Option<Vec<f64>> {
    Some((0..x.len()).map(|index| f64::from(Some(index) == winner)).collect())
}

/// Each tie halves what the earlier ones have, and the start of a fold is earlier than all.
fn shared_extreme(x: &[f64], sign: f64) -> Option<Vec<f64>> {
    let best = x.iter().map(|a| sign * a).fold(f64::NEG_INFINITY, f64::max);
    let winners = |part: &[f64]| part.iter().filter(|&a| sign * a == best).count() as i32;
    let share = |i: usize| {
        let has_rival = best == f64::NEG_INFINITY || winners(&x[..i]) > 0;
        0.5_f64.powi(winners(&x[i + 1..]) + i32::from(has_rival))
    };
    Some((0..x.len()).map(|i| if sign * x[i] == best { share(i) } else { 0.0 }).collect())
}

/// Where the bits that `max_by` or `min_by` returns are: the last of equals, or the first.
fn by_total_order(x: &[f64], is_max: bool) -> Option<Vec<f64>> {
    let mut order: Vec<_> = (0..x.len()).collect();
    order.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
    only(x, if is_max { order.last() } else { order.first() }.copied())
}

reductions! {
    sum: |x| x.iter().sum() => ones;
    sum_in_a_loop: |x| {
        let mut total = 0.0;
        for i in 0..x.len() {
            total += x[i];
        }
        total
    } => ones;
    sum_of_a_held_iterator: |x| {
        let terms = x.iter().copied();
        terms.sum()
    } => ones;

    product: |x| x.iter().product() => other_factors;
    product_in_a_loop: |x| {
        let mut total = 1.0;
        for i in 0..x.len() {
            total *= x[i];
        }
        total
    } => other_factors;
    product_of_a_held_iterator: |x| {
        let factors = x.iter().copied();
        factors.product()
    } => other_factors;

    max_by_folding: |x| x.iter().copied().fold(Float::NEG_INFINITY, |a, b| a.max(b))
        => |x| shared_extreme(x, 1.0);
    max_in_a_loop: |x| {
        let mut best = Float::NEG_INFINITY;
        for i in 0..x.len() {
            best = best.max(x[i]);
        }
        best
    } => |x| shared_extreme(x, 1.0);
    min_in_a_loop: |x| {
        let mut best = Float::INFINITY;
        for i in 0..x.len() {
            best = best.min(x[i]);
        }
        best
    } => |x| shared_extreme(x, -1.0);
    max_by: |x| x.iter().copied().max_by(|a, b| a.total_cmp(b)).unwrap_or(0.0)
        => |x| by_total_order(x, true);
    min_by: |x| x.iter().copied().min_by(|a, b| a.total_cmp(b)).unwrap_or(0.0)
        => |x| by_total_order(x, false);

    // The branch that is not taken contributes nothing, though its slope is NaN.
    guarded_logarithms: |x| {
        let mut total = 0.0;
        for i in 0..x.len() {
            let log = x[i].ln();
            total += if x[i] > 0.0 { log } else { 0.0 };
        }
        total
    } => |x| Some(x.iter().map(|&x| if x > 0.0 { 1.0 / x } else { 0.0 }).collect());
}
