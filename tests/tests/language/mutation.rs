//! Aliasing, overwriting and the order of evaluation.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::mem;

#[differentiate]
fn bump(value: &mut f64, by: f64) -> f64 {
    *value = *value * by + 1.0;
    value.sin()
}

#[test]
fn operands_are_read_from_left_to_right() {
    check!(
        |x| {
            let mut a = x[0];
            let b = a * bump(&mut a, x[1]) * a;
            let c = (a, bump(&mut a, b), a);
            let d = a.atan2(bump(&mut a, c.0));
            a *= bump(&mut a, x[1]);
            let e = [a, {
                a = a.cos();
                a
            }];
            b + c.0 * c.1 * c.2 + d * e[0] * e[1]
        },
        [0.5, 1.2]
    );
}

#[test]
fn an_index_that_changes_afterwards() {
    #[differentiate]
    fn shuffle(x: &[f64]) -> f64 {
        fn next(cursor: &mut usize) -> usize {
            *cursor = (*cursor + 2) % 3;
            *cursor
        }
        let (mut v, mut cursor) = ([x[0], x[1], x[2]], 0);
        for _ in 0..4 {
            v[next(&mut cursor)] *= v[cursor] + x[next(&mut cursor)];
            let slot = &mut v[cursor];
            cursor = (cursor + 1) % 3;
            *slot = slot.sin() + x[cursor];
        }
        v[0] * v[1] + v[2]
    }
    check!(|x| shuffle(x), [0.5, 1.2, -0.7]);
}

#[test]
fn a_reference_chosen_at_run_time() {
    check!(
        |x| {
            let (mut gains, mut losses) = (1.0, x[0]);
            for &change in x {
                let account = if change > 0.0 { &mut gains } else { &mut losses };
                *account = *account * change + 0.5;
            }
            gains * losses
        },
        [0.5, -1.2, 0.7, -0.3]
    );
}

#[test]
fn references_trade_places() {
    check!(
        |x| {
            let (mut first, mut second) = (x.to_vec(), vec![0.0; x.len()]);
            let (mut old, mut new) = (&mut first, &mut second);
            for _ in 0..3 {
                for i in 0..old.len() {
                    new[i] = old[i] * old[(i + 1) % old.len()] + 0.3 * new[i];
                }
                mem::swap(&mut old, &mut new);
            }
            first[0] + 2.0 * second[1]
        },
        [0.5, -1.2, 0.7]
    );
}

#[test]
fn a_reference_is_pointed_elsewhere() {
    check!(
        |x| {
            let (mut a, mut b) = (x[0], 2.0);
            let mut target = &mut a;
            *target *= x[1];
            let seen = *target;
            target = &mut b;
            *target *= seen;
            let mut source = &1.5;
            let before = source * a;
            source = &b;
            before * source
        },
        [0.5, -1.2]
    );
}

#[test]
fn copies_do_not_share() {
    #[differentiate]
    fn spoil(mut v: [f64; 2], mut w: Vec<f64>) -> f64 {
        v[0] *= v[1];
        w[0] *= v[0];
        w[0]
    }
    check!(
        |x| {
            let mut v = [x[0], x[1]];
            let (copy, w) = (v, v.to_vec());
            v[1] = v[1].exp();
            let mut rows = [v; 2];
            rows[0][0] *= copy[1];
            let mut grid = vec![w.clone(); 2];
            grid[1][0] *= rows[0][0];
            spoil(v, w.clone()) * v[0] * w[0] + rows[1][0] * grid[0][0] * grid[1][0]
        },
        [0.5, -1.2]
    );
}

#[test]
fn a_long_array_is_copied_too() {
    #[differentiate]
    fn shifted(mut v: [f64; 100]) -> [f64; 100] {
        let old = v;
        for i in 1..100 {
            v[i] = old[i - 1] * old[i];
        }
        v
    }
    check!(
        |x| {
            let mut v = [x[0]; 100];
            v[50] = x[1];
            let w = shifted(v);
            v[50] = 0.0;
            w[51] * shifted(w)[51] + v[50] + v[49]
        },
        [0.5, -1.2]
    );
}

#[test]
fn a_constant_overwrites_an_active_value() {
    #[differentiate]
    fn reset(value: &mut (f64, Vec<f64>)) {
        *value = (2.0, vec![3.0; 2]);
    }
    check!(
        |x| {
            let mut state = (x[0], x.to_vec());
            let before = state.0 * state.1[1];
            reset(&mut state);
            state.1[0] *= before;
            state.0 * state.1[0] * state.1[1]
        },
        [0.5, -1.2]
    );
}

#[test]
fn activity_arrives_on_a_later_turn() {
    check!(
        |x| {
            let (mut a, mut b, mut c) = (1.0_f64, 2.0_f64, 3.0_f64);
            for _ in 0..4 {
                a *= b.sin();
                b += c;
                c = x[0] * x[1];
            }
            a
        },
        [0.5, -1.2]
    );
}

#[test]
fn a_constant_buffer_becomes_active_through_an_alias() {
    check!(
        |x| {
            let mut table = [[1.0, 2.0], [3.0, 4.0]];
            let row = &mut table[1];
            let [left, right] = row;
            let cells = (left, right);
            let cell = &mut *cells.1;
            *cell *= x[0] * x[1];
            table[1][1] * table[0][1]
        },
        [0.5, -1.2]
    );
}

