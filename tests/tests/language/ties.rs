//! `check_gradient!` names the comparisons whose exact tie hides a slope.

use ad_runtime::prelude::*;

const FIRST: u32 = line!();

#[differentiate]
fn transformed(y: f64, power: f64, turn: usize) -> f64 {
    if y == 3.0 && turn == 0 && power == 1.0 {
        return y - 1.0;
    }
    (y.powf(power) - 1.0) / power
}

#[differentiate]
fn shortcuts<T: Real>(x: &[T], other: f64) -> T {
    let is_flat = x.iter().any(|value| value.abs() <= T::zero());
    let unused = T::one() >= T::from_f64(1.0);
    match other {
        2.0 if is_flat && unused => T::zero(),
        _ => x[0] * T::from_f64(other),
    }
}

/// The lines that a check names, counted from `FIRST`.
fn lines(check: &ad_runtime::GradientCheck) -> Vec<u32> {
    let line = |rest: &str| rest.split(' ').next().unwrap().parse::<u32>().unwrap() - FIRST;
    check.to_string().split("ties.rs:").skip(1).map(line).collect()
}

#[test]
fn a_shortcut_is_named_where_it_is_taken() {
    assert_eq!(lines(&check_gradient!(|power: f64| transformed(3.0, power, 0), 1.0)), [4]);
    assert_eq!(lines(&check_gradient!(|power: f64| transformed(3.0, power, 0), 1.5)), []);
}

#[test]
fn so_are_those_in_closures_and_patterns() {
    assert_eq!(
        lines(&check_gradient!(|x: &[f64]| shortcuts(&x[..1], x[1]), &[0.0, 2.0][..])),
        [12, 15]
    );
}
