//! smallvec, and itertools' adapters.
#![allow(deprecated, reason = "code for older versions of itertools calls `tuple_combinations`")]

use ad_runtime::prelude::*;
use ad_tests::cases;
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

const POINT: [f64; 5] = [0.7, -1.4, 0.9, 2.1, -0.3];

/// Depends on each element in a way of its own.
#[differentiate]
fn weigh(values: &[f64]) -> f64 {
    values.iter().enumerate().map(|(i, value)| (0.3 * value + i as f64).sin()).sum()
}

cases! {
    fn small_vectors_spill_and_shrink(x) {
        let mut items: SmallVec<[f64; 3]> = smallvec![x[0], x[1] * x[2]];
        let mut more: SmallVec<[f64; 2]> = x.iter().map(|value| value.exp()).collect();
        items.push(more.swap_remove(1));
        items.insert(1, more.remove(0));
        items.extend(more.drain(1..));
        items.retain(|item| *item > 0.0);
        items.resize(7, x[3]);
        for item in &mut items {
            *item *= more[0];
        }
        items.sort_by(f64::total_cmp);
        let same: SmallVec<[f64; 4]> = smallvec![x[4]; 2];
        weigh(&items) + weigh(&same) + weigh(&SmallVec::<[f64; 8]>::from_slice(x).into_vec())
    }

    fn tuples_of_items(x) {
        let mut terms = x.iter().tuple_windows().map(|(a, b)| a * b).collect_vec();
        for (a, b, c) in x.iter().copied().circular_tuple_windows() {
            terms.push(a * b - c);
        }
        terms.extend(x.iter().tuples::<(_, _)>().map(|(a, b)| a / b));
        terms.extend(x.iter().tuple_combinations().map(|(a, b, c)| a * b + c));
        let (a, b) = x[3..].iter().collect_tuple().unwrap();
        weigh(&terms) * a + b
    }

    fn products_of_several_iterables(x) {
        let mut total = 0.0;
        for (i, a, power) in itertools::iproduct!(0..x.len(), x, 1..3) {
            total += (a * x[i].sin()).powi(power);
        }
        total
    }

    fn combinations_of_any_length(x) {
        let terms = |len| x.iter().copied().combinations(len).map(|group| weigh(&group).cos()).collect_vec();
        (0..9).map(|len| weigh(&terms(len))).sum()
    }

    fn pairings_and_orders(x) {
        let sorted = x.iter().map(|value| value.sin()).sorted_by(|a, b| a.total_cmp(b)).collect_vec();
        let grid = x.iter().cartesian_product(&sorted[..2]).map(|(a, b)| a * b).collect_vec();
        let mixed = grid.iter().interleave(x).copied().collect_vec();
        weigh(&mixed) + x.iter().zip_eq(&sorted).map(|(a, b)| a * b).sum1::<f64>().unwrap()
    }
}

#[test]
fn a_small_vector_has_the_tangent_of_a_vector() {
    #[derive(Tangent)]
    struct Path {
        steps: SmallVec<[f64; 2]>,
    }

    let path = Path { steps: smallvec![2.0, 3.0, 5.0] };
    assert_eq!(
        gradient!(|path| path.steps.iter().product::<f64>(), &path).steps,
        [15.0, 10.0, 6.0]
    );
}
