//! `checkpoint` and `streaming`: the same derivatives, from less tape.

use ad_runtime::last_tape_size;
use ad_runtime::prelude::*;
use ad_tests::{assert_close, check, direction};
use std::cell::Cell;

#[derive(Tangent, Clone)]
struct Medium {
    diffusion: f64,
    growth: Vec<f64>,
    label: String,
}

#[differentiate]
fn step(state: &mut [f64], medium: &Medium) {
    let (first, diffusion): (f64, f64) = (state[0], medium.diffusion);
    for i in 1..state.len() {
        state[i - 1] += diffusion * (state[i] - state[i - 1]) + 0.01 * medium.growth[0].sin();
    }
    state[state.len() - 1] += diffusion * first.cos();
}

#[differentiate(checkpoint)]
fn steps(state: &mut [f64], medium: &Medium, count: usize) {
    for _ in 0..count {
        step(state, medium);
    }
}

#[differentiate(checkpoint)]
fn epochs(mut state: Vec<f64>, medium: &Medium, count: usize) -> (Vec<f64>, f64) {
    for _ in 0..count {
        steps(&mut state[1..], medium, count);
        state[0] *= state[1].cos();
    }
    let last = state[state.len() - 1];
    (state, last)
}

#[differentiate]
fn medium(x: &[f64]) -> Medium {
    Medium { diffusion: 0.1 * x[0], growth: vec![x[1]], label: String::new() }
}

#[differentiate]
fn simulate(x: &[f64], count: usize) -> f64 {
    let (medium, mut state, mut total) = (medium(x), x.to_vec(), 0.0);
    for _ in 0..count {
        let (next, last) = epochs(state, &medium, count);
        total += last * next[0];
        state = next;
    }
    steps(&mut state, &medium, 2);
    total + state[1] * state[2]
}

#[test]
fn nested_checkpoints_match_finite_differences() {
    check!(|x| simulate(x, 3), direction(5));
    check!(|x| simulate(x, 0), direction(3));
}

#[test]
fn checkpoints_nest_with_operators() {
    #[differentiate]
    fn squared_gradient(x: &[f64]) -> f64 {
        gradient!(|x| simulate(x, 2), x).iter().map(|slope| slope * slope).sum()
    }
    check!(|x| squared_gradient(x), direction(3));
    let (x, v) = (direction(9), direction(9));
    let product = hessian!(|x| simulate(x, 2), &x[..]) * nalgebra::DVector::from_vec(v.clone());
    assert_close("hessian", product.as_slice(), &hvp!(|x| simulate(x, 2), &x[..], &v));
}

#[test]
fn a_checkpoint_keeps_a_fraction_of_the_tape() {
    let x = direction(200);
    let taped = gradient!(
        |x: &[f64]| {
            let (medium, mut state) = (medium(x), x.to_vec());
            for _ in 0..900 {
                step(&mut state, &medium);
            }
            state[0]
        },
        &x
    );
    let whole = last_tape_size();
    let recomputed = gradient!(
        |x: &[f64]| {
            let (medium, mut state) = (medium(x), x.to_vec());
            for _ in 0..30 {
                steps(&mut state, &medium, 30);
            }
            state[0]
        },
        &x
    );
    assert_close("gradient", &recomputed, &taped);
    assert!(10 * last_tape_size() < whole, "{} of {whole} bytes", last_tape_size());
}

#[derive(Clone)]
struct Generator(u32);

impl Generator {
    fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(69_069).wrapping_add(1);
        f64::from(self.0 >> 8) / f64::from(1 << 24)
    }
}

#[derive(Tangent, Clone)]
struct Walk<T> {
    path: Vec<T>,
}

#[differentiate]
impl<T: Real> Walk<T> {
    #[differentiate(checkpoint)]
    fn extend(&mut self, scale: &mut T, #[tangent(skip)] noise: &mut Generator) -> Option<T> {
        let last = *self.path.last()?;
        self.path.push(last.sin() + *scale * T::from_f64(noise.next()));
        *scale *= last;
        Some(last * last)
    }
}

#[test]
fn a_checkpoint_replays_its_generator_and_may_grow_its_argument() {
    check!(
        |x| {
            let (mut walk, mut scale, mut noise) = (Walk { path: vec![x[0]] }, x[1], Generator(7));
            let mut total = 0.0;
            for _ in 0..4 {
                total += walk.extend(&mut scale, &mut noise).unwrap();
            }
            total * scale + walk.path[2] * walk.path[4]
        },
        [0.7, 1.3]
    );
}

