//! A call that reads a little of a large value does not put all of it on the tape.

use ad_runtime::last_tape_size;
use ad_runtime::prelude::*;
use ad_tests::{assert_close, check, direction};
use rayon::prelude::*;
use std::cell::Cell;
use std::collections::BTreeMap;

/// Ten times the input may take twenty times the tape, which grows by doubling.
#[track_caller]
fn assert_linear_tape(run: impl Fn(usize)) {
    let [small, large] = [100, 1_000].map(|n| {
        run(n);
        last_tape_size()
    });
    assert!(large < 20 * small, "{small} bytes grew to {large}");
}

thread_local!(static CLONES: Cell<usize> = const { Cell::new(0) });

#[derive(Tangent)]
struct Series {
    values: Vec<f64>,
    shift: usize,
}

impl Clone for Series {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Series { values: self.values.clone(), shift: self.shift }
    }
}

#[differentiate(checkpoint)]
fn relax(mut level: f64, series: &Series) -> f64 {
    for value in &series.values[series.shift..] {
        level = 0.9 * level + value.sin();
    }
    level
}

#[test]
fn checkpoints_share_a_copy_until_it_is_outdated() {
    #[differentiate]
    fn run(x: &[f64]) -> f64 {
        let (mut series, mut level) = (Series { values: x.repeat(20), shift: 0 }, x[0]);
        for turn in 0..30 {
            level = relax(level, &series).cos() * level + 0.1;
            match turn {
                9 => series.shift = 55,
                19 => series.values[59] *= level,
                _ => {}
            }
        }
        level
    }
    gradient!(run, &direction(3)[..]);
    assert_eq!(CLONES.get(), 3);
    check!(|x| run(x), direction(3));
}

#[test]
fn a_checkpoint_that_reads_little_is_taped() {
    #[differentiate(checkpoint)]
    fn step(history: &mut [f64], rates: &[f64], day: usize) {
        history[day + 1] = history[day] + rates[day];
    }
    #[differentiate]
    fn run(rates: &[f64]) -> f64 {
        let mut history = vec![0.0; rates.len() + 1];
        for day in 0..rates.len() {
            step(&mut history, rates, day);
        }
        history[rates.len()]
    }
    let size = |n| {
        assert_close("slopes", &gradient!(run, &vec![0.5; n][..]), &vec![1.0; n]);
        last_tape_size()
    };
    assert!(size(4_000) < 20 * size(400));
}

#[differentiate(vjp = look_up_vjp)]
fn look_up(x: f64, #[tangent(skip)] series: &Series, index: usize) -> [f64; 6] {
    [x * series.values[index]; 6]
}

fn look_up_vjp(_: f64, series: &Series, index: usize, bars: &[f64; 6]) -> (f64, TangentOf<usize>) {
    (series.values[index] * bars.iter().sum::<f64>(), index.zero_tangent())
}

#[differentiate(vjp = square_at_vjp)]
fn square_at(values: &[f64], #[tangent(skip)] index: usize) -> f64 {
    values[index] * values[index]
}

fn square_at_vjp(values: &[f64], index: usize, bar: &f64) -> Vec<f64> {
    let mut bars = vec![0.0; values.len()];
    bars[index] = 2.0 * values[index] * bar;
    bars
}

#[test]
fn custom_rules_keep_what_they_borrow_once() {
    let series = Series { values: direction(100), shift: 0 };
    let slope = gradient!(|x: f64| (0..100).map(|i| look_up(x, &series, i)[2]).sum::<f64>(), 0.5);
    assert_close("slope", &[slope], &[series.values.iter().sum()]);
    assert_eq!(CLONES.get(), 1);
    assert_linear_tape(|n| {
        let slopes =
            gradient!(|x: &[f64]| (0..n).map(|i| square_at(x, i)).sum::<f64>(), &vec![1.5; n]);
        assert_close("slopes", &slopes, &vec![3.0; n]);
    });
}

