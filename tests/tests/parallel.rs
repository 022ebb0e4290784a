//! rayon's parallel loops.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, check, difference_gradient, direction};
use nalgebra::{DMatrix, DVector, Vector2};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::panic::catch_unwind;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

fn in_pool<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Runs `test` in pools of several sizes, at points that they divide evenly and unevenly.
fn everywhere(lengths: &[usize], test: impl Fn(&[f64]) + Sync) {
    for threads in [1, 2, 3, 8] {
        in_pool(threads, || lengths.iter().for_each(|&len| test(&direction(len))));
    }
}

/// Checks each function everywhere. The order of a parallel sum is free, so its value may differ
/// from the plain one by rounding. The checker gets the bits of the derivative's, once they are close.
macro_rules! cases {
    ($(fn $name:ident($x:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiate]
            fn case($x: &[f64]) -> f64 {
                $($body)*
            }
            let plain = |x: &[f64]| {
                let value = value_and_gradient!(case, x).0;
                assert_close("value", &[value], &[case(x)]);
                value
            };
            everywhere(&[0, 1, 2, 7, 19], |point| {
                let versions = ad_tests::Versions {
                    plain: &plain,
                    reverse: &|x| value_and_gradient!(case, x),
                    forward: &|x, along| jvp!(case, x, along),
                    second: &|x, along| hvp!(case, x, along),
                };
                versions.check(point);
            });
        }
    )*};
}

/// Depends on each element in a way of its own.
#[differentiate]
fn weigh(values: &[f64]) -> f64 {
    let mut total = 0.5;
    for (i, value) in values.iter().enumerate() {
        total += (0.3 * value + i as f64).sin() / (1.0 + 0.1 * i as f64);
    }
    total
}

#[derive(Tangent, Clone)]
struct Particle {
    id: usize,
    mass: f64,
    path: Vec<f64>,
}

/// Long paths too, because lanes share their copies of those.
#[differentiate]
fn particles(x: &[f64]) -> Vec<Particle> {
    let path = |id: usize| if id.is_multiple_of(2) { x.to_vec() } else { x[..id].to_vec() };
    (0..x.len()).map(|id| Particle { id, mass: x[id], path: path(id) }).collect()
}

#[differentiate]
fn energy(particle: &Particle) -> f64 {
    particle.mass * weigh(&particle.path) / (1.0 + particle.id as f64)
}

#[differentiate]
fn add(a: Vector2<f64>, b: Vector2<f64>) -> Vector2<f64> {
    a + b
}

#[differentiate]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..a.len() {
        total += a[i] * b[i];
    }
    total
}

fn raise(values: &mut [f64]) {
    values.iter_mut().for_each(|value| *value += 1.0);
}

#[derive(Tangent)]
struct Handle<'a> {
    target: &'a mut f64,
    gain: f64,
}

