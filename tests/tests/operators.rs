//! What each operator accepts, returns and refuses at run time.

use ad_runtime::prelude::*;
use ad_tests::assert_close;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Clone, Tangent)]
struct Model {
    weights: Vec<f64>,
    bias: f64,
    name: &'static str,
}

fn model() -> Model {
    Model { weights: vec![2.0, 3.0], bias: 5.0, name: "product" }
}

#[differentiate]
fn product(model: &Model) -> f64 {
    model.weights[0] * model.weights[1] * model.bias
}

fn panic_message(action: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(action)).unwrap_err().downcast().unwrap()
}

#[test]
fn the_point_binds_as_in_let() {
    let (scale, values) = (2.0, vec![3.0, 5.0]);
    let coerced = gradient!(|x: &[f64]| scale * x[0] * x[1], &values);
    assert_close("coerced", &coerced, &[10.0, 6.0]);
    let (a, [b, c]) = gradient!(|(a, [b, _]): (f64, [f64; 2])| a * b, (2.0, [3.0, 4.0]));
    assert_close("destructured", &[a, b, c], &[3.0, 2.0, 0.0]);
    let owned = gradient!(|Model { weights, bias, .. }| weights[1] * bias, model());
    assert_close("owned", &owned.to_flat(), &[0.0, 5.0, 3.0]);
    let (left, right) = gradient!(|(a, b)| a[0] * b[1], (&values, &values));
    assert_close("aliased", &[left, right].concat(), &[5.0, 0.0, 0.0, 3.0]);
}

#[test]
fn the_point_captured_again_is_a_constant() {
    let x = vec![3.0, 5.0];
    assert_eq!(gradient!(|y| y[0] * x[0] * x[1], &x), [15.0, 0.0]);
}

#[test]
fn a_mutable_point_is_changed_once() {
    #[differentiate]
    fn advance(state: &mut Vec<f64>) -> f64 {
        state[0] *= state[1];
        state.push(state[0] * state[0]);
        state[2]
    }
    let mut state = vec![2.0, 3.0];
    assert_close("gradient", &gradient!(advance, &mut state), &[36.0, 24.0]);
    assert_eq!(state, [6.0, 3.0, 36.0]);
    let mut state = vec![2.0, 3.0];
    assert_close("hvp", &hvp!(advance, &mut state, &vec![1.0, 0.0]), &[18.0, 24.0]);
    assert_eq!(state, [6.0, 3.0, 36.0]);
}

#[test]
fn jvp_and_vjp_of_a_structured_result() {
    #[differentiate]
    fn spread(x: [f64; 2]) -> (Model, Option<f64>, usize) {
        let shared = x[0] * x[1];
        (Model { weights: vec![shared, shared, 1.0], bias: x[0], name: "" }, Some(x[1]), 3)
    }
    let (value, tangent) = jvp!(spread, [2.0, 3.0], &[1.0, 10.0]);
    assert_close("jvp", &tangent.to_flat(), &[23.0, 23.0, 0.0, 1.0, 10.0]);
    let mut weights = value.zero_tangent();
    weights.set_flat(&[1.0, 2.0, 4.0, 8.0, 16.0]);
    assert_close("vjp", &vjp!(spread, [2.0, 3.0], &weights).1, &[17.0, 22.0]);
}

#[test]
fn a_result_may_borrow_the_point() {
    let x = [2.0, 3.0, 4.0];
    let (tail, cotangent) = vjp!(|x: &[f64]| &x[1..], &x, &[5.0, 7.0][..]);
    assert_eq!((tail, cotangent), (&x[1..], vec![0.0, 5.0, 7.0]));
}

#[test]
fn a_body_that_ignores_its_point() {
    assert_eq!(gradient!(|_| 2.0_f64, &model()).to_flat(), [0.0; 3]);
    assert_eq!(derivative!(|_| vec![1.0, 2.0], 3.0), [0.0; 2]);
    assert!(gradient!(|x: &[f64]| x.iter().sum::<f64>(), &[]).is_empty());
}

#[test]
fn fallible_bodies_keep_their_wrapper() {
    #[differentiate]
    fn log(x: f64) -> Result<f64, String> {
        if x > 0.0 { Ok(x.ln()) } else { Err(format!("{x} is not positive")) }
    }
    assert_eq!(gradient!(log, 4.0), Ok(0.25));
    assert_eq!(gradient!(log, -4.0), Err("-4 is not positive".to_owned()));
    assert_eq!(value_and_gradient!(|x| Some(log(x).ok()? + x), 1.0), Some((1.0, 2.0)));
    let mut slope = 0.0;
    assert_eq!(gradient_into!(log, 1.0, &mut slope), Ok(0.0));
    assert_eq!(slope, 1.0);
    let early = gradient!(
        |x: f64| -> Result<f64, String> {
            if x > 1.0 {
                return Ok(x * x);
            }
            Ok(log(x)? * 2.0)
        },
        3.0
    );
    assert_eq!(early, Ok(6.0));
}

