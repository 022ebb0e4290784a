//! Loops that compile to kernels, against finite differences and against the general code.

#![expect(
    clippy::needless_range_loop,
    clippy::reversed_empty_ranges,
    reason = "the loops are what is tested"
)]

use ad_runtime::prelude::*;
use ad_tests::{assert_close, check, direction};

/// Defines a function twice. In the second the unit comes from a call, so no loop is a kernel.
macro_rules! both_ways {
    ($test:ident, $lengths:expr, |$x:ident, $spoil:ident| $body:block) => {
        #[test]
        fn $test() {
            #[differentiate]
            fn kernel($x: &[f64]) -> f64 {
                let $spoil = 1.0;
                $body
            }

            #[differentiate]
            fn general($x: &[f64]) -> f64 {
                let $spoil = one();
                $body
            }

            for len in $lengths {
                let point = direction(len);
                check!(|x| kernel(x), point);
                assert_close(
                    "gradient",
                    &gradient!(kernel, &point[..]),
                    &gradient!(general, &point[..]),
                );
            }
        }
    };
}

/// The macro cannot see that this is a float, so a loop that uses it is no kernel.
fn one() -> f64 {
    1.0
}

both_ways!(reductions, 0..11, |x, unit| {
    let mut total = 0.5;
    for i in 0..x.len() {
        total -= unit * x[i] * x[i].sin() / (2.0 + x[i]);
    }
    total + x.iter().zip(x).map(|(a, b)| unit * a * b.exp()).sum::<f64>()
});

both_ways!(carried_scalars, 0..9, |x, unit| {
    let (mut value, mut power) = (0.3, 1.0);
    for (i, &c) in x.iter().enumerate() {
        value = unit * value * c + power * c.powi(2) + c.powi(i as i32);
        power *= 0.7;
    }
    value * x.iter().map(|v| unit + v).product::<f64>()
});

both_ways!(a_stencil_in_place, [0, 1, 2, 3, 6, 13], |x, unit| {
    let mut u = x.to_vec();
    for _ in 0..3 {
        for i in 1..u.len() {
            u[i] = unit * u[i] * u[i - 1].cos() + x[i];
        }
    }
    u.iter().map(|v| unit * v * v).sum()
});

both_ways!(a_stencil_of_what_another_loop_writes, 2..14, |x, unit| {
    let (mut u, n) = (x.to_vec(), x.len());
    let mut change = vec![0.1; n];
    for _ in 0..3 {
        let mut energy = 0.0;
        for i in 1..n - 1 {
            change[i] = u[i - 1] * change[i] - unit * u[i] * u[i + 1].sin();
            energy += u[i] * u[i - 1];
        }
        for i in 1..n {
            u[i] += unit * energy * change[i] * change[i - 1];
        }
    }
    u.iter().map(|v| unit * v.sin()).sum()
});

both_ways!(windows_that_overlap, 2..12, |x, unit| {
    let (n, scale) = (x.len(), x[0] * x[1]);
    let mut out = vec![0.25; n];
    for i in 1..n - 1 {
        out[i] *= unit * scale * x[i - 1] * x[i + 1];
        out[i] += x[i] * scale;
    }
    for (entry, v) in out.iter_mut().zip(&x[1..]) {
        *entry -= unit * *entry * v;
    }
    out.iter().enumerate().map(|(i, v)| unit * v * (i as f64 + v)).sum()
});

both_ways!(a_matrix_product, [0, 1, 4, 9, 25, 49], |x, unit| {
    let n: usize = x.len().isqrt();
    let mut c = vec![0.0; n * n];
    for i in 0..n {
        for k in 0..n {
            let factor = x[i * n + k];
            for j in 0..n {
                c[i * n + j] += unit * factor * x[k * n + j];
            }
        }
    }
    let mut trace = 0.0;
    for i in 0..n {
        for j in 0..n {
            trace += unit * c[i * n + j] * x[j * n + i];
        }
    }
    trace
});

