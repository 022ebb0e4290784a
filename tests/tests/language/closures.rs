//! Closures and iterators as values.

use ad_runtime::prelude::*;
use ad_tests::check;

#[differentiate]
fn midpoint_rule(f: impl Fn(f64) -> f64, end: f64) -> f64 {
    (0..3).map(|i| f((f64::from(i) + 0.5) * end / 3.0)).sum::<f64>() * end / 3.0
}

#[test]
fn nested_closures_capture_active_values() {
    check!(|x| midpoint_rule(|s| midpoint_rule(|t| (x[0] * s * t).cos(), s), x[1]), [0.5, 1.2]);
}

#[test]
fn a_closure_is_passed_by_reference_and_by_copy() {
    check!(
        |x| {
            let density = |t: f64| (-x[0] * t).exp();
            let borrowed = &density;
            midpoint_rule(borrowed, x[1]) / midpoint_rule(density, 2.0) + density(x[1])
        },
        [0.5, 1.2]
    );
}

#[test]
fn functions_are_passed_by_name() {
    #[differentiate]
    fn logistic(t: f64) -> f64 {
        1.0 / (1.0 + (-t).exp())
    }
    check!(|x| x.iter().copied().map(logistic).fold(0.0, f64::max), [0.5, 1.2]);
}

#[test]
fn move_takes_the_value_at_that_time() {
    check!(
        |x| {
            let mut rate = x[0];
            let early = move |t: f64| rate * t;
            rate *= x[1];
            let late = move |t: f64| rate * t;
            rate = rate.sin();
            early(x[1]) * late(rate)
        },
        [0.5, 1.2]
    );
}

#[test]
fn a_callback_writes_what_it_captures() {
    #[differentiate]
    fn euler<F, O>(mut y: [f64; 2], mut slope: F, observe: &mut O) -> [f64; 2]
    where
        F: FnMut(&[f64; 2], &mut [f64; 2]),
        O: FnMut(usize, f64),
    {
        let mut dy = [0.0; 2];
        for step in 0..3 {
            slope(&y, &mut dy);
            y = [y[0] + 0.1 * dy[0], y[1] + 0.1 * dy[1]];
            observe(step, y[0]);
        }
        y
    }
    check!(
        |x| {
            let (mut work, mut trace) = (0.0, Vec::new());
            let end = euler(
                [x[0], 1.0],
                |y, dy| {
                    *dy = [y[1], -x[1] * y[0]];
                    work += dy[0] * dy[1];
                },
                &mut |step, value| trace.push(value * step as f64),
            );
            end[1] * work + trace[2]
        },
        [0.5, 1.2]
    );
}

#[test]
fn a_closure_is_returned() {
    #[differentiate]
    fn gaussian(mean: f64, width: f64) -> impl Fn(f64) -> f64 {
        let precision = width.powi(-2);
        move |t| (-precision * (t - mean).powi(2)).exp()
    }
    check!(|x| midpoint_rule(gaussian(x[0], x[1]), x[1]), [0.5, 1.2]);
}

#[test]
fn a_returned_closure_holds_closures() {
    #[differentiate]
    fn compose(f: impl Fn(f64) -> f64, g: impl Fn(f64) -> f64) -> impl Fn(f64) -> f64 {
        move |t| f(g(t))
    }
    check!(|x| midpoint_rule(compose(|t| (t + x[1]).sin(), |t| t * x[0]), x[1]), [0.5, 1.2]);
}

#[test]
fn a_returned_closure_keeps_state() {
    #[differentiate]
    fn smoother(weight: f64) -> impl FnMut(f64) -> f64 {
        let mut level = 0.0;
        move |sample| {
            level += weight * (sample - level);
            level
        }
    }
    check!(|x| x.iter().copied().map(smoother(x[0])).sum::<f64>(), [0.5, 1.2, -0.7]);
}

#[test]
fn boxed_closures_in_a_vector() {
    #[differentiate]
    fn layer(kind: usize, weight: f64) -> Box<dyn Fn(f64) -> f64> {
        match kind {
            0 => Box::new(move |t| weight * t),
            _ => Box::new(move |t| (t + weight).tanh()),
        }
    }
    check!(
        |x| {
            let mut layers: Vec<Box<dyn Fn(f64) -> f64>> = vec![layer(0, x[0]), layer(1, x[1])];
            layers.push(Box::new(|t| t * t * x[0]));
            layers.iter().fold(x[1], |t, layer| layer(t))
        },
        [0.5, 1.2]
    );
}

#[test]
fn dyn_fn_goes_through_recursion() {
    #[differentiate]
    fn bisected(f: &dyn Fn(f64) -> f64, from: f64, to: f64, depth: u32) -> f64 {
        let middle = 0.5 * (from + to);
        if depth == 0 {
            return (to - from) * f(middle);
        }
        bisected(f, from, middle, depth - 1) + bisected(f, middle, to, depth - 1)
    }
    check!(|x| bisected(&|t| (x[0] * t).sin(), 0.0, x[1], 2), [0.5, 1.2]);
}

