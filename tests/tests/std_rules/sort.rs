use crate::{rows, weigh, weigh_rows};
use ad_runtime::prelude::*;
use std::cmp::Ordering;

cases! {
    fn by_comparison(x) {
        let mut v: Vec<f64> = (0..30).map(|i| x[i % 6] * (1.0 + 0.37 * (i / 6) as f64)).collect();
        v[3..].sort_by(|a, b| b.partial_cmp(a).unwrap());
        v[0] *= v[5];
        v[..9].sort_unstable_by(f64::total_cmp);
        v[..0].sort_by(f64::total_cmp);
        weigh(&v)
    }

    fn by_key_keeps_ties_in_order(x) {
        let mut v = x.to_vec();
        v.sort_by_key(|v| *v > 0.0);
        let mut table = rows(x);
        table.sort_unstable_by_key(|row| row.len());
        let first = weigh_rows(&table);
        table.sort_by_cached_key(|row| 9 - row.len());
        weigh(&v) * first + weigh_rows(&table)
    }

    fn comparisons_keep_their_side_effects(x) {
        let (mut v, mut seen) = (x.to_vec(), 0.0);
        v.sort_by(|a, b| {
            seen = 0.5 * seen + a * b.sin();
            a.total_cmp(b)
        });
        seen * v[1]
    }

    fn median(x) {
        let mut v = x.to_vec();
        let (below, middle, above) = v.select_nth_unstable_by(2, |a, b| a.total_cmp(b));
        *middle *= below[0] + above[1];
        weigh(&v)
    }

    fn by_the_order_of_the_elements(x) {
        let mut v: Vec<Ranked> = x.iter().map(|&v| Ranked(v)).collect();
        let ends = v.iter().min().unwrap().0 / v.iter().max().unwrap().0;
        v[..4].sort();
        v[2..].sort_unstable();
        ends * weigh(&v.iter().map(|v| v.0).collect::<Vec<_>>())
    }
}

#[derive(Tangent, PartialEq, PartialOrd)]
struct Ranked(f64);

impl Eq for Ranked {}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}