both_ways!(a_triangular_solve, [0, 1, 3, 6], |x, unit| {
    let mut y = x.to_vec();
    let mut start = 0;
    for i in 0..y.len() {
        let mut rest = y[i];
        for j in 0..i {
            rest -= unit * x[(start + j) % x.len()] * y[j];
        }
        y[i] = rest / (2.0 + x[i]);
        start += i;
    }
    y.iter().map(|v| unit * v.tanh()).sum()
});

both_ways!(counters_below_zero, 5..7, |x, unit| {
    let mut total = 0.0;
    for offset in -2..3 {
        total += unit * x[(offset + 2) as usize] * x[0];
    }
    for _ in 3..-7 / 2 {
        total += unit * x[0];
    }
    total
});

// The sequence is too long to copy whole for two short rows, and it changes between the nests.
both_ways!(patches_of_a_large_grid, [400], |x, unit| {
    let mut grid = x.to_vec();
    for corner in [0_usize, 37, 38, 200] {
        let mut patch = 0.0;
        for row in 0..2 {
            for column in 0..3 {
                patch += unit
                    * grid[corner + 100 * row + column]
                    * grid[corner + column + 1]
                    * grid[row];
            }
        }
        grid[corner + 1] = patch;
    }
    grid[1] * grid[38] + grid[39] * grid[201]
});

#[differentiate]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiate]
fn scaled_add(out: &mut [f64], factor: f64, x: &[f64]) {
    for i in 0..out.len() {
        out[i] += factor * x[i] * x[i];
    }
}

#[test]
fn arguments_may_alias_or_be_constant() {
    let weights = direction(9);
    check!(
        |x| dot(x, x) * dot(&x[1..], x) + dot(x, &weights) * dot(&weights, &x[2..]),
        direction(9)
    );
}

#[test]
fn halves_of_one_buffer_are_read_and_written() {
    #[differentiate]
    fn mixed(x: &[f64]) -> f64 {
        let mut buffer = vec![0.5; 2 * x.len()];
        for _ in 0..3 {
            let (low, high) = buffer.split_at_mut(x.len());
            scaled_add(low, 0.3, x);
            scaled_add(high, x[0] * 0.1, low);
            scaled_add(low, 0.1, high);
        }
        dot(&buffer, &buffer)
    }
    check!(|x| mixed(x), direction(5));
}

#[test]
fn a_snapshot_ends_at_any_write() {
    fn bump(values: &mut [f64]) {
        values[0] += 1.0;
    }

    #[differentiate]
    fn repeated(x: &[f64]) -> f64 {
        let mut weights = vec![0.0; x.len()];
        weights.fill(0.5);
        let mut total = 0.0;
        for _ in 0..3 {
            for _ in 0..4 {
                total += dot(&weights, x).sin();
            }
            bump(&mut weights);
        }
        for turn in 0..12 {
            total += dot(&weights, x).sin();
            if turn % 4 == 3 {
                weights[turn] = 0.1 * x[turn];
            }
        }
        total
    }
    check!(|x| repeated(x), direction(40));
}

#[test]
fn calls_of_floats_stay_inside_a_kernel() {
    #[differentiate]
    fn logistic(x: f64, gain: f64) -> f64 {
        1.0 / (1.0 + (-gain * x).exp())
    }

    #[differentiate]
    fn gated(x: &[f64]) -> f64 {
        let mut state = 0.2;
        for i in 0..x.len() {
            let gate: f64 = logistic(state * x[i], 2.0);
            state = gate * state + x[i];
        }
        state
    }
    check!(|x| gated(x), direction(0), direction(6));
}

#[differentiate]
fn largest(first: f64, x: &[f64]) -> f64 {
    let mut best = first;
    for i in 1..x.len() {
        best = best.max(x[i]);
    }
    best
}

