//! A parallel loop's derivative keeps to what rayon promises of threads and of pieces.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, direction};
use rayon::prelude::*;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Mutex;
use std::thread::{self, ThreadId};
use std::time::Duration;

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// It is not `Send`, and checks that it never changes threads.
struct Local(Rc<ThreadId>);

impl Local {
    fn new() -> Self {
        // The pause lets every thread take some of the work.
        thread::sleep(Duration::from_millis(1));
        Local(Rc::new(thread::current().id()))
    }

    fn factor(&self) -> f64 {
        assert_eq!(*self.0, thread::current().id(), "it has changed threads");
        3.0
    }
}

impl Clone for Local {
    fn clone(&self) -> Self {
        self.factor();
        Local(Rc::clone(&self.0))
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        if !thread::panicking() {
            self.factor();
        }
    }
}

#[test]
fn what_is_not_send_stays_on_its_thread() {
    #[differentiate(checkpoint)]
    fn square(x: f64, #[tangent(skip)] local: &Local) -> f64 {
        local.factor() * x * x
    }
    #[differentiate(vjp = spread_vjp)]
    fn spread(x: f64, #[tangent(skip)] local: Local) -> [f64; 2] {
        [x, local.factor() * x]
    }
    fn spread_vjp(_: f64, local: Local, bars: &[f64; 2]) -> f64 {
        bars[0] + local.factor() * bars[1]
    }
    #[differentiate]
    fn total(x: &[f64]) -> f64 {
        x.par_iter().map(|&v| square(v, &Local::new()) + spread(v, Local::new())[1]).sum()
    }
    let x = direction(8);
    let slopes = pool(4).install(|| gradient!(total, &x[..]));
    assert_close("slopes", &slopes, &Vec::from_iter(x.iter().map(|v| 6.0 * v + 3.0)));
}

#[test]
fn a_loop_below_its_least_length_is_not_split() {
    fn visit(threads: &Mutex<HashSet<ThreadId>>) -> f64 {
        thread::sleep(Duration::from_millis(1));
        threads.lock().unwrap().insert(thread::current().id());
        2.0
    }
    #[differentiate]
    fn total(x: &[f64], threads: &Mutex<HashSet<ThreadId>>) -> f64 {
        let before = x.par_iter().with_min_len(8).map(|v| v * visit(threads));
        let twice: f64 = before.map(|v| v * visit(threads)).sum();
        twice + x.par_iter().map(|v| v * visit(threads)).with_min_len(8).sum::<f64>()
    }
    let threads = Mutex::default();
    let slopes = pool(4).install(|| gradient!(|x| total(x, &threads), &direction(12)[..]));
    assert_close("slopes", &slopes, &[6.0; 12]);
    assert_eq!(threads.lock().unwrap().len(), 1);
}

#[test]
#[cfg_attr(miri, ignore = "it is long")]
fn a_long_sum_is_taken_in_pieces() {
    #[differentiate]
    fn sums(w: f32, data: &[f32]) -> [f32; 3] {
        [
            data.par_iter().with_max_len(256).map(|d| w * d).sum::<f32>(),
            data.par_iter().map(|d| w * d).with_max_len(256).sum::<f32>(),
            data.par_iter().with_max_len(256).map(|d| w * d).reduce(|| 0.0, |a, b| a + b),
        ]
    }
    // One running total is off by a part in a thousand.
    let data = vec![0.1; 200_000];
    let (values, slopes) = pool(2).install(|| jvp!(|w| sums(w, &data), 1.0_f32, &1.0));
    assert_within("sums", &(values, slopes).to_flat(), &[20_000.0; 6], 1e-5);
}
