//! A crate's own scalar traits, and impls that ask more of a type parameter than their traits do.

use ad_runtime::prelude::*;
use ad_tests::check;
use num_traits::float::FloatCore;
use num_traits::{Float, Num};
use std::ops::{Add, AddAssign, Mul, Neg};

#[test]
fn a_trait_that_gathers_bounds_is_a_float() {
    #[differentiate]
    trait Scalar: Float + AddAssign + std::iter::Sum {
        fn softened(self) -> Self {
            Self::sqrt(self * self + Self::one())
        }
    }
    #[differentiate]
    impl<T> Scalar for T where T: Float + AddAssign + std::iter::Sum {}

    #[differentiate]
    trait Finer: Scalar {}
    #[differentiate]
    impl Finer for f64 {}

    #[differentiate]
    fn spread<S: Scalar>(values: &[S]) -> S {
        let mut total = values.iter().copied().map(S::sin).sum::<S>();
        for &value in values {
            total += value.softened() / S::from(values.len()).unwrap();
        }
        S::from(total).unwrap().tanh()
    }
    #[differentiate]
    fn finer<S: Finer>(a: S, b: S) -> S {
        S::powi(a, 3) * b.exp().clamp(S::zero(), a + a + b.abs()) + spread(&[a, b])
    }
    check!(|x| finer(x[0], x[1]), [0.7, -0.4]);
}

#[test]
fn a_trait_may_have_methods_named_like_a_floats() {
    #[differentiate]
    trait Field: Copy + Add<Output = Self> + Mul<Output = Self> + Neg<Output = Self> {
        fn exp(self) -> Self;
        fn max(self, other: Self) -> Self;
        fn of(value: f64) -> Self;
    }
    macro_rules! fields {
        ($($float:ty),*) => {$(
            #[differentiate]
            impl Field for $float {
                /// Not std's, so that a mix-up shows.
                fn exp(self) -> Self {
                    <$float>::exp(self) * Self::sin(self)
                }
                fn max(self, other: Self) -> Self {
                    self.max(other) * other
                }
                fn of(value: f64) -> Self {
                    value as $float
                }
            }
        )*};
    }
    fields!(f32, f64);

    #[differentiate]
    fn generic<F: Field>(a: F, b: f64) -> F {
        (-a * F::of(b)).exp().max(a) + F::exp(a) + Field::exp(a + a)
    }
    #[derive(Tangent)]
    struct Held(f64);
    check!(|x| generic(x[0], x[1]) * Held(x[0]).0.exp(), [0.7, -0.4]);
}

#[test]
fn a_trait_may_add_what_float_core_lacks() {
    #[differentiate]
    trait Small: FloatCore {
        fn exp(self) -> Self;
    }
    #[differentiate]
    impl Small for f64 {
        fn exp(self) -> f64 {
            1.0 + self + self * self / 2.0
        }
    }
    #[differentiate]
    fn decay<S: Small>(rate: S) -> S {
        (-rate.abs()).exp().powi(3)
    }
    check!(|x| decay(x[0]), [0.7]);
}

#[test]
fn num_gives_its_operators() {
    #[differentiate]
    fn blend<N: Num + Copy>(a: N, b: N) -> N {
        a * b / (a + N::one()) - b
    }
    check!(|x| blend(x[0], x[1]) * f64::from(blend(3, 4)), [0.7, -0.4]);
}

#[derive(Tangent)]
struct Lag<S> {
    state: S,
}

#[test]
fn an_impl_may_narrow_its_traits_bounds() {
    #[differentiate]
    trait Filter<S> {
        fn feed(&mut self, input: S) -> S;
    }
    #[differentiate]
    impl<S: Float> Filter<S> for Lag<S> {
        fn feed(&mut self, input: S) -> S {
            self.state = (self.state * input).sin();
            self.state
        }
    }
    #[derive(Tangent)]
    struct Gain<S>(S);
    #[differentiate]
    impl<S: Copy + Mul<Output = S>> Filter<S> for Gain<S> {
        fn feed(&mut self, input: S) -> S {
            self.0 * input
        }
    }
    #[differentiate]
    trait Level {
        type Unit;
        fn level(&self) -> Self::Unit;
    }
    #[differentiate]
    impl<S: Float> Level for Lag<S> {
        type Unit = S;
        fn level(&self) -> S {
            self.state.exp()
        }
    }
    #[differentiate]
    fn twice<S: Copy>(filter: &mut impl Filter<S>, input: S) -> S {
        let once = filter.feed(input);
        filter.feed(once)
    }
    #[differentiate]
    fn run(x: &[f64]) -> f64 {
        let mut lag = Lag { state: x[0] };
        twice(&mut lag, x[1]) * twice(&mut Gain(x[1]), x[0]) + lag.level()
    }
    check!(|x| run(x), [0.7, -0.4]);
}

