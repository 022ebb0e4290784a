//! Loops that walk their sequences.

use crate::records::Pair;
use std::collections::{BTreeMap, VecDeque};

cases! {
    fn adapters_change_the_order(x) {
        let (short, queue) = ([x[0], x[1], x[2], 2.0], VecDeque::from(x.to_vec()));
        let mut total = x[5];
        for ((index, a), (b, c)) in short.iter().enumerate().skip(1).zip(queue.iter().rev().zip(x)).rev() {
            total = (total * a + b * c).sin() * index as f64;
        }
        for (a, b) in x.iter().copied().step_by(2).zip(short).take(2) {
            total = (total * a + b).sin();
        }
        total
    }

    fn exits(x) {
        let (pairs, mut total) = ([Pair { a: x[0], b: x[1] }, Pair { a: x[2], b: x[3] }], x[4]);
        'rows: for (row, pair) in pairs.iter().enumerate() {
            for (column, value) in x.iter().enumerate() {
                if column == 1 {
                    continue;
                }
                if column > row + 2 {
                    continue 'rows;
                }
                total = (total * value).sin() + pair.a * pair.b;
            }
        }
        for value in [x[0], x[1], x[2]] {
            if value < 0.0 {
                return total * value;
            }
            total *= value;
        }
        total
    }

    fn an_array_is_copied_before_the_loop(x) {
        let mut values = [x[0], x[1], x[2]];
        for value in values {
            values = [values[1] * value, values[2], values[0]];
        }
        values[0] * values[1] * values[2]
    }

    fn other_iterators_beside_a_sequence(x) {
        let (map, mut values) = (BTreeMap::from([(1, x[0]), (2, x[1])]), x.to_vec());
        for (value, (window, (_, entry))) in values.iter_mut().zip(x.windows(2).zip(&map)) {
            *value *= window[1] * entry;
        }
        let mut total = 0.0;
        for whole in values.iter().zip(x.iter().map(|value| value * value)) {
            total += whole.0 * whole.1;
        }
        (1..).zip(&values).fold(total, |sum, (count, value)| sum.sin() + value * f64::from(count))
    }
}