#[test]
fn an_extremum_is_halved_at_each_tie() {
    check!(
        |x| largest(x[0], x) * x.iter().copied().fold(f64::MAX, f64::min),
        direction(1),
        direction(4)
    );
    let mut tied = vec![0.0; 70];
    (tied[0], tied[41], tied[66]) = (9.0, 3.0, 3.0);
    for (first, shares) in [(1.0, [0.0, 0.5]), (3.0, [0.25, 0.25]), (f64::NAN, [0.0, 0.5])] {
        let (by_first, by_element) = gradient!(|(first, x)| largest(first, x), (first, &tied[..]));
        let mut want = vec![0.0; 70];
        (want[41], want[66]) = (shares[1], 0.5);
        assert_eq!((by_first, by_element), (shares[0], want));
    }
}

#[test]
fn a_zero_cotangent_stops_an_infinite_slope() {
    #[differentiate]
    fn roots(x: &[f64], weights: &[f64]) -> f64 {
        x.iter().zip(weights).map(|(x, w)| w * x.sqrt()).sum()
    }
    let (point, weights) = ([0.0, 4.0, 0.0, 1.0, 0.0], [0.0, 1.0, 0.0, 2.0, 0.0]);
    assert_eq!(gradient!(|x| roots(x, &weights), &point[..]), [0.0, 0.25, 0.0, 1.0, 0.0]);
}

#[test]
fn kernels_are_generic_over_floats() {
    #[differentiate]
    fn norm<T: Real>(x: &[T]) -> T {
        x.iter().map(|&v| v * v).sum::<T>().sqrt()
    }
    check!(|x| norm(x), direction(7));
    assert_eq!(gradient!(norm, &[3.0_f32, 4.0][..]), [0.6, 0.8]);
}

#[test]
#[should_panic(expected = "index out of bounds")]
fn an_index_out_of_bounds_panics_as_in_plain_code() {
    let mut out = vec![0.0; 5];
    gradient!(
        |x: &[f64]| {
            scaled_add(&mut out, 1.0, x);
            out[0]
        },
        &[1.0, 2.0][..]
    );
}

fn data(len: usize) -> Vec<f64> {
    (0..len).map(|index| (1.7 * index as f64 + 0.3).sin()).collect()
}

both_ways!(data_that_inner_loops_read_again, [0, 1, 2, 5, 7, 70, 130], |x, unit| {
    let d = x.len();
    let points: Vec<f64> = data(3 * d);
    let mut total = 0.0;
    for i in 0..3 {
        let point = &points[i * d..][..d];
        for k in 0..2 {
            let mut squares = 0.0;
            for j in k..d {
                squares += unit * (point[j] - x[j - k]).powi(2) * points[j] * points[i];
            }
            let dot: f64 = point.iter().zip(x).map(|(p, x)| unit * p * x * x).sum();
            total += (0.01 * (squares + dot)).sin();
        }
    }
    total
});

both_ways!(sums_that_lose_a_selection, [4, 8, 20, 28, 280], |x, unit| {
    let d = x.len() / 4;
    let points: Vec<f64> = data(3 * d);
    let mut total = 0.0;
    for i in 0..3 {
        let mut nearest = f64::INFINITY;
        for k in 0..4 {
            let mut squares = 0.0;
            let mut sum = 0.0;
            for j in 0..d {
                let offset = points[i * d + j] - x[k * d + j];
                squares += unit * offset * offset;
                sum -= offset * x[j];
            }
            nearest = nearest.min(squares);
            total += sum.max(0.0);
        }
        total += nearest * nearest;
    }
    total
});

both_ways!(stencils_of_three_and_their_sums, [2, 3, 6, 7, 8, 9, 15, 80], |x, unit| {
    let (n, scale) = (x.len(), x[0] - x[1]);
    let (mut u, mut next, mut energy) = (x.to_vec(), x.to_vec(), 0.0);
    for _ in 0..2 {
        for i in 1..n - 1 {
            next[i] = unit * next[i] * u[i - 1] + scale * u[i] * u[i + 1];
            energy += scale * u[i + 1] * u[i - 1];
        }
        for i in 1..n - 1 {
            u[i] = unit * next[i - 1] * next[i + 1];
            u[i] *= next[i] + u[i];
        }
    }
    energy + u.iter().map(|v| unit * v * v).sum::<f64>()
});

