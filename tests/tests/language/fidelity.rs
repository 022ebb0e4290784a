//! A derivative drops its temporaries, and panics, where the function does.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::panic::{UnwindSafe, catch_unwind, set_hook, take_hook};

#[derive(Default)]
struct Cache(RefCell<HashMap<usize, f64>>);

#[test]
fn a_borrow_of_a_cell_ends_where_it_does_in_the_function() {
    #[differentiate]
    fn weighted(value: f64, order: usize, cache: &Cache) -> f64 {
        let first = if let Some(weight) = cache.0.borrow().get(&order) {
            weight * value
        } else {
            cache.0.borrow_mut().insert(order, 1.5);
            value
        };
        cache.0.borrow_mut().insert(order + 1, 2.5);
        let mut total = match cache.0.borrow().get(&order) {
            Some(weight) => weight * first,
            None => first,
        };
        let next = cache.0.borrow()[&(order + 1)];
        for weight in cache.0.borrow().get(&order).into_iter() {
            total *= weight * value;
        }
        cache.0.borrow_mut().remove(&(order + 1));
        total * next
    }
    #[differentiate]
    fn f(x: &[f64], cache: &Cache) -> f64 {
        weighted(x[0], 1, cache) * weighted(x[1], 1, cache)
    }
    check!(|x| f(x, &Cache::default()), [0.7, 1.3]);
}

#[test]
fn a_panic_names_the_line_that_it_does_in_the_function() {
    #[track_caller]
    fn rank(value: f64) -> usize {
        assert!(value > 0.0);
        1
    }
    #[differentiate]
    fn f(x: &[f64], fault: usize) -> f64 {
        let mut rows = [x.to_vec()];
        match fault {
            0 => x[0] * x.iter().find(|a| **a > 10.0).unwrap(),
            1 => x[0] * x[x.len()],
            2 => rows[0][fault].sin(),
            3 => rows[0].remove(fault),
            4 => x[0].clamp(x[1], x[0]),
            5 => {
                let index = rank(-x[0]);
                x[index]
            }
            _ => {
                assert!(rows[0].pop().is_none());
                x[0]
            }
        }
    }
    thread_local!(static LINE: Cell<u32> = const { Cell::new(0) });
    fn line<T>(run: impl FnOnce() -> T + UnwindSafe) -> u32 {
        assert!(catch_unwind(run).is_err());
        LINE.take()
    }
    let report = take_hook();
    set_hook(Box::new(move |panic| {
        LINE.set(panic.location().map_or(0, |location| location.line()));
        report(panic);
    }));
    let x = &[0.7, 1.3][..];
    let plain = Vec::from_iter((0..7).map(|fault| line(|| f(x, fault))));
    let derived = Vec::from_iter((0..7).map(|fault| line(|| gradient!(|x| f(x, fault), x))));
    assert_eq!(derived, plain);
}