#[test]
fn an_impl_may_relate_two_of_its_traits_parameters() {
    #[differentiate]
    trait Filter<C, S> {
        fn feed(&self, input: S) -> S;
    }
    #[derive(Tangent)]
    struct Gain<C, S>(C, S);
    #[differentiate]
    impl<C: Copy + Mul<S, Output = S>, S> Filter<C, S> for Gain<C, S> {
        fn feed(&self, input: S) -> S {
            self.0 * input
        }
    }
    check!(|x| Gain(x[0], 0.0).feed(x[1]), [0.7, 1.3]);
}

#[test]
fn a_path_picks_among_the_impls_of_a_generic_trait() {
    #[differentiate]
    trait Scale<By> {
        fn scale(&self, by: By) -> f64;
    }
    #[differentiate]
    impl Scale<f64> for Lag<f64> {
        fn scale(&self, by: f64) -> f64 {
            self.state * by
        }
    }
    #[differentiate]
    impl Scale<[f64; 2]> for Lag<f64> {
        fn scale(&self, by: [f64; 2]) -> f64 {
            self.state * by[0] / by[1]
        }
    }
    check!(|x| <Lag<f64> as Scale<f64>>::scale(&Lag { state: x[0] }, x[1]), [0.7, 1.3]);
}

#[test]
fn an_impl_that_narrows_nothing_keeps_its_bounds() {
    #[differentiate]
    trait Model<S: Float> {
        fn value(&self) -> S;
    }
    #[differentiate]
    impl<S: Float> Model<S> for Lag<S> {
        fn value(&self) -> S {
            self.state.cos()
        }
    }
    #[differentiate]
    fn generic<S: Float>(state: S) -> S {
        Lag { state }.value()
    }
    check!(|x| generic(x[0]), [0.7]);
}

#[test]
fn a_generic_method_may_take_its_own_fields() {
    #[derive(Tangent)]
    struct Lag<S> {
        state: S,
    }
    #[differentiate]
    impl<S: Float> Lag<S> {
        fn pull(&mut self, towards: S, count: usize) {
            self.state = (self.state * towards).cos() / S::from(count).unwrap();
        }
        fn settle(&mut self) -> S {
            self.pull(self.state, 2);
            self.state
        }
    }
    check!(|x| Lag { state: x[0] }.settle(), [0.7]);
}

#[test]
#[should_panic = "min > max"]
fn a_generic_clamp_panics_where_the_plain_one_does() {
    #[differentiate]
    fn limited<S: Float>(lag: Lag<S>, low: S, high: S) -> S {
        lag.state.clamp(low, high)
    }
    gradient!(|x: f64| limited(Lag { state: x }, 1.0, -1.0), 0.5);
}

#[differentiate]
fn cast<T: Float>(value: f64) -> T {
    num_traits::cast(value).unwrap()
}

#[differentiate]
fn half_square<T: Float>(value: T) -> T {
    #[differentiate]
    fn times<T: Float>(factor: T, value: T) -> T {
        factor * value
    }
    times(cast(0.5), value * value).max(cast(-1.0))
}

#[test]
fn a_cast_takes_its_type_from_the_call_that_it_is_given_to() {
    check!(|x| half_square(cast::<f64>(x[0] * x[1])), [0.7, -1.3]);
}

#[test]
fn a_literal_is_the_point_of_a_generic_function() {
    assert_eq!(gradient!(half_square, 0.25), 0.25);
}

#[test]
fn a_float_whose_type_has_no_name() {
    #[differentiate]
    fn widened(value: impl num_traits::Float) -> f64 {
        (value.sin() * value).to_f64().unwrap()
    }
    check!(|x| widened(x[0] * x[1]), [0.7, 1.3]);
}

#[test]
fn the_powers_of_num_traits() {
    use num_traits::{Inv, Pow};
    check!(|x| (-x[0]).pow(3_i32) * x[0].pow(x[1]) * x[1].inv(), [0.7, 1.3]);
}