both_ways!(long_windows_between_writes, [70, 131], |x, unit| {
    let (mut u, mut total) = (x.to_vec(), 0.0);
    for round in 0..4 {
        for i in round..u.len() - 3 + round {
            total += unit * u[i] * u[i];
        }
        u[round * 20] *= if round % 2 == 0 { total.sin() } else { 1.5 };
        for i in 0..u.len() / 2 + 30 {
            total += unit * u[i].powi(2) * x[i];
        }
    }
    total
});

both_ways!(searches_in_a_nest, 0..14, |x, unit| {
    let mut total = 0.0;
    for i in 0..x.len() {
        let mut nearest: f64 = 0.4 + x[0];
        for k in 1..x.len() / 3 {
            let row = &x[3 * k..][..3];
            let mut squares = 0.1;
            for j in 0..3 {
                squares += unit * (row[j] - x[i] * 0.3).powi(2);
            }
            nearest = nearest.min(squares);
        }
        total += nearest * nearest;
    }
    total
});

both_ways!(a_search_of_searches, 0..9, |x, unit| {
    let mut widest: f64 = 0.01;
    for (i, a) in x.iter().enumerate() {
        let mut nearest: f64 = 9.0;
        for (b, c) in x.iter().zip(&x[1.min(x.len())..]) {
            nearest = nearest.min(unit * (a * 0.7 - b).powi(2) + c.sin().powi(2) * (i + 1) as f64);
        }
        widest = widest.max(nearest.sqrt());
    }
    let lowest = x.iter().map(|a| unit * a.cos() * a).fold(0.2, |low: f64, next| low.min(next));
    widest * lowest
});

#[test]
fn a_search_passes_over_nan_and_splits_a_tie() {
    #[differentiate]
    fn lowest(x: &[f64], start: f64) -> f64 {
        let mut low = start;
        for i in 0..x.len() {
            low = low.min(3.0 * x[i]);
        }
        low
    }
    let slopes = |x: &[f64], start| gradient!(|(x, start)| lowest(x, start), (x, start));
    assert_eq!(slopes(&[2.0, 1.0, f64::NAN, 4.0, 1.0], 9.0), (vec![0.0, 1.5, 0.0, 0.0, 1.5], 0.0));
    assert_eq!(slopes(&[1.0, 2.0], 3.0), (vec![1.5, 0.0], 0.5));
    assert_eq!(slopes(&[f64::NAN, 2.0], f64::NAN), (vec![0.0, 3.0], 0.0));
}

#[test]
fn an_index_changes_where_no_assignment_shows() {
    macro_rules! step {
        ($counter:ident) => {
            $counter += 1
        };
    }
    #[differentiate]
    fn by_a_macro(x: &[f64]) -> f64 {
        let (mut total, mut k) = (0.0, 0_usize);
        for _ in 0..2 {
            step!(k);
            total += x[k] * x[k];
        }
        total
    }
    #[differentiate]
    fn behind_a_reference(x: &[f64], stack: &mut Vec<usize>) -> f64 {
        let mut total = 0.0;
        for i in 0..2 {
            stack.push(i);
            total += x[stack.len()] * x[stack.len()];
        }
        total
    }
    check!(|x| by_a_macro(x), [0.7, 1.3, -0.4]);
    check!(|x| behind_a_reference(x, &mut Vec::new()), [0.7, 1.3, -0.4]);
}

#[test]
fn a_range_may_start_or_end_at_the_largest_integer() {
    #[differentiate]
    fn weighted(x: &[f64], from: usize) -> f64 {
        let mut total = 0.0;
        for (x, i) in x.iter().zip(0..usize::MAX) {
            total += x * x * i as f64;
        }
        for (i, x) in (1..u64::MAX).zip(x) {
            total += x.sin() * i as f64;
        }
        for i in from..x.len() {
            total += x[i] * x[i];
        }
        total
    }
    for from in [1, usize::MAX] {
        check!(|x| weighted(x, from), direction(5));
    }
}
