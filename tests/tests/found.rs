//! Programs on which the library once failed, as `tests/programs` shrank them, and their relatives.

use ad_runtime::prelude::*;
use ad_tests::check;

const POINT: [f64; 3] = [0.5, 1.2, -0.7];

#[test]
fn a_kernel_borrows_a_sequence_mutably_and_only_reads_it() {
    check!(
        |x| {
            let (mut total, mut v): (f64, Vec<f64>) = (x[0], x.to_vec());
            for (a, b) in v[1..].iter_mut().zip(x) {
                total += *a * *a * b;
            }
            let out: &mut [f64] = &mut v;
            for i in 0..2 {
                let again: &mut [f64] = out;
                total += again[i] * again[i + 1];
            }
            for a in out {
                total += *a * *a;
            }
            total
        },
        POINT
    );
}

#[test]
fn a_kernel_consumes_a_vector() {
    check!(
        |x| {
            let (mut total, v, w): (f64, Vec<f64>, Vec<f64>) = (x[0], x.to_vec(), x.to_vec());
            for a in v {
                total += a * a;
            }
            let mut best: f64 = x[0];
            for a in w {
                best = best.max(a);
            }
            total * best
        },
        POINT
    );
}

#[test]
fn a_loop_writes_an_array_that_it_has_copied() {
    check!(
        |x| {
            let mut a = [x[0], x[1], x[2]];
            for t in a {
                a[2] *= t;
            }
            let mut total = 0.0;
            for i in 0..3 {
                let copy = a;
                a[i] *= x[0];
                total += copy[i] * x[1];
            }
            total + a[2]
        },
        POINT
    );
}

#[test]
fn a_borrow_of_a_constant_is_stored_and_then_written_through() {
    check!(
        |x| {
            let (mut a, mut b, mut c) = (0.5, 0.25, [0.5, 0.25, 2.0]);
            let mut borrows = Vec::new();
            borrows.push(&mut a);
            let indirect = &mut borrows;
            indirect.push(&mut b);
            for r in borrows {
                *r *= x[0];
            }
            let mut previous: Option<&mut f64> = None;
            for entry in c.iter_mut() {
                if let Some(r) = previous {
                    *r *= x[1];
                }
                previous = Some(entry);
            }
            a * b * c[0] * c[1]
        },
        POINT
    );
}

#[differentiate]
fn blend(a: f64, b: f64) -> f64 {
    a * b.cos()
}

#[test]
fn an_annotated_function_is_called_on_constants() {
    check!(
        |x| {
            let mut a = blend(0.5, 0.25);
            a *= x[0];
            blend(a, blend(0.5, 0.25))
        },
        POINT
    );
}

#[test]
fn a_closure_is_made_from_computed_constants() {
    #[differentiate]
    fn smoother(weight: f64) -> impl FnMut(f64) -> f64 {
        let mut level = 0.25;
        move |sample| {
            level += weight * (sample - level);
            level
        }
    }
    #[differentiate]
    fn twice(mut f: impl FnMut(f64) -> f64, start: f64) -> f64 {
        let once = f(start);
        f(once.sin())
    }
    check!(
        |x| {
            let mut f = smoother(1.75_f64.ln());
            twice(&mut f, x[0]) * twice(smoother(blend(0.5, 0.25)), x[1])
        },
        POINT
    );
}

#[test]
fn a_constant_borrows_a_temporary() {
    fn table() -> Vec<f64> {
        vec![0.5, 0.25]
    }
    #[differentiate]
    fn scaled(t: f64, by: &[f64], name: &str) -> f64 {
        t * by[1] * name.len() as f64
    }
    check!(
        |x| {
            let mut total: f64 = scaled(x[0], table().as_slice(), String::from("ab").as_str());
            for weight in vec![0.5_f64; x.len()].iter() {
                total += total * weight;
            }
            total *= x[1] * table().first().unwrap();
            total + table().iter().zip(x).map(|(a, b)| a * b).sum::<f64>()
        },
        POINT
    );
}

#[test]
fn a_fold_starts_after_its_iterator() {
    check!(
        |x| {
            let mut a = x[0];
            x[{
                a *= x[1];
                1
            }..]
                .iter()
                .fold(a, |product, t| product * t)
        },
        POINT
    );
}