cases! {
    fn sources(x) {
        let by_reference: f64 = x.par_iter().map(|v| v.sin()).sum();
        let by_value: f64 = x.to_vec().into_par_iter().map(|v| v * v).sum();
        let by_index: f64 = (0..x.len()).into_par_iter().map(|i| x[i] * x[i / 2]).sum();
        let inclusive: f64 = (1..=3).into_par_iter().map(|n| by_reference.powi(n) / 50.0).sum();
        let array: f64 = [by_value, 1.0, by_index].into_par_iter().map(f64::cos).sum();
        inclusive + array + x.into_par_iter().sum::<f64>() * x.par_iter().copied().map(f64::cos).product::<f64>()
    }

    fn pieces(x) {
        let chunks: Vec<_> = x.par_chunks(3).map(weigh).collect();
        let exact: Vec<_> = x.par_chunks_exact(2).map(|pair| pair[0] * pair[1]).collect();
        let windows: Vec<_> = x.par_windows(3).with_min_len(2).map(|near| near[0] * near[2]).collect();
        weigh(&chunks) + weigh(&exact) * weigh(&windows)
    }

    fn zips(x) {
        let (data, tail) = (direction(12), &x[x.len() / 3..]);
        let products: Vec<_> = x
            .par_iter()
            .zip(tail)
            .zip(&data)
            .enumerate()
            .map(|(i, ((a, b), c))| a * b * c + i as f64 * b)
            .map(|v| v.sin())
            .collect();
        let mapped = x.par_iter().map(|v| v.exp());
        let doubled = data.par_iter().map(|v| 2.0 * v);
        weigh(&products) + doubled.zip(mapped).zip(x.par_chunks(2)).map(|((a, b), c)| a * b * weigh(c)).sum::<f64>()
    }

    fn writes(x) {
        let (mut a, mut b) = (x.to_vec(), vec![0.5; x.len()]);
        let before = a.clone();
        for _ in 0..2 {
            b.par_iter_mut().zip(&a).for_each(|(b, a)| *b += a.sin() * *b);
            a.par_iter_mut().zip(&mut b).enumerate().for_each(|(i, (a, b))| {
                std::mem::swap(a, b);
                *a *= before[i / 2];
            });
        }
        a.par_iter_mut().enumerate().for_each(|(i, a)| if i % 3 == 0 { *a = 1.0 });
        let old: f64 = b.par_iter_mut().map(|b| std::mem::replace(b, b.cos())).sum();
        weigh(&a) * weigh(&b) + weigh(&before) * old
    }

    fn writes_to_pieces(x) {
        let mut grid = x.to_vec();
        grid.par_chunks_mut(3).enumerate().for_each(|(row, cells)| {
            for i in 1..cells.len() {
                cells[i] += cells[i - 1] * x[row];
            }
            cells.reverse();
        });
        let (left, right) = grid.split_at_mut(x.len() / 2);
        right.par_chunks_exact_mut(2).for_each(|pair| pair[0] *= pair[1] * weigh(left));
        grid[x.len() / 3..].par_iter_mut().for_each(|cell| *cell = cell.sin());
        weigh(&grid)
    }

    fn captures(x) {
        let scale = weigh(x);
        let particle = Particle { id: 1, mass: scale, path: x.to_vec() };
        let table: HashMap<_, _> = x.iter().copied().enumerate().collect();
        let matrix = DMatrix::from_fn(2, x.len(), |i, j| x[j] + i as f64);
        let (row, ones) = (matrix.row(1), DVector::from_element(x.len(), 0.1));
        (0..x.len())
            .into_par_iter()
            .map(|i| {
                let linear = (&matrix * &ones).dot(&matrix.column(i)) * row[i / 2];
                (scale * table[&i]).sin() + energy(&particle) * particle.path[i] + 0.1 * linear
            })
            .sum()
    }

    fn items_with_parts(x) {
        let mut all = particles(x);
        let before = all.clone();
        all.par_iter_mut().for_each(|particle| {
            particle.mass *= weigh(&before[particle.id / 2].path);
            particle.path[0] *= particle.mass;
            particle.path.push(particle.mass);
        });
        let cloned: f64 = before.par_iter().cloned().map(|mut particle| {
            particle.path[0] += particle.mass;
            energy(&particle)
        }).sum();
        let paths: Vec<_> = all.clone().into_par_iter().map(|Particle { path, .. }| path).collect();
        all.par_iter().map(energy).sum::<f64>() + cloned * before.par_iter().map(energy).sum::<f64>()
            + paths.par_iter().map(|path| weigh(path)).sum::<f64>()
    }

    fn items_that_borrow_mutably(x) {
        let mut out = vec![0.5; x.len()];
        let targets: Vec<_> = out.iter_mut().collect();
        targets.into_par_iter().zip(x).for_each(|(target, v)| *target += v * v);
        let mut handles: Vec<_> = out.iter_mut().zip(x).map(|(target, &gain)| Handle { target, gain }).collect();
        handles.par_iter_mut().for_each(|handle| *handle.target *= handle.gain);
        weigh(&out)
    }

    fn borrows_that_outlive_the_loop(x) {
        let mut out = x.to_vec();
        let returned: Vec<_> = out.par_chunks_mut(2).map(|chunk| &mut chunk[0]).collect();
        for first in returned {
            *first *= x[0];
        }
        let mut stored: Vec<_> = x.iter().map(|_| None).collect();
        stored.par_iter_mut().zip(&mut out).for_each(|(slot, v)| *slot = Some(v));
        for v in stored {
            *v.unwrap() *= x[0];
        }
        let seen: Vec<_> = out.par_chunks_mut(2).map(|chunk| {
            chunk[0] *= x[0];
            (&chunk[0], &chunk[1..])
        }).collect();
        seen.iter().map(|(first, rest)| weigh(rest) * *first).sum::<f64>() + weigh(&out)
    }

    fn results_with_parts(x) {
        let mut all: Vec<_> = x.par_iter().enumerate()
            .map(|(id, &mass)| Particle { id, mass, path: x.to_vec() }).collect();
        all.iter_mut().for_each(|particle| particle.path[0] *= particle.mass);
        let pairs: Vec<_> = all.par_iter().map(|particle| (particle.id, energy(particle))).collect();
        let borrowed: Vec<_> = all.par_iter().map(|particle| (&particle.path[..], &x[particle.id])).collect();
        let table: BTreeMap<_, _> = pairs.into_par_iter().map(|(id, v)| (id / 2 + id % 2 * 50, v)).collect();
        let fallible: Option<Vec<_>> = x.par_iter().map(|v| (*v < 9.0).then(|| v * v)).collect();
        table.values().map(|v| v.sin()).sum::<f64>() * weigh(&fallible.unwrap())
            + borrowed.iter().map(|(path, v)| weigh(path) * *v).sum::<f64>()
    }

    fn reductions(x) {
        let greatest = x.par_iter().enumerate().map(|(i, v)| v + i as f64).reduce(|| 0.1, f64::max);
        let (sum, squares) = x.par_iter().map(|&v| (v, v * v)).reduce(|| (0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let arrows = x.par_iter().map(|v| Vector2::new(v.sin(), v * sum)).reduce(Vector2::zeros, add);
        let joined = x.par_chunks(2).map(|pair| pair.to_vec()).reduce(Vec::new, |mut a, b| {
            a.extend(b);
            a
        });
        greatest * squares + arrows.x * arrows.y * 0.1 + weigh(&joined)
    }

    fn held_in_variables(x) {
        let mut out = vec![0.0; x.len()];
        let (items, targets) = (x.par_iter(), out.par_iter_mut());
        let pairs = targets.zip(items);
        pairs.for_each(|(target, v)| *target = v * v);
        let mapped = out.par_iter().map(|v| {
            if *v > 0.5 {
                return v.ln();
            }
            v * x[0]
        });
        let again = mapped.map(|v| v.sin());
        again.sum()
    }

    fn nested_loops(x) {
        let mut rows = vec![x.to_vec(); 3];
        rows.par_iter_mut().enumerate().for_each(|(i, row)| {
            let scale = weigh(row) + i as f64;
            row.par_iter_mut().for_each(|cell| *cell *= 0.2 * scale);
        });
        rows.par_iter().map(|row| row.par_iter().zip(x).map(|(a, b)| (a * b).sin()).sum::<f64>().cos()).sum()
    }

    fn operators_inside_a_loop(x) {
        x.par_iter().map(|&v| derivative!(|t: f64| (t * x[0]).sin(), v) * gradient!(|t: f64| t * t * v, x[0])).sum()
    }

    fn a_loop_inside_an_inner_operator(x) {
        weigh(&gradient!(|y: &[f64]| y.par_iter().map(|v| (v * y[0]).sin()).sum::<f64>(), x))
    }

    fn selections_and_predicates(x) {
        let (data, items) = (direction(9), x.par_iter());
        let odd: f64 = (0..x.len()).into_par_iter().filter(|i| i % 2 == 1).map(|i| x[i] * x[i - 1]).sum();
        let third: f64 = (0..x.len()).into_par_iter().step_by(3).map(|i| x[i].sin()).sum();
        let large: f64 = (0..x.len()).into_par_iter().filter(|&i| x[i] > 0.6).map(|i| x[i]).sum();
        let is_usable = items.all(|v| v.is_finite()) && !x.par_iter().any(|v| *v > 9.0);
        data.par_iter().filter(|t| **t > 0.0 && is_usable).map(|t| (t * odd).cos() * third + large).sum()
    }

    fn generic(x) {
        spread(x)
    }
}

#[differentiate]
fn spread<T: Real + Send + Sync>(x: &[T]) -> T {
    let total = x.par_iter().copied().sum::<T>();
    x.par_iter().map(|&v| (v * total).sin()).sum()
}

#[test]
fn a_loop_in_an_operators_body() {
    let data = direction(11);
    everywhere(&[2], |point| {
        check!(
            |x| weigh(&data.par_iter().map(|t| (x[0] * t).sin() * x[1]).collect::<Vec<_>>()),
            point
        );
    });
}

/// A kernel shares its copy of a slice until code without a derivative may have changed it.
#[test]
fn a_buffer_that_plain_code_changes_in_a_body() {
    #[differentiate]
    fn case(x: &[f64]) -> f64 {
        let rows: Vec<_> = (0..4_usize)
            .into_par_iter()
            .map(|_| {
                let mut row = vec![0.5; x.len()];
                row[0] = 1.0;
                let total = dot(&row, x) + dot(&row, x) + dot(&row, x) + dot(&row, x);
                raise(&mut row);
                row[0] = total;
                row
            })
            .collect();
        dot(&rows[0], x)
    }
    everywhere(&[40], |point| check!(|x| case(x), point));
}

#[test]
fn jacobians_and_hessians() {
    #[differentiate]
    fn parallel(x: &[f64]) -> Vec<f64> {
        x.par_windows(2).map(|pair| (pair[0] * x[0]).sin() * pair[1]).collect()
    }
    #[differentiate]
    fn serial(x: &[f64]) -> Vec<f64> {
        x.windows(2).map(|pair| (pair[0] * x[0]).sin() * pair[1]).collect()
    }
    everywhere(&[2, 11], |x| {
        let want = jacobian!(serial, x);
        assert_close("columns", jacobian!(parallel, x, mode = forward).as_slice(), want.as_slice());
        assert_close("rows", jacobian!(parallel, x, mode = reverse).as_slice(), want.as_slice());
        let (got, want) =
            (hessian!(|x| weigh(&parallel(x)), x), hessian!(|x| weigh(&serial(x)), x));
        assert_close("hessian", got.as_slice(), want.as_slice());
    });
}

#[test]
fn a_panic_in_a_body_leaves_later_gradients_right() {
    #[differentiate]
    fn logs(x: &[f64]) -> f64 {
        x.par_iter().map(|v| if *v > 0.0 { (v * x[0]).ln() } else { panic!("not positive") }).sum()
    }
    everywhere(&[9], |x| {
        let payload = catch_unwind(|| gradient!(logs, x)).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"not positive"));
        let x = Vec::from_iter(x.iter().map(|v| v + 1.0));
        assert_within("gradient", &gradient!(logs, &x[..]), &difference_gradient(logs, &x), 1e-8);
    });
}

