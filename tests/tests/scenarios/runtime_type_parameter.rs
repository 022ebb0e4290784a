//! A Hessian-vector product through a struct whose const parameter is chosen at run time, built
//! behind a call, with two constant fields and one active field.

use ad_runtime::prelude::*;
use ad_tests::assert_close;
use std::sync::atomic::{AtomicBool, Ordering};

static IN_PLACE: AtomicBool = AtomicBool::new(true);
const START: [f64; 2] = [1.0, 2.0];
const SPAN: (f64, f64) = (0.0, 1.0);

#[inline(never)]
fn is_in_place() -> bool {
    IN_PLACE.load(Ordering::Relaxed)
}

#[derive(Tangent)]
struct Problem<const IN_PLACE: bool, U, T, P> {
    start: U,
    span: T,
    params: P,
}

#[derive(Tangent)]
enum AnyProblem<U, T, P> {
    InPlace(Problem<true, U, T, P>),
    OutOfPlace(Problem<false, U, T, P>),
}

#[differentiate]
impl<const B: bool, U, T, P> Problem<B, U, T, P> {
    fn new(start: U, span: T, params: P) -> Self {
        Self { start, span, params }
    }
}

#[differentiate]
impl<U, T, P> AnyProblem<U, T, P> {
    fn params(&self) -> &P {
        match self {
            Self::InPlace(problem) => &problem.params,
            Self::OutOfPlace(problem) => &problem.params,
        }
    }
}

#[differentiate]
#[inline(never)]
fn build<U, T, P>(start: U, span: T, params: P) -> AnyProblem<U, T, P> {
    if is_in_place() {
        AnyProblem::InPlace(Problem::new(start, span, params))
    } else {
        AnyProblem::OutOfPlace(Problem::new(start, span, params))
    }
}

#[differentiate]
fn loss(p: &[f64]) -> f64 {
    build(START.to_vec(), SPAN, p.to_vec()).params().iter().map(|p| p * p).sum()
}

#[differentiate]
fn loss_static(p: &[f64]) -> f64 {
    let problem = Problem::<true, _, _, _>::new(&START, SPAN, p);
    problem.params.iter().map(|p| p * p).sum::<f64>() * problem.span.1 * problem.start[0]
}

#[differentiate]
fn loss_gradient(p: &[f64]) -> Vec<f64> {
    gradient!(loss, p)
}

#[test]
fn a_parameter_chosen_at_run_time() {
    let (x, v) = (vec![1.0, 2.0, 3.0], vec![1.0, 0.0, 0.0]);
    for in_place in [true, false] {
        IN_PLACE.store(in_place, Ordering::Relaxed);
        assert_close("gradient", &loss_gradient(&x), &[2.0, 4.0, 6.0]);
        assert_close("hvp", &hvp!(|p| loss(p), &x[..], &v), &[2.0, 0.0, 0.0]);
        assert_close("jvp of gradient", &jvp!(loss_gradient, &x[..], &v).1, &[2.0, 0.0, 0.0]);
    }
}

#[test]
fn a_parameter_fixed_at_compile_time() {
    let (x, v) = (vec![1.0, 2.0, 3.0], vec![1.0, 0.0, 0.0]);
    assert_close("static hvp", &hvp!(loss_static, &x[..], &v), &[2.0, 0.0, 0.0]);
}