#[test]
#[should_panic(expected = "gave another result when it ran again")]
fn a_checkpoint_that_changes_its_shape_panics() {
    thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });
    fn count() -> usize {
        CALLS.replace(CALLS.get() + 1) + 1
    }
    #[differentiate(checkpoint)]
    fn growing(x: f64) -> Vec<f64> {
        vec![x; count()]
    }
    gradient!(|x: f64| growing(x)[0], 1.0);
}

#[differentiate]
fn score(weights: &[f64], row: &[f64]) -> f64 {
    weights.iter().zip(row).map(|(weight, x)| (weight * x).tanh()).sum()
}

#[differentiate(streaming)]
fn streamed(weights: &[f64], rows: &[f64]) -> f64 {
    let bias = weights[0].cos();
    let total: f64 =
        rows.chunks(weights.len()).map(|row| (score(weights, row) - bias).powi(2)).sum();
    total.ln() * bias
}

#[differentiate]
fn taped(weights: &[f64], rows: &[f64]) -> f64 {
    let bias = weights[0].cos();
    let total: f64 =
        rows.chunks(weights.len()).map(|row| (score(weights, row) - bias).powi(2)).sum();
    total.ln() * bias
}

#[test]
fn a_streaming_sum_matches_finite_differences() {
    let rows = direction(20_000);
    check!(|x| streamed(x, &rows), direction(4));
    check!(|x| streamed(&x[..3], &x[1..]), direction(41));
}

#[test]
fn a_streaming_sum_keeps_a_bounded_tape() {
    let (weights, rows) = (direction(8), direction(800_000));
    let want = gradient!(|weights| taped(weights, &rows), &weights[..]);
    let whole = last_tape_size();
    assert_close("gradient", &gradient!(|weights| streamed(weights, &rows), &weights[..]), &want);
    assert!(
        last_tape_size() < 400_000 && whole > 10_000_000,
        "{} of {whole} bytes",
        last_tape_size()
    );
}

#[test]
fn streaming_terms_may_own_or_write_their_items() {
    #[differentiate(streaming)]
    fn sums(x: &[f64]) -> f64 {
        let (mut buffer, scale) = (x.to_vec(), x[0]);
        let written: f64 = buffer
            .iter_mut()
            .enumerate()
            .map(|(index, entry)| {
                *entry *= scale + index as f64;
                entry.sin()
            })
            .sum();
        let pairs = vec![vec![x[0], x[1]], vec![buffer[2], x[1]]];
        let owned: f64 = pairs
            .into_iter()
            .map(|mut pair| {
                pair[0] *= scale;
                pair[0] * pair[1]
            })
            .sum();
        let empty: f64 = x[..0].iter().map(|x| x * scale).sum();
        written * owned + buffer[1] + empty + (0..3).map(|i| x[i].exp()).sum::<f64>()
    }
    check!(|x| sums(x), direction(3));
}

#[test]
fn the_tape_grows_in_proportion() {
    let size = |len| {
        let (weights, rows) = (direction(8), direction(len));
        gradient!(|weights| taped(weights, &rows), &weights[..]);
        last_tape_size()
    };
    assert!(size(400_000) <= 12 * size(40_000));
}

#[test]
fn a_panic_leaks_nothing_and_leaves_the_next_gradient_right() {
    use std::rc::Rc;

    /// The tape owns a clone of `table` until the backward sweep.
    #[differentiate(checkpoint)]
    fn weighted(table: Rc<Vec<f64>>, x: f64) -> f64 {
        table[0] * x * x
    }

    #[differentiate]
    fn fragile(table: Rc<Vec<f64>>, x: f64) -> f64 {
        let square = weighted(table.clone(), x);
        let cube = |x: f64| {
            assert!(x > 0.0, "not positive");
            x * x * x
        };
        square + cube(x) + gradient!(|y: f64| weighted(table.clone(), y) * x, x)
    }

    let survives = || {
        let table = Rc::new(vec![3.0]);
        let slope = |x: f64| gradient!(|x| fragile(table.clone(), x), x);
        let curvature = |x: f64| derivative!(|x| gradient!(|x| fragile(table.clone(), x), x), x);
        for attempt in [&slope as &dyn Fn(f64) -> f64, &curvature] {
            let failing = std::panic::AssertUnwindSafe(|| attempt(-1.0));
            assert!(std::panic::catch_unwind(failing).is_err());
            assert_eq!(Rc::strong_count(&table), 1);
            // The function is 9x² + x³.
            assert_eq!((slope(2.0), curvature(2.0)), (48.0, 30.0));
        }
    };
    survives();
    std::thread::spawn(survives).join().unwrap();
}
