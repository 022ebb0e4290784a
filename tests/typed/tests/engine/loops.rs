//! Each way of keeping a loop's records: that it is right, and that it is the one taken.

use crate::language::Table;
use ad_runtime::last_tape_size;
use ad_runtime::prelude::*;
use ad_tests::{assert_close, check};

const TURNS: usize = 10_000;

/// The bytes of tape that the last operator needed for each of `TURNS`.
fn bytes_a_turn() -> usize {
    last_tape_size() / TURNS
}

#[differentiate]
fn misfit(x: &[f64], turns: usize) -> f64 {
    let (mut total, scale) = (x[0], x[1].exp());
    for turn in 0..turns {
        total -= (scale * x[turn % x.len()] / (1.0 + turn as f64)).sin() * x[2];
    }
    total * total
}

#[test]
fn a_sum_keeps_no_log() {
    check!(|x| misfit(x, 40), crate::POINT);
    gradient!(|x| misfit(x, TURNS), &crate::POINT[..]);
    assert_eq!(bytes_a_turn(), 0);
}

#[test]
fn a_short_sum_over_much_memory_keeps_a_log() {
    let point = vec![0.5; TURNS];
    gradient!(|x: &[f64]| (0..100).fold(x[0], |y, _| misfit(x, 10) + y.sin()), &point[..]);
    assert!(bytes_a_turn() < 32, "a hundred copies of the point's adjoints would take 800 bytes");
    check!(|x| misfit(x, 9), ad_tests::direction(200));
}

#[test]
fn a_short_loop_needs_no_tape() {
    #[differentiate]
    fn dot(a: &[f64; 3], b: &[f64; 3]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }
    let (a, b) = ([1.0, 2.0, 3.0], [4.0, 5.0, 6.0]);
    assert_eq!(gradient!(|(a, b)| dot(a, b), &(a, b)), (b, a));
    assert_eq!(last_tape_size(), size_of_val(&(a, b)), "only the gradient is on the tape");
}

#[test]
fn a_simple_index_mut_costs_what_its_place_does() {
    #[differentiate]
    fn filled(x: &[f64], turns: usize) -> f64 {
        let mut table = Table { columns: 2, cells: vec![0.0; 4] };
        for turn in 0..turns {
            table[(turn % 2, 1)] = x[0];
        }
        table[(0, 1)] * table[(1, 1)]
    }
    assert_close("slopes", &gradient!(|x| filled(x, TURNS), &[3.0][..]), &[6.0]);
    assert!(bytes_a_turn() <= 16, "{} bytes", bytes_a_turn());
}

#[test]
fn a_constant_costs_no_tape() {
    #[differentiate]
    fn scaled(x: f64, data: &[f64]) -> f64 {
        x * data.iter().fold(0.0, |level: f64, datum| (level * datum).sin())
    }
    let data = vec![0.5; TURNS];
    gradient!(|x| scaled(x, &data), 2.0);
    assert_eq!(bytes_a_turn(), 0);
}

cases! {
    fn a_sum_inside_a_sum(x) {
        let mut total = 0.0;
        for turn in 0..12 {
            total += misfit(x, 20 + turn).sqrt() * x[turn % 6];
        }
        total.sin() * misfit(x, 15)
    }

    fn a_sum_whose_sources_change_later(x) {
        let mut rows = vec![x.to_vec(), vec![1.0, x[0]]];
        let mut total = 0.0;
        for turn in 0..30 {
            if turn % 7 == 3 {
                continue;
            }
            total += (rows[turn % 2][1] * rows[0][turn % 6]).cos();
        }
        rows[0][1] = total * rows[1][1];
        rows[0][1] * total
    }

    fn a_total_that_is_read_is_no_sum(x) {
        let mut total = x[0];
        for turn in 0..20 {
            total += (total * x[turn % 6]).sin() * x[1];
        }
        total
    }

    fn chains(x) {
        let mut values: Vec<f64> = x.iter().rev().skip(1).step_by(2).map(|v| v * x[0]).collect();
        for (value, pair) in values.iter_mut().zip(x.windows(2)) {
            *value *= pair[0] - pair[1];
        }
        let kept: f64 = x.iter().enumerate().filter(|(_, v)| **v > 0.0).map(|(i, v)| v * i as f64).sum();
        values.iter().product::<f64>() * kept + x.chunks(4).map(|chunk| chunk[0] * chunk[1]).sum::<f64>()
    }

    fn tables(x) {
        let row: [f64; 3] = std::array::from_fn(|i| x[i] * x[5 - i]);
        let grid: [[f64; 3]; 2] = std::array::from_fn(|i| std::array::from_fn(|j| row[i] * row[j]));
        let mut total = 0.0;
        for i in 0..2 {
            total = total * x[0] + grid[i].map(|entry| entry.sin())[2 - i];
        }
        total
    }
}
