//! Functions that are named in an operator's body, or held in a variable.

use ad_runtime::prelude::*;
use ad_tests::check;

#[differentiate]
fn softplus(t: f64) -> f64 {
    t.exp().ln_1p()
}

#[differentiate]
fn twice(curve: impl Fn(f64) -> f64, t: f64) -> f64 {
    curve(curve(t))
}

#[test]
fn a_name_is_an_argument_in_the_body() {
    #[derive(Tangent)]
    struct Shift(f64);
    #[differentiate]
    impl Shift {
        fn before(&self, curve: &dyn Fn(f64) -> f64, t: f64) -> f64 {
            curve(t + self.0)
        }
    }
    check!(|x| twice(softplus, x[0]) * Shift(x[1]).before(&softplus, x[0]), [0.7, 1.3]);
}

#[test]
fn a_variable_with_a_functions_name_is_coerced_and_reborrowed() {
    #[differentiate]
    fn counted(counts: &mut [u8], weights: &[f64], x: f64) -> f64 {
        counts[0] += 1;
        weights[0] * x
    }
    let (softplus, mut counts) = (vec![3.0], vec![0]);
    let twice = &mut counts;
    assert_eq!(
        gradient!(|x| counted(twice, &softplus, x) + counted(twice, &softplus, x), 1.0),
        6.0
    );
    assert_eq!(twice[0], 2);
}

#[test]
fn a_variable_holds_one_of_a_few() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let only = softplus;
        let chosen: fn(f64) -> f64 = match x[0] as u8 {
            0 => softplus,
            1 => f64::sin,
            _ => unreachable!(),
        };
        x.iter().copied().map(chosen).sum::<f64>() * chosen(only(x[1]))
    }
    check!(|x| f(x), [0.7, 1.3], [1.4, 0.6]);
}

#[test]
fn an_operators_method_is_an_argument() {
    use std::ops::Mul;
    #[differentiate]
    fn paired(combine: impl Fn(f64, f64) -> f64, x: &[f64]) -> f64 {
        combine(x[0], x[1])
    }
    check!(|x| paired(Mul::mul, x), [0.7, 1.3]);
}