#[differentiate]
fn forces(x: &[f64]) -> f64 {
    let (mut stiffness, mut total) = (x.to_vec(), 0.0);
    for i in 0..x.len() {
        total += derivative!(|r: f64| stiffness[i] * r * r, 1.5);
        total += gradient!(|r: f64| (stiffness[i] * r).powi(2), 0.5);
        let pair = derivative!(|r: f64| (stiffness[i] * r, stiffness[i].powi(3) * r), 1.0);
        total += pair.0 + pair.1;
        if i == 20 {
            stiffness[30] *= 2.0;
        }
    }
    total
}

#[test]
fn inner_operators_keep_only_what_they_read() {
    check!(|x| forces(x), direction(40));
    assert_linear_tape(|n| {
        let mut want = vec![9.0; n];
        want[30] = 40.0;
        assert_close("slopes", &gradient!(forces, &vec![1.0; n][..]), &want);
    });
}

#[test]
fn short_parallel_loops_do_not_copy_their_captures_each_time() {
    #[differentiate]
    fn windows(x: &[f64], count: usize) -> f64 {
        let mut total = 0.0;
        for start in 0..count {
            total += (0..2_usize).into_par_iter().map(|i| x[2 * start + i].powi(2)).sum::<f64>();
        }
        total
    }
    let (x, count) = (vec![1.5; 40_000], 500);
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
        let slopes = gradient!(|x| windows(x, count), &x[..]);
        assert_close("slopes", &slopes[..2 * count], &vec![3.0; 2 * count]);
        // A copy for each lane of each loop would take a thousand times the input.
        assert!(last_tape_size() < 100 * size_of_val(&x[..]), "{} bytes", last_tape_size());
    });
}

#[test]
fn a_clone_of_a_map_costs_its_present_entries() {
    #[differentiate]
    fn sliding(x: &[f64]) -> f64 {
        let (mut window, mut total) = (BTreeMap::new(), 0.0);
        for (i, &value) in x.iter().enumerate() {
            window.insert(i, value);
        }
        window.retain(|&key, _| key < 3);
        for (i, &value) in x.iter().enumerate().skip(3) {
            let mut next = window.clone();
            next.insert(i, value);
            total += next.remove(&(i - 3)).unwrap().powi(2);
            window = next;
        }
        total + window.values().map(|value| value * value).sum::<f64>()
    }
    assert_linear_tape(|n| {
        assert_close("slopes", &gradient!(sliding, &vec![2.0; n][..]), &vec![4.0; n]);
    });
}

#[test]
fn a_clone_of_a_vector_costs_its_present_elements() {
    #[differentiate]
    fn shrunk(x: &[f64]) -> f64 {
        let (mut start, mut total) = (x.to_vec(), 0.0);
        start.truncate(2);
        for value in x {
            let (mut pushed, mut written) = (start.clone(), start.clone());
            pushed.push(*value);
            written[0] = pushed[2];
            total += written[0] * pushed[2] + written[1] - pushed[1];
        }
        total
    }
    assert_linear_tape(|n| {
        assert_close("slopes", &gradient!(shrunk, &vec![2.0; n][..]), &vec![4.0; n]);
    });
}

#[test]
fn a_sort_tapes_no_comparison() {
    #[differentiate]
    fn distance(a: f64, b: f64) -> f64 {
        (a - b).abs()
    }
    #[differentiate]
    fn nearest(x: &[f64]) -> f64 {
        let mut rest = x[1..].to_vec();
        rest.sort_unstable_by_key(|a| (1e3 * a) as i64);
        rest.sort_by(|a, b| distance(*a, x[0]).partial_cmp(&distance(*b, x[0])).unwrap());
        rest[0] * rest[1]
    }
    check!(|x| nearest(x), direction(6));
    gradient!(nearest, &direction(5_000)[..]);
    assert!(last_tape_size() < 200 * 5_000, "{} bytes", last_tape_size());
}
