//! What a bound gives a type parameter that is not declared to be a float.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::borrow::Borrow;
use std::iter::{Product, Sum};
use std::ops::{Index, IndexMut, Mul};

const POINT: [f64; 3] = [0.7, -1.3, 0.4];

#[test]
fn sums_and_products() {
    #[differentiate]
    fn dot<T: Copy + Mul<Output = T> + Sum>(a: &[T], b: &[T]) -> T {
        a.iter().zip(b).map(|(&a, &b)| a * b).sum()
    }
    #[differentiate]
    fn product<T: for<'a> Product<&'a T>>(factors: &[T]) -> T {
        factors.iter().product()
    }
    check!(|x| dot(x, &x[1..]) * product(x), POINT);
}

#[test]
fn operators_of_references() {
    #[differentiate]
    fn square<T>(value: &T) -> T
    where
        for<'a> &'a T: Mul<&'a T, Output = T>,
    {
        value * value
    }
    check!(|x| square::<f64>(&x[0]) * x[1], POINT);
}

#[test]
fn items_that_borrow_as_floats() {
    #[differentiate]
    fn total<I: IntoIterator>(items: I) -> f64
    where
        I::Item: Borrow<f64>,
    {
        let mut total = 0.0;
        for item in items {
            total += item.borrow();
        }
        total
    }
    check!(|x| total(x) * total(x.iter().map(|value| value * value)), POINT);
}

#[test]
fn indexing_and_collecting() {
    #[differentiate]
    fn energy<V: Index<usize, Output = f64> + ?Sized>(state: &V) -> f64 {
        state[0] * state[1]
    }
    #[differentiate]
    fn kicked<V: FromIterator<f64> + IndexMut<usize, Output = f64>>(x: &[f64]) -> V {
        let mut state: V = x.iter().map(|value| value.sin()).collect();
        state[1] *= x[2];
        state
    }
    check!(|x| energy(x) * energy(&kicked::<Vec<f64>>(x)) + energy(&[x[2], x[0]]), POINT);
}

#[test]
fn a_where_clause_that_rests_on_a_parameter() {
    #[differentiate]
    fn squares<'a, C: ?Sized>(values: &'a C) -> f64
    where
        &'a C: IntoIterator<Item = &'a f64>,
    {
        let mut total = 0.0;
        for value in values {
            total += value * value;
        }
        total
    }
    check!(|x| squares(x), POINT);
}

#[test]
fn closures_that_have_to_cross_threads() {
    #[differentiate]
    fn midpoint<F: Fn(f64) -> f64 + Send + Sync + 'static>(integrand: F, end: f64) -> f64 {
        end * integrand(end / 2.0)
    }
    #[differentiate]
    fn twice(map: impl Fn(f64) -> f64 + Sync, start: f64) -> f64 {
        map(map(start))
    }
    #[differentiate]
    fn area(x: &[f64]) -> f64 {
        let rate = x[0];
        midpoint(move |t| (rate * t).exp(), x[1]) * twice(|t| t * x[2], rate)
    }
    check!(|x| area(x), POINT);
}

#[test]
fn a_constructor_keeps_its_closure() {
    #[derive(Tangent)]
    struct Descent<F> {
        slope: F,
        rate: f64,
    }
    #[differentiate]
    impl<F: Fn(f64) -> f64> Descent<F> {
        fn new(slope: F, rate: f64) -> Self {
            Descent { slope, rate }
        }

        fn run(&self, start: f64) -> f64 {
            (0..3).fold(start, |at, _| at - self.rate * (self.slope)(at))
        }
    }
    check!(|x| Descent::new(|at| at * at * x[0], x[2]).run(x[1]), POINT);
}
