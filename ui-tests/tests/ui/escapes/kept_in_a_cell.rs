use ad_runtime::prelude::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Mutex;

struct Best(Cell<f64>);

impl Best {
    fn offer(&self, cost: f64) -> bool {
        cost < self.0.replace(cost)
    }
}

struct History(Rc<RefCell<Vec<f64>>>);

fn record(history: &History, cost: f64) -> usize {
    history.0.borrow_mut().push(cost);
    1
}

fn store(slot: &Mutex<f64>, cost: f64) -> bool {
    *slot.lock().unwrap() = cost;
    true
}

#[differentiate]
fn by_a_method(x: f64, best: &Best) -> f64 {
    if best.offer(x) { best.0.get() } else { x }
}

#[differentiate]
fn in_a_comparison(x: f64, history: &History) -> f64 {
    if record(history, x) > 0 { history.0.borrow()[0] } else { x }
}

#[differentiate]
fn in_an_assertion(x: f64, slot: &Mutex<f64>) -> f64 {
    assert!(store(slot, x));
    *slot.lock().unwrap()
}

struct Shared(Mutex<f64>);

impl Shared {
    fn offer(&self, cost: f64) -> bool {
        store(&self.0, cost)
    }
}

#[differentiate]
fn behind_a_lock(x: f64, shared: &Shared) -> f64 {
    if shared.offer(x) { *shared.0.lock().unwrap() } else { x }
}

fn main() {}