#[test]
fn extras_pass_through() {
    struct Report(&'static str);
    let ((value, (residuals, report)), slope) =
        value_and_gradient!(|x: f64| (x * x, (vec![x, 2.0 * x], Report("done"))), 3.0);
    assert_eq!((value, residuals, report.0, slope), (9.0, vec![3.0, 6.0], "done", 6.0));
}

#[test]
fn gradient_into_overwrites() {
    let (model, mut flat) = (model(), [f64::NAN; 3]);
    let mut gradient = model.zero_tangent();
    for _ in 0..3 {
        assert_eq!(gradient_into!(product, &model, &mut gradient), 30.0);
        gradient_into!(|w| w[0] * w[0], &model.weights, &mut flat[1..]);
    }
    assert_eq!((gradient.to_flat(), &flat[1..]), (vec![15.0, 10.0, 6.0], &[4.0, 0.0][..]));
}

#[test]
fn a_captured_buffer_carries_derivatives_and_starts_constant() {
    #[differentiate]
    fn through(scratch: &mut [f64], x: f64) -> f64 {
        scratch[0] *= x;
        scratch[0] * scratch[1]
    }
    let mut scratch = vec![1.0, 5.0];
    assert_eq!(gradient!(|x| through(&mut scratch, x), 2.0), 5.0);
    assert_eq!(derivative!(|x| through(&mut scratch, x), 2.0), 10.0);
    let borrowed = &mut scratch[..];
    assert_eq!(gradient!(|x| through(borrowed, x) + borrowed[0], 2.0), 24.0);
    assert_eq!(scratch, [8.0, 5.0]);
}

#[test]
fn captured_scalars_and_fields_are_written() {
    let (mut total, mut model, mut history) = (1.0, model(), Vec::new());
    let slope = gradient!(
        |x: f64| {
            total *= x;
            model.bias = total * x;
            history.push(model.bias);
            product(&model) + history[0]
        },
        3.0
    );
    assert_eq!((slope, total, model.bias, history), (42.0, 3.0, 9.0, vec![9.0]));
}

#[test]
fn a_workspace_behind_self() {
    struct Solver {
        scratch: Vec<f64>,
        gain: f64,
    }
    impl Solver {
        fn slope(&mut self, x: f64) -> f64 {
            let (scratch, gain) = (&mut self.scratch, self.gain);
            gradient!(
                |x: f64| {
                    scratch[0] = gain * x;
                    scratch[0] * x
                },
                x
            )
        }
        fn plain_slope(&self, x: f64) -> f64 {
            derivative!(|x: f64| self.gain * x * self.scratch[0], x)
        }
    }
    let mut solver = Solver { scratch: vec![0.0], gain: 2.0 };
    assert_eq!([solver.slope(3.0), solver.plain_slope(1.0)], [12.0, 12.0]);
}

#[test]
fn inside_plain_closures_and_generic_functions() {
    fn newton<T: Real>(target: T) -> T {
        (0..8).fold(target, |x, _| {
            let (value, slope) = value_and_gradient!(|x: T| x * x - target, x);
            x - value / slope
        })
    }
    let slopes: Vec<f64> = [1.0, 2.0].iter().map(|&y| derivative!(|x| x * x * y, y)).collect();
    assert_close("slopes", &slopes, &[2.0, 8.0]);
    assert_close("root", &[newton(9.0)], &[3.0]);
}

#[test]
fn a_wrong_shape_names_the_field_before_any_write() {
    let (model, mut calls) = (model(), 0);
    let mut wrong = model.zero_tangent();
    wrong.weights = vec![7.0; 5];
    let messages = [
        panic_message(|| {
            gradient_into!(product, &model, &mut wrong);
        }),
        panic_message(|| {
            jvp!(
                |m| {
                    calls += 1;
                    product(m)
                },
                &model,
                &wrong
            );
        }),
        panic_message(|| drop(hvp!(product, &model, &wrong))),
        panic_message(|| drop(vjp!(|m| m.clone(), &model, &wrong))),
    ];
    for message in messages {
        assert!(["weights", "2", "5"].iter().all(|part| message.contains(part)), "{message}");
    }
    assert_eq!((wrong.to_flat(), calls), (vec![7.0, 7.0, 7.0, 7.0, 7.0, 0.0], 0));
}

#[test]
fn a_panicking_body_leaves_nothing_behind() {
    let message = panic_message(|| drop(gradient!(|m| product(m) * m.weights[9], &model())));
    assert!(message.contains("out of bounds"), "{message}");
    assert_eq!(gradient!(product, &model()).to_flat(), [15.0, 10.0, 6.0]);
}