#[test]
fn fn_once_consumes_its_capture() {
    #[differentiate]
    fn finish(make: impl FnOnce(f64) -> Vec<f64>, last: f64) -> f64 {
        make(last).iter().product()
    }
    check!(
        |x| {
            let mut values = x.to_vec();
            finish(
                move |last| {
                    values.push(last);
                    values
                },
                x[0].sin(),
            )
        },
        [0.5, 1.2]
    );
}

#[test]
fn closures_capture_disjoint_fields() {
    #[derive(Tangent)]
    struct Tank {
        level: f64,
        spilled: f64,
    }
    check!(
        |x| {
            let mut tank = Tank { level: x[0], spilled: 1.0 };
            let mut fill = |by: f64| tank.level *= by;
            tank.spilled *= x[1];
            fill(tank.spilled);
            fill(x[0]);
            tank.level + tank.spilled
        },
        [0.5, 1.2]
    );
}

#[test]
fn return_and_question_mark_leave_only_the_closure() {
    check!(
        |x| {
            let ratio = |i: usize| -> Option<f64> {
                if i == 0 {
                    return Some(x[0].exp());
                }
                Some(x.get(i + 1)? / x[i])
            };
            (0..4).filter_map(ratio).sum::<f64>()
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn a_struct_holds_a_closure() {
    #[derive(Tangent)]
    struct Shifted<F> {
        curve: F,
        by: f64,
    }
    #[differentiate]
    impl<F: Fn(f64) -> f64> Shifted<F> {
        fn at(&self, t: f64) -> f64 {
            (self.curve)(t - self.by)
        }
    }
    check!(|x| Shifted { curve: |t: f64| t * t * x[0], by: x[1] }.at(x[0]), [0.5, 1.2]);
}

#[test]
fn iterators_are_returned_and_passed() {
    #[differentiate]
    fn returns(prices: &[f64], fee: f64) -> impl Iterator<Item = f64> + '_ {
        prices.windows(2).map(move |pair| (pair[1] / pair[0]).ln() - fee)
    }
    #[differentiate]
    fn sum_of_squares(values: impl Iterator<Item = f64>) -> f64 {
        values.map(|v| v * v).sum()
    }
    check!(
        |x| {
            let mut series = returns(x, x[0]);
            let first = series.next().unwrap();
            first * sum_of_squares(series) + sum_of_squares([x[1], first].into_iter())
        },
        [0.5, 1.2, 0.7, 0.9]
    );
}

#[test]
fn a_lazy_chain_interleaves_with_its_loop() {
    check!(
        |x| {
            let (mut carry, mut total) = (x[0], 0.0);
            let mut stream = x.iter().map(|v| {
                carry *= v;
                carry
            });
            while let Some(a) = stream.next() {
                total += a * stream.next().unwrap_or(total);
            }
            total * carry
        },
        [0.5, 1.2, 0.7]
    );
}

#[test]
fn returned_iterators_of_references() {
    #[derive(Tangent)]
    struct Chain(Vec<(f64, u8)>);
    #[differentiate]
    impl Chain {
        fn charges(&mut self) -> impl Iterator<Item = &mut f64> {
            self.0.iter_mut().map(|site| &mut site.0)
        }
        fn pairs(&self) -> impl Iterator<Item = (&f64, &f64)> {
            self.0
                .iter()
                .enumerate()
                .flat_map(move |(i, a)| self.0[..i].iter().map(move |b| (&a.0, &b.0)))
        }
    }
    check!(
        |x| {
            let mut chain = Chain(x.iter().map(|&charge| (charge, 0)).collect());
            for charge in chain.charges() {
                *charge *= x[0];
            }
            chain.pairs().map(|(a, b)| a * b).sum::<f64>()
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn declared_types_tell_closures_their_parameters() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = x[0];
        let borrowed: &dyn Fn(f64) -> f64 = &|y| y.sin();
        let boxed: Vec<Box<dyn Fn(f64) -> f64>> =
            vec![Box::new(move |y| a * y), Box::new(|y| y.cos())];
        borrowed(a * x[1]) + boxed.iter().map(|g| g(x[1])).product::<f64>()
    }
    check!(|x| f(x), [0.7, -1.3]);
}

#[test]
fn an_operator_calls_a_closure_from_outside_on_constants() {
    #[differentiate]
    fn product(a: f64, b: f64) -> f64 {
        a * b
    }
    let double = |k: f64| 2.0 * k;
    assert_eq!(gradient!(|x| product(double(3.0), x), 1.0), 6.0);
}

#[test]
fn a_question_mark_in_a_macro_leaves_only_the_closure() {
    #[differentiate]
    fn f(x: &[f64]) -> Option<f64> {
        let first = x.iter().fold(None, |first: Option<f64>, v| Some(vec![first?, *v].remove(0)));
        Some(first.unwrap_or(x[0] * x[1]))
    }
    check!(|x| f(x).unwrap(), [0.7, 1.3]);
}

#[test]
fn a_closure_that_is_passed_by_name_is_moved_or_copied() {
    #[differentiate]
    fn total(x: &[f64], term: impl FnMut(f64) -> f64) -> f64 {
        x.iter().copied().map(term).sum()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut count = 0;
        let mut next = move |_: usize| {
            count += 1;
            f64::from(count)
        };
        let first = next(0);
        let low: f64 = (0..3).map(next).map(|u| (x[0] * u).sin()).sum();
        let high: f64 = (0..3).map(next).map(|u| (x[1] * u).sin()).sum();
        first * low * high + total(x, |a| a * x[0])
    }
    check!(|x| f(x), [0.7, 1.3]);

    let mut count = 0;
    let next = move |_: usize| {
        count += 1;
        f64::from(count)
    };
    let slope = gradient!(
        |x: f64| (0..2).map(next).map(|u| x * u).sum::<f64>()
            + (0..2).map(next).map(|u| x * u).sum::<f64>(),
        1.0
    );
    assert_eq!(slope, 6.0);
}

#[test]
fn a_move_closure_takes_only_the_fields_that_it_uses() {
    #[derive(Tangent)]
    struct Pool {
        rate: f64,
        levels: Vec<f64>,
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut pool = Pool { rate: x[0], levels: x.to_vec() };
        let baseline = move |t: f64| pool.rate * t;
        let mut growing = move || {
            pool.rate *= pool.rate;
            pool.rate
        };
        pool.rate *= x[1];
        growing() * pool.levels[1] * pool.rate - baseline(x[1])
    }
    check!(|x| f(x), [0.7, 1.3]);
}

#[test]
fn a_predicate_may_come_from_outside_the_operator() {
    #[differentiate]
    fn total(
        x: &[f64],
        is_kept: impl Fn(usize, f64) -> bool,
        weight: impl Fn(usize) -> f64,
    ) -> f64 {
        (0..x.len()).filter(|&i| is_kept(i, x[i])).map(|i| weight(i) * x[i] * x[i]).sum()
    }
    let (is_kept, weight) = (|_: usize, value: f64| value > 1.0, |i: usize| 2.0 + i as f64);
    check!(|x| total(x, is_kept, weight), [0.7, 1.3]);
}

#[test]
fn a_skipped_parameter_takes_a_closure_from_outside_the_operator() {
    struct Driven;
    #[differentiate]
    impl Driven {
        fn start(#[tangent(skip)] force: impl Fn(f64) -> f64, x: f64) -> f64 {
            x * x * force(0.5)
        }
        fn step(&self, #[tangent(skip)] force: impl Fn(f64) -> f64, x: f64) -> f64 {
            x.sin() * force(1.5)
        }
    }
    let force = |time: f64| time.cos();
    check!(|x| Driven.step(force, Driven::start(force, x[0])), [0.7]);
}

#[test]
fn a_function_pointer_from_a_field_may_be_called_with_constants() {
    #[derive(Tangent)]
    struct Driven {
        forcing: fn(f64) -> f64,
        gain: f64,
    }
    #[differentiate]
    fn response(forcing: fn(f64) -> f64, gain: f64) -> f64 {
        (0..3).map(|step| forcing(f64::from(step)) * gain * gain).sum()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let system = Driven { forcing: f64::sin, gain: x[0] };
        response(system.forcing, system.gain)
    }
    check!(|x| f(x), [0.7]);
}

#[test]
fn parameters_that_are_function_pointers() {
    type Parameters = [f64];
    #[differentiate]
    fn halves(f: fn(f64, &Parameters) -> f64, p: &Parameters, [a, b]: [f64; 2], depth: u32) -> f64 {
        let middle = 0.5 * (a + b);
        if depth == 0 {
            return (b - a) * f(middle, p);
        }
        halves(f, p, [a, middle], depth - 1) + halves(f, p, [middle, b], depth - 1)
    }
    #[differentiate]
    fn integrate(f: fn(f64, &Parameters) -> f64, p: &Parameters) -> f64 {
        halves(f, p, [0.0, p[0]], 2)
    }
    #[differentiate]
    fn wave(t: f64, p: &Parameters) -> f64 {
        (t * p[1]).sin()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        integrate(wave, x) * integrate(|t, p| t * p[2], x)
    }
    check!(|x| f(x), [0.7, -1.3, 0.4]);
}

#[test]
fn a_function_pointer_writes_through_its_argument() {
    #[differentiate]
    fn decay(state: &[f64], slope: &mut [f64]) {
        slope[0] = -state[0] * state[1];
        slope[1] += state[0].sin();
    }
    #[differentiate]
    fn stepped(rate: fn(&[f64], &mut [f64]), state: &[f64]) -> f64 {
        let mut slope = vec![0.0; 2];
        rate(state, &mut slope);
        rate(state, &mut slope);
        slope[0] * slope[1]
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        stepped(decay, x)
    }
    check!(|x| f(x), [0.5, 1.2]);
}
