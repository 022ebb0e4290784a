use crate::{drain, weigh};
use ad_runtime::prelude::*;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// Only its rank orders it, so the heap has ties whose derivatives differ.
#[derive(Tangent)]
struct Job {
    rank: u8,
    cost: f64,
}

impl Ord for Job {
    fn cmp(&self, other: &Job) -> Ordering {
        self.rank.cmp(&other.rank)
    }
}

impl PartialOrd for Job {
    fn partial_cmp(&self, other: &Job) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Job {
    fn eq(&self, other: &Job) -> bool {
        self.rank == other.rank
    }
}

impl Eq for Job {}

cases! {
    fn pushes_and_pops_keep_ties_apart(x) {
        let (mut heap, mut total, mut random) = (BinaryHeap::new(), 0.0, fastrand::Rng::with_seed(1));
        for turn in 0..200 {
            if random.u8(..5) < 3 {
                heap.push(Job { rank: random.u8(..4), cost: x[turn % 6] * x[turn % 5] });
            } else if let Some(job) = heap.pop() {
                total = 0.9 * total + job.cost;
            }
        }
        total * heap.peek().unwrap().cost + drain(heap.iter().map(|job| job.cost))
    }

    fn is_extended_by_few_items_and_by_many(x) {
        let mut heap = BinaryHeap::new();
        for count in [0, 3, 20, 1, 2] {
            heap.extend((0..count).map(|i| Job { rank: (i * 7 % 5) as u8, cost: x[i % 6] * x[count % 6] }));
        }
        drain(heap.iter().map(|job| job.cost))
    }

    fn its_top_is_compared(x) {
        let mut heap = BinaryHeap::from([Job { rank: 2, cost: x[0] }]);
        let job = Job { rank: 1, cost: x[1] };
        if job < *heap.peek().unwrap() {
            heap.push(job);
        }
        heap.pop().unwrap().cost / heap.pop().unwrap().cost
    }

    fn is_collected_and_sorted(x) {
        let jobs = x.iter().zip([1, 3, 1, 2, 3, 1]).map(|(&cost, rank)| Job { rank, cost });
        let heap: BinaryHeap<Job> = jobs.collect();
        let top = heap.as_slice()[1].cost;
        top * weigh(&Vec::from_iter(heap.into_sorted_vec().into_iter().map(|job| job.cost)))
    }
}