/// A barrier that lets go in the end, so that a serial sweep fails the test instead of hanging it.
struct Meeting(Mutex<Vec<ThreadId>>, Condvar);

impl Meeting {
    const THREADS: usize = 3;

    const fn new() -> Self {
        Meeting(Mutex::new(Vec::new()), Condvar::new())
    }

    fn attend(&self) {
        let mut present = self.0.lock().unwrap();
        present.push(thread::current().id());
        self.1.notify_all();
        let is_early = |present: &mut Vec<_>| present.len() < Self::THREADS;
        drop(self.1.wait_timeout_while(present, Duration::from_secs(20), is_early));
    }

    fn threads(&self) -> usize {
        HashSet::<_>::from_iter(self.0.lock().unwrap().iter()).len()
    }
}

#[test]
fn both_sweeps_use_every_thread() {
    static FORWARD: Meeting = Meeting::new();
    static BACKWARD: Meeting = Meeting::new();

    #[differentiate(vjp = square_vjp)]
    fn square(x: f64) -> f64 {
        FORWARD.attend();
        x * x
    }
    fn square_vjp(x: f64, bar: &f64) -> f64 {
        BACKWARD.attend();
        2.0 * x * bar
    }
    let gradient = in_pool(Meeting::THREADS, || {
        gradient!(|x| x.par_iter().map(|&v| square(v)).sum::<f64>(), vec![1.0, 2.0, 3.0])
    });
    assert_eq!(gradient, [2.0, 4.0, 6.0]);
    assert_eq!([FORWARD.threads(), BACKWARD.threads()], [Meeting::THREADS; 2]);
}

