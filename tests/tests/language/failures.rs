//! Errors and early exits that carry floats.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::ops::ControlFlow;

macro_rules! bail {
    ($message:expr) => {
        return Err(String::from($message))
    };
}

macro_rules! ensure {
    ($condition:expr) => {
        if !$condition {
            bail!("violated");
        }
    };
}

#[test]
fn a_macro_returns_from_a_closure() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let logs = x.iter().map(|p| {
            if *p <= 0.0 {
                bail!("no probability");
            }
            Ok(p.ln())
        });
        logs.sum::<Result<f64, String>>().unwrap_or(-x[0] * x[0])
    }
    check!(|x| f(x), [0.5, -0.2], [0.5, 0.2]);
}

#[test]
fn a_macro_returns_after_a_write() {
    #[differentiate]
    fn grow(product: &mut f64, x: &[f64], i: usize) -> Result<f64, String> {
        *product *= x[i];
        ensure!(i == 0);
        match i {
            0 => Ok(product.sin()),
            _ => bail!("unreachable"),
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut product = 1.0;
        let mut step = |i: usize| -> Result<(), String> {
            product *= x[i];
            ensure!(i == 0);
            product *= 2.0;
            Ok(())
        };
        assert_eq!((step(0).is_ok(), step(1).is_ok()), (true, false));
        grow(&mut product, x, 0).unwrap() * grow(&mut product, x, 1).unwrap_or(3.0) * product
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn an_error_with_a_tangent_keeps_its_derivatives() {
    #[derive(Tangent)]
    struct Unfinished {
        last: f64,
    }
    #[differentiate]
    fn attempt(a: f64) -> Result<f64, Unfinished> {
        if a > 1.0 { Err(Unfinished { last: a * a }) } else { Ok(a) }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let matched = match attempt(x[1]) {
            Ok(value) | Err(Unfinished { last: value }) => value,
        };
        matched * attempt(x[0] * 2.0).unwrap_or_else(|error| error.last)
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn an_error_without_one_may_be_reported_and_passed_on() {
    #[derive(Debug)]
    enum Fault {
        Negative(f64),
        Large { value: f64, turn: usize },
    }
    #[differentiate]
    fn root(a: f64) -> Result<f64, Fault> {
        if a < 0.0 { Err(Fault::Negative(a)) } else { Ok(a.sqrt()) }
    }
    #[differentiate]
    fn relayed(a: f64) -> Result<f64, Fault> {
        match root(a) {
            Err(Fault::Negative(value)) if value < -1.0 => Err(Fault::Large { value, turn: 2 }),
            Err(other) => Err(other),
            Ok(value) => Ok(2.0 * value),
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let fallback = root(x[0])
            .unwrap_or_else(|error| format!("{error:?}").split('(').count() as f64 * x[0]);
        match relayed(x[0]) {
            Err(Fault::Large { value, turn }) if value < 0.0 => turn as f64 * x[1] * fallback,
            other => other.unwrap_or(x[1]) * fallback,
        }
    }
    check!(|x| f(x), [0.7, 1.3], [-1.7, 1.3]);
}

#[test]
fn control_flow_carries_both_payloads() {
    #[differentiate]
    fn fill(x: &[f64]) -> ControlFlow<f64, f64> {
        let level = x.iter().try_fold(0.0, |level, a| {
            let next = level + a * a;
            if next > 2.0 { ControlFlow::Break(level * a) } else { ControlFlow::Continue(next) }
        })?;
        ControlFlow::Continue(level * x[0])
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        match fill(x) {
            ControlFlow::Break(spill) => spill.sin(),
            ControlFlow::Continue(level) => level,
        }
    }
    check!(|x| f(x), [0.7, 1.3], [0.7, 0.3]);
}
