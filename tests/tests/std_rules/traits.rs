//! What std's iterators know of themselves, and when they let go of their borrows.

use crate::{drain, weigh};
use ad_runtime::prelude::*;
use std::collections::{HashMap, VecDeque};
use std::iter::{FusedIterator, repeat, repeat_with, successors};

#[differentiate]
fn fused(items: impl FusedIterator<Item = f64>) -> f64 {
    drain(items)
}

cases! {
    fn size_hints(x) {
        let mut pairs = x.iter().flat_map(|&a| [a, a * a]);
        let first = pairs.next().unwrap() * pairs.next_back().unwrap();
        assert_eq!(pairs.size_hint(), (10, Some(10)));
        let options = x.iter().flat_map(|&a| (a > 0.0).then(|| a * a));
        assert_eq!(options.size_hint(), (0, Some(6)));
        let powers = successors(Some(x[0]), |a| Some(a * x[0]));
        assert_eq!(powers.size_hint(), (1, None));
        first * drain(pairs) + drain(options) * drain(powers.take(3))
    }

    fn a_part_of_an_endless_iterator_has_a_length(x) {
        let mut value = 0.0;
        for (c, t) in x.iter().zip(repeat(x[0]).take(4)).rev() {
            value = value * t + c;
        }
        let squares = repeat_with(|| x[1] * x[1]).take(3);
        value * squares.len() as f64 * drain(squares)
    }

    fn adapters_stay_fused(x) {
        fused(x.iter().map(|a| a * a).filter(|a| *a > 0.1))
    }

    fn a_consumed_drain_frees_its_container(x) {
        let (mut list, mut queue) = (x.to_vec(), VecDeque::from(x.to_vec()));
        let mut map = HashMap::from([(0, x[0])]);
        let sum = list.drain(..2).sum::<f64>() * list[0];
        let front: Vec<f64> = queue.drain(..3).map(|a| a * sum).collect();
        queue.push_back(sum);
        let all: Vec<(i32, f64)> = map.drain().collect();
        map.insert(1, all[0].1 * queue[3]);
        weigh(&front) * weigh(&list) + map[&1]
    }
}
