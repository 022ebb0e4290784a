//! Closures get flat shadows where both ends agree on the shapes, and go through memory elsewhere.

use crate::records::Pair;
use ad_runtime::prelude::*;

#[differentiate]
pub fn twice<const N: usize>(step: impl Fn(&[f64; N]) -> [f64; N], start: [f64; N]) -> [f64; N] {
    step(&step(&start))
}

/// It cannot know the shape that the closure expects.
#[differentiate]
fn opaque<T: Tangent>(measure: impl Fn(&T) -> f64, items: &[T]) -> f64 {
    items.iter().map(|item| measure(item)).sum()
}

/// Its closure cannot know the shape that the caller has.
#[differentiate]
fn kept<T: Copy>(item: T) -> T {
    let same = |item: T| item;
    same(same(item))
}

cases! {
    fn both_ends_are_flat(x) {
        let [a, b] = twice(|y| [y[0] * y[1] * x[2], y[0].sin() + x[3]], [x[0], x[1]]);
        a * b
    }

    fn a_closure_is_borrowed_where_it_is_written(x) {
        twice(&|y: &[f64; 1]| [y[0] * x[1]], [x[0]])[0]
    }

    fn one_end_is_in_memory(x) {
        let pairs = [Pair { a: x[0], b: x[1] }, Pair { a: x[2], b: 2.0 }];
        opaque(|pair| pair.a * pair.b * x[3], &pairs) * kept(pairs[0]).b
    }

    fn one_closure_serves_a_call_and_a_rule(x) {
        let mix = |pair: Pair| Pair { a: pair.a * x[4], b: pair.a * pair.b };
        let first = mix(Pair { a: x[0], b: x[1] });
        Some(first).map(mix).map_or(0.0, |pair| pair.a * pair.b)
    }

    fn a_closure_writes_its_argument_and_its_capture(x) {
        let (mut total, mut pair) = (x[0], Pair { a: x[1], b: x[2] });
        let mut stir = |pair: &mut Pair, by: [f64; 2]| {
            total *= pair.a;
            pair.a = pair.b * by[0] + by[1];
        };
        stir(&mut pair, [x[3], 1.0]);
        stir(&mut pair, [2.0, x[4]]);
        total * pair.a
    }
}