cases! {
    fn a_short_closure_from_outside_the_body(x) {
        let stiffness = weigh(x);
        let spring = |x: f64| stiffness * x * x;
        x.par_iter().map(|x| spring(*x)).sum()
    }

    fn two_halves_are_joined(x) {
        let mut values = [x, &[0.5; 3]].concat();
        let (left, right) = values.split_at_mut(2);
        let (gain, ()) = rayon::join(|| left[0] * left[1], move || right[0] = right[0].exp());
        gain * weigh(&values)
    }

    fn adapters_that_pick_by_position(x) {
        let mut grid = [x, &[0.5; 8]].concat();
        grid.par_chunks_mut(2).enumerate().skip(1).take(3).for_each(|(row, cells)| {
            cells[0] *= cells[1] + weigh(x).powi(row as i32).cos();
        });
        let mut gains = vec![1.0; 3];
        gains.par_iter_mut().rev().skip(1).for_each(|gain| *gain *= weigh(x).cos());
        grid.extend(gains);
        let picked = grid.par_iter().rev().step_by(2).chain(x.par_iter().take(2));
        let (sines, squares): (Vec<_>, Vec<_>) = picked.map(|a| (a.sin(), a * a)).unzip();
        weigh(&sines) * (0..3).into_par_iter().rev().skip(1).map(|i| squares[i]).sum::<f64>()
    }

    fn reductions_without_an_identity(x) {
        let sum = x.par_iter().copied().reduce_with(|a, b| a + b).unwrap_or(1.0);
        let highest = x.par_iter().max_by(|a, b| a.total_cmp(b)).unwrap_or(&1.0);
        sum * highest + x.par_iter().map(|a| a.cos()).min_by(f64::total_cmp).unwrap_or(1.0)
    }

    fn adapters_that_change_the_length(x) {
        let mut kept = vec![x.iter().sum::<f64>(); 3];
        x.par_iter().zip_eq(x).map(|(a, b)| a * b.cos()).collect_into_vec(&mut kept);
        let roots: Vec<f64> = kept.par_iter().filter_map(|&a| (a > 0.0).then(|| a.sqrt())).collect();
        let doubled = x.par_iter().filter(|a| **a < 0.5).flat_map(|a| vec![a * a, a.exp()]);
        let total = doubled.fold(|| 0.0, |total, a| total + a.sin()).map(|part: f64| 2.0 * part);
        weigh(&roots) + total.sum::<f64>()
    }
}