#[test]
fn one_buffer_as_both_arguments() {
    #[differentiate]
    fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }
    check!(
        |x| {
            let mut v = x.to_vec();
            for i in 0..v.len() {
                v[i] = dot(&v, &v).sqrt() - dot(&v[1..], &v) * v[i];
            }
            dot(&v, x)
        },
        [0.5, -0.2, 0.7]
    );
}

#[test]
fn an_inactive_factor_changes_afterwards() {
    #[differentiate]
    fn weighted(x: &[f64], #[tangent(skip)] weights: &[f64]) -> f64 {
        let mut total = 0.0;
        for i in 0..x.len() {
            total += weights[i] * x[i] * x[i];
        }
        total
    }
    fn advance(weights: &mut [f64]) {
        weights.rotate_left(1);
        weights[0] += 1.0;
    }
    check!(
        |x| {
            let (mut weights, mut total) = (vec![1.0, 2.0], 0.0);
            for _ in 0..3 {
                total += weighted(x, &weights) * weights[0];
                advance(&mut weights);
            }
            total
        },
        [0.5, -1.2]
    );
}

#[test]
fn cholesky_in_place() {
    #[differentiate]
    fn factor(a: &mut [Vec<f64>]) {
        for j in 0..a.len() {
            let (above, below) = a.split_at_mut(j + 1);
            let pivot = &mut above[j];
            pivot[j] = (pivot[j] - pivot[..j].iter().map(|v| v * v).sum::<f64>()).sqrt();
            for row in below {
                row[j] -= (0..j).map(|k| row[k] * pivot[k]).sum::<f64>();
                row[j] /= pivot[j];
            }
        }
    }
    check!(
        |x| {
            let mut a: Vec<Vec<f64>> = x
                .iter()
                .map(|p| x.iter().map(|q| (-(p - q).powi(2)).exp()).collect::<Vec<_>>())
                .collect();
            factor(&mut a);
            (0..3).map(|i| a[i][i].ln()).sum::<f64>()
        },
        [0.5, -1.2, 1.7]
    );
}

#[test]
fn a_cursor_walks_down_a_mutable_slice() {
    #[differentiate]
    fn running_product(mut rest: &mut [f64]) {
        while let [first, tail @ ..] = rest {
            if let Some(next) = tail.first_mut() {
                *next *= *first;
            }
            rest = tail;
        }
    }
    #[differentiate]
    fn take(input: &mut &[f64]) -> f64 {
        let value = input[0];
        *input = &input[1..];
        value
    }
    check!(
        |x| {
            let mut v = x.to_vec();
            running_product(&mut v);
            let mut input = &v[..];
            take(&mut input) - take(&mut input) * take(&mut input).exp()
        },
        [0.5, -1.2, 0.7]
    );
}

#[test]
fn a_temporary_is_borrowed_mutably() {
    check!(
        |x| {
            let mut kept = x[0];
            let scratch = &mut [kept, 1.0];
            scratch[1] *= bump(&mut { kept }, x[1]) * bump(&mut 2.0, x[0]);
            bump(&mut kept, scratch[1]) + scratch[0] * kept
        },
        [0.5, -1.2]
    );
}

#[test]
fn every_assigning_operator_on_its_own_target() {
    check!(
        |x| {
            let (mut a, mut v) = (x[0], vec![x[1]]);
            a += a;
            a *= a;
            a /= a + v[0];
            a -= a * v[0];
            a %= 0.07 * x[1];
            v[0] *= v[0];
            v[0] /= &a;
            v[0] = -v[0];
            v[0] + a
        },
        [0.5, 1.2]
    );
}

#[test]
fn writes_inside_assertions_and_predicates() {
    check!(
        |x| {
            let (mut v, mut seen) = (x.to_vec(), 1.0);
            assert!(bump(&mut v[1], x[0]).is_finite());
            assert_eq!(v.remove(0), x[0]);
            let found = v.iter().any(|value| {
                seen *= value;
                *value < 0.0
            });
            if found { seen * v[0] } else { 0.0 }
        },
        [0.5, 1.2, -0.7, 0.3]
    );
}

#[test]
fn a_constant_is_read_before_a_later_argument_changes_it() {
    macro_rules! next {
        ($counter:ident) => {{
            $counter += 1;
            $counter
        }};
    }
    fn advance(counter: &mut i32) -> i32 {
        *counter += 1;
        *counter
    }
    #[differentiate]
    fn power(x: f64, first: i32, second: i32) -> f64 {
        x.powi(10 * first + second)
    }
    #[differentiate]
    fn f(x: &[f64], counter: &mut i32) -> f64 {
        let mut own = 0;
        power(x[0], *counter, advance(counter)) + power(x[1], own, next!(own))
    }
    check!(|x| f(x, &mut 0), [0.7, 1.1]);
}

#[test]
fn a_variable_is_assigned_to_itself() {
    #[differentiate]
    #[allow(clippy::self_assignment, dead_code)]
    fn settled(x: &[f64]) -> f64 {
        let mut level = x[0].cos();
        for value in x {
            level = level;
            level = if level > 0.0 { level * value } else { level };
        }
        level
    }
    check!(|x| settled(x), [0.3, 0.8, -1.5, 0.4]);
}
