//! Iterator chains that become loops, and those whose result's type keeps them as calls.

use crate::records::Pair;
use ad_runtime::prelude::*;
use std::collections::VecDeque;

type Scalar = f64;

#[derive(Tangent)]
pub struct Signal {
    pub samples: Vec<f64>,
    pub energy: Scalar,
}

#[derive(Tangent)]
struct Others {
    queue: VecDeque<f64>,
    checked: Option<Vec<f64>>,
    total: Option<f64>,
    count: usize,
}

#[differentiate]
impl Signal {
    fn gain(&self) -> f64 {
        self.energy.sin()
    }

    fn filter(&mut self, rows: &[&[f64]]) {
        self.samples = rows
            .iter()
            .map(|row| row.iter().zip(&self.samples).map(|(a, b)| a * b).sum())
            .collect();
        self.energy = self.samples.iter().map(|sample| sample * self.gain()).product();
    }
}

cases! {
    fn results_whose_types_are_not_spelt(x) {
        let mut signal = Signal {
            samples: x.windows(2).map(|pair| pair[0] * pair[1]).collect(),
            energy: x.iter().sum(),
        };
        signal.filter(&[&x[1..], &x[..3]]);
        signal.energy * signal.samples[1]
    }

    fn a_move_closure_has_its_own_unspelt_sum(x) {
        let owned = x.to_vec();
        let scaled = move |gain: f64| Signal { samples: Vec::new(), energy: owned.iter().map(|a| a * gain).sum() };
        scaled(x[0]).energy
    }

    fn other_results_take_only_the_items_that_they_need(x) {
        let mut taken = 0;
        let others = Others {
            queue: x.iter().map(|a| a * a).collect(),
            checked: x.iter().map(|&a| { taken += 1; (a > 0.0).then_some(a) }).collect(),
            total: x.iter().map(|a| Some(a * x[0])).sum(),
            count: x.iter().map(|&a| usize::from(a > 0.0)).sum(),
        };
        assert!(others.checked.is_none());
        others.queue[1] * others.total.unwrap() * (taken + others.count) as f64
    }

    fn collected_items_have_parts_and_gaps(x) {
        let mut pairs: Vec<Pair> = x.iter().filter(|a| **a > 0.0).map(|&a| Pair { a, b: a * a }).collect();
        pairs[1].a *= x[1];
        pairs.push(pairs[0]);
        pairs[1].a * pairs[3].b * pairs[4].b
    }

    fn a_collected_borrow_is_written_through(x) {
        let mut values = x.to_vec();
        let all = values.iter_mut();
        let chosen: Vec<_> = all.into_iter().filter(|value| **value < 0.0).map(|value| value).collect();
        for value in chosen {
            *value *= x[0];
        }
        values[1] * values[4]
    }

    fn stages_with_state_and_stops(x) {
        let sums: Vec<f64> = x.iter().scan(x[5], |sum, a| { *sum = *sum * a + 1.0; Some(*sum) }).collect();
        let stopped = sums.iter().scan(1.0, |product, &a| { *product *= a; (a > 0.0).then_some(*product) });
        stopped.fold(0.0, |sum, a| sum + a)
            + x.iter().scan(0.0, |sum, &a| { *sum += a; (a < 2.0).then_some(*sum * a) }).sum::<f64>()
            * x.iter().take_while(|a| **a < 2.0).map_while(|&a| Some(a * a)).product::<f64>()
    }

    fn nested_chains_keep_their_names_apart(x) {
        let a = x[3];
        let early: f64 =
            (0..6).flat_map(|i| (0..i).map(move |j| x[i] * x[j])).take_while(|p| *p < 1.5).sum();
        let mut total: f64 = x.iter().flat_map(|a| x.iter().map(move |b| a * b)).map(|p| p * a).sum();
        for square in x.iter().map(|a| a * a).filter(|square| *square > 0.2) {
            if square > 4.0 {
                break;
            }
            total += square * a * format!("{a:.1}").len() as f64;
        }
        early * total
    }

    fn extremes_keep_the_first_least_and_the_last_greatest(x) {
        let sign = |a: f64| a > 0.0;
        let least = x.iter().map(|a| a * 2.0).min_by(|a, b| sign(*a).cmp(&sign(*b))).unwrap();
        let (at, most) = x.iter().enumerate().max_by(|a, b| sign(*a.1).cmp(&sign(*b.1))).unwrap();
        least * most * at as f64 * x.iter().copied().max_by(f64::total_cmp).unwrap()
    }
}