#[test]
fn a_receiver_by_value_is_read_before_its_arguments() {
    #[derive(Clone, Copy, Tangent)]
    struct Pair {
        a: f64,
        count: u32,
    }

    #[differentiate]
    impl Pair {
        fn times(self, by: f64) -> f64 {
            self.a * by
        }

        fn step(&mut self) -> f64 {
            self.a = self.a.sin() * 3.0;
            self.count += 1;
            self.a
        }

        fn steps(&mut self, by: f64) -> u32 {
            self.a *= by;
            self.count += 2;
            1
        }
    }

    check!(
        |x| {
            let mut a = x[0];
            let near = a.atan2({
                a *= x[1];
                a
            });
            let mut pair = Pair { a, count: 1 };
            let far = pair.times(pair.step()) * pair.a.hypot(pair.step());
            let count = pair.count.max(pair.steps(x[1]));
            let mut all = vec![near, far, x[1], pair.a];
            let last = all[3].atan2(all.pop().unwrap() + 1.0);
            all.push(all.iter().sum());
            last * all[3] * f64::from(count)
        },
        POINT
    );
}

#[test]
fn a_closure_made_of_constants_is_lent_to_a_callee() {
    #[differentiate]
    fn scaling(by: f64) -> impl Fn(f64) -> f64 {
        move |t: f64| by * t.sin()
    }

    #[differentiate]
    fn through(f: &dyn Fn(f64) -> f64, at: f64) -> f64 {
        f(at) * at
    }

    check!(
        |x| {
            let halve = scaling(0.5);
            through(&halve, x[0] * x[1])
        },
        POINT
    );
}

#[test]
fn an_operator_s_body_splits_a_captured_vec() {
    let mut buffer = vec![1.0, 2.0, 3.0];
    let slope = gradient!(
        |x: f64| {
            buffer[2] *= x * x;
            let tail = buffer.split_off(2);
            tail[0] * buffer[1]
        },
        0.5
    );
    assert_eq!((slope, buffer), (6.0, vec![1.0, 2.0]));
}

#[test]
fn a_guard_sums() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        match x.len() {
            2 if x.iter().map(|v| v * v).sum::<f64>() > 1.0 => x[0] * x[1],
            _ => x[0],
        }
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn an_operand_starts_with_a_block() {
    #[differentiate]
    fn apply(f: impl Fn(f64) -> f64, x: f64) -> f64 {
        f(x)
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut n, big) = (0_usize, x.len() > 1);
        while n < 3 && { x[0] } < x[1] || { x[0] } > 5.0 {
            n += 1;
        }
        let sum: f64 = x.iter().rev().map(|v| v + 1.0).map(|v| if big { v } else { 1.0 } * v).sum();
        let folded = x.iter().fold(0.0, |total, v| if big { total } else { 1.0 } + v * v);
        let kept: f64 = x.iter().filter(|v| if big { **v } else { 1.0 } > 1.0).sum();
        let mapped = [x[0], x[1]].map(|v| if big { v } else { 1.0 } * v);
        let constant = apply(|_| if big { 2.0 } else { 1.0 } * 3.0, x[0]);
        let active = apply(|v| if big { v } else { 1.0 } * v, x[0]);
        let nested = derivative!(|v: f64| if big { v } else { 1.0 } * v * x[0], x[1]);
        (sum + folded + kept + mapped[1] + constant + active + nested) * n as f64
    }
    check!(|x| f(x), [0.7, 1.3]);
    check!(|x| if x.len() > 1 { x[0] } else { 1.0 } * x[1], [0.7, 1.3]);
}

#[test]
fn an_inner_function_hides_an_outer_one() {
    #[differentiate]
    fn weigh(x: &[f64]) -> f64 {
        x[0].sin()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let outer = weigh(x);
        {
            #[differentiate]
            fn weigh(x: &[f64]) -> f64 {
                x[0] * x[1]
            }
            outer * weigh(x)
        }
    }
    check!(|x| f(x), [0.4, 0.9]);
}

#[test]
fn a_kernel_with_a_checked_call_consumes_its_vector() {
    #[differentiate]
    fn program(x: &[f64]) -> f64 {
        let items: Vec<f64> = x.to_vec();
        let mut total: f64 = 0.0;
        for item in items {
            total += item * x[x.len() - 1].sin();
        }
        total
    }
    check!(|x| program(x), POINT);
}

#[test]
fn a_nested_operator_has_conditional_statements() {
    #[differentiate]
    fn program(x: &[f64]) -> f64 {
        let cubic = gradient!(
            |t: f64| {
                #[cfg(test)]
                {
                    x[0] * t * t * t
                }
                #[cfg(not(test))]
                {
                    x[1]
                }
            },
            x[1]
        );
        cubic * x[0]
    }
    ad_tests::assert_close("gradient", &gradient!(program, &[2.0, 3.0][..]), &[108.0, 72.0]);
}
