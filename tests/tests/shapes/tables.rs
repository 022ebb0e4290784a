//! `map` and `collect` as loops, where the spelling or the type allows it.

use crate::records::Pair;
use ad_runtime::prelude::*;
use nalgebra::Vector3;

pub type Triple = [f64; 3];

#[differentiate]
pub fn stretched(triple: Triple, factor: f64) -> Triple {
    triple.map(|item| item * factor)
}

#[differentiate]
fn shifted(triple: &Triple, by: Pair) -> Triple {
    triple.map(|item| item * by.a + by.b)
}

#[differentiate]
fn table(x: &[f64]) -> Vec<Vec<f64>> {
    x[..2].iter().map(|a| x[2..].iter().map(|b| a * b).collect()).collect()
}

cases! {
    fn an_array_behind_an_alias(x) {
        let triple = shifted(&stretched([x[0], x[1], 2.0], x[2]), Pair { a: x[3], b: x[4] });
        triple[0] * triple[1] + triple[2]
    }

    fn other_receivers_of_map(x) {
        let (option, vector, mut factor) = (Some(x[0]), Vector3::new(x[1], x[2], 1.0), x[3]);
        let items = std::iter::once(x[4]).chain([x[5]]);
        factor *= x[0];
        let lazy = items.map(|item: f64| item * factor);
        option.map(|item| item.sin() * factor).unwrap_or(0.0)
            * vector.map(|item| item * factor).sum()
            * lazy.sum::<f64>()
    }

    fn collections_of_floats_records_and_rows(x) {
        let pairs = x
            .iter()
            .filter(|item| **item > 0.0)
            .map(|&a| Pair { a, b: a * x[1] })
            .collect::<Vec<_>>();
        let sums: Vec<f64> = table(x).iter().map(|row| row.iter().sum()).collect();
        pairs[1].b * pairs[3].a * sums[0] + sums[1]
    }

    fn pushes_after_pops_and_clones(x) {
        let mut pairs = Vec::with_capacity(2);
        for &a in x {
            pairs.push(Pair { a, b: a * a });
        }
        let (last, before) = (pairs.pop().unwrap_or_default(), pairs.clone());
        pairs.truncate(4);
        pairs.push(Pair { a: last.b, b: 1.0 });
        pairs[4].a * pairs[4].b * before[4].b * last.a
    }
}
