use crate::{drain, weigh};
use std::{array, hint, iter, mem};

cases! {
    fn of_num_traits(x) {
        num_traits::pow(x[1], 3) * num_traits::abs(x[4]) + num_traits::signum(x[1]) * num_traits::pow(x[2], 0) * x[0]
    }

    fn extremes_of_ordered_values(x) {
        #[derive(ad_runtime::Tangent, Clone, Copy, PartialEq, PartialOrd)]
        struct Cost(f64);
        impl Eq for Cost {}
        impl Ord for Cost {
            fn cmp(&self, other: &Cost) -> std::cmp::Ordering {
                self.0.total_cmp(&other.0)
            }
        }
        let mut costs = Vec::from_iter(x.iter().map(|v| std::cmp::Reverse(Cost(v * v))));
        costs.sort();
        let (low, high) = (std::cmp::min(Cost(x[0]), Cost(x[1])), std::cmp::max(Cost(x[2]), Cost(x[3])));
        weigh(&[low.0, high.0, costs[0].0.0, costs[4].0.0])
    }

    fn memory(x) {
        let (mut a, mut b) = (x[0], 2.0);
        mem::swap(&mut a, &mut b);
        let (mut u, mut v) = (x[..2].to_vec(), x[2..].to_vec());
        mem::swap(&mut u, &mut v);
        mem::swap(&mut u[1], &mut v[0]);
        let old = mem::replace(&mut u[0], b * b) * mem::take(&mut v[1]);
        let taken = mem::take(&mut u);
        u.push(hint::black_box(old));
        let total = a * b + weigh(&taken) * weigh(&u) * weigh(&v);
        drop(v);
        total
    }

    fn choices_among_arguments(x) {
        let (low, high) = (x[0] - 9.0, x[1] + 9.0);
        let clamped = [
            num_traits::clamp(x[2], low, high),
            num_traits::clamp(20.0 + x[3], low, high),
            num_traits::clamp_min(low, x[4]),
            num_traits::clamp_max(high, x[5]),
            nalgebra::clamp(x[3] - 20.0, low, high),
        ];
        let larger = std::cmp::max_by(x[0], x[1], |a, b| a.total_cmp(b));
        let first = std::cmp::min_by([x[2], x[3]], [x[4], x[5]], |a, b| a[0].total_cmp(&b[0]));
        weigh(&clamped) * larger * first[1]
    }

    fn swaps_references(x) {
        let (mut a, mut b) = (x[0], x[1]);
        let (mut p, mut q) = (&mut a, &mut b);
        mem::swap(&mut p, &mut q);
        *p *= x[2];
        *q += x[3];
        weigh(&[a, b])
    }

    fn sources_of_items(x) {
        let squares: [f64; 3] = array::from_fn(|i| x[i] * x[i + 1]);
        let mut level = x[0];
        let counted = iter::from_fn(|| {
            level *= x[3];
            (level < 10.0).then_some(level)
        });
        drain(counted) * weigh(&squares)
            + drain(iter::zip(x, squares).map(|(a, b)| a * b))
            + drain(iter::once(x[1]).chain(iter::repeat_n(x[2], 2)).chain(iter::repeat(x[4])).take(5))
            + drain(iter::successors(Some(x[5]), |v| Some(v * x[0])).take(4))
    }

    fn repeated_rows_are_independent(x) {
        let mut table: Vec<Vec<f64>> = iter::repeat_n(vec![x[0], x[1]], 2).collect();
        table[1][0] *= x[2];
        weigh(&table[0]) * weigh(&table[1])
    }
}
