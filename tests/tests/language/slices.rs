//! A user's traits for slices, called on slices, vectors and arrays.

use ad_runtime::prelude::*;
use ad_tests::check;
use num_traits::Float;

#[differentiate]
trait Samples {
    fn mean(&self) -> f64;
    fn dot(&self, other: &[f64]) -> f64;
    fn stretch(&mut self, factor: f64);
}

#[differentiate]
impl Samples for [f64] {
    fn mean(&self) -> f64 {
        self.iter().sum::<f64>() / self.len() as f64
    }

    fn dot(&self, other: &[f64]) -> f64 {
        let mean = self.mean();
        self.iter().zip(other).map(|(a, b)| (a - mean) * b).sum()
    }

    fn stretch(&mut self, factor: f64) {
        for value in self.iter_mut() {
            *value *= factor;
        }
    }
}

#[derive(Tangent)]
struct Series {
    values: Vec<f64>,
    ends: [f64; 2],
}

#[test]
fn a_trait_that_could_be_dyn() {
    #[differentiate]
    fn summary(x: &[f64]) -> f64 {
        let mut series = Series { values: x.to_vec(), ends: [x[0], x[2]] };
        let mut pair = [x[1], x[0]];
        series.values.stretch(x[0]);
        series.ends.stretch(x[1]);
        pair.stretch(x[2]);
        series.values.dot(x) * series.ends.mean() + series.values[1..].dot(&pair) + pair.dot(x)
    }
    check!(|x| summary(x), [0.3, 0.7, -1.5]);
}

#[test]
fn a_generic_trait() {
    #[differentiate]
    trait Polynomial<F: Float> {
        fn value(&self, at: &F) -> F;
    }
    #[differentiate]
    impl<F: Float> Polynomial<F> for [F] {
        fn value(&self, at: &F) -> F {
            let Some((last, rest)) = self.split_last() else { return F::zero() };
            rest.value(at) * *at + *last
        }
    }
    check!(|x| x.value(&x[1]), [0.3, 0.7, -1.5]);
}

#[test]
fn a_trait_with_a_generic_method_keeps_its_defaults() {
    #[differentiate]
    trait Total {
        fn total<F: Fn(f64) -> f64>(&self, term: F) -> f64;
        fn energy(&self) -> f64 {
            self.total(|value| value * value)
        }
    }
    #[differentiate]
    impl Total for [f64] {
        fn total<F: Fn(f64) -> f64>(&self, term: F) -> f64 {
            self.iter().map(|&value| term(value)).sum()
        }
    }
    #[differentiate]
    fn energy(x: &[f64]) -> f64 {
        let (pair, all) = ([x[0] * x[1], x[2]], x.to_vec());
        pair.energy() * all.total(|value| value.sin())
    }
    check!(|x| energy(x), [0.3, 0.7, -1.5]);
}

#[test]
fn an_impl_converts_its_items() {
    #[differentiate]
    trait Magnitude {
        fn magnitude(self) -> f64;
    }
    #[differentiate]
    impl<T: Copy + Into<f64>> Magnitude for &[T] {
        fn magnitude(self) -> f64 {
            self.iter().map(|&item| item.into().powi(2)).sum::<f64>().sqrt()
        }
    }
    check!(|x| x.magnitude() / [3_u8, 4].as_slice().magnitude(), [0.3, 0.7, -1.5]);
}
