//! Functions generic over their scalar and their sizes, and functions that macros write.

use ad_runtime::prelude::*;
use ad_tests::{assert_within, check};
use num_traits::Float;
use std::ops::{Add, Mul};

#[test]
fn real_has_assignment_sums_and_constants() {
    #[differentiate]
    fn variance<T: Real>(x: &[T]) -> T {
        let count = T::from_f64(x.len() as f64);
        let mean = x.iter().copied().sum::<T>() / count;
        let mut total = T::zero();
        for &value in x {
            total += (value - mean).powi(2).max(T::epsilon());
        }
        total /= count - T::one();
        total
    }
    check!(|x| variance(x), [0.5, 1.2, -0.7]);
    let single = gradient!(|x| variance(&x), [1.0_f32, 2.0, 6.0]);
    assert_within("f32", &single.map(f64::from), &[-2.0, -1.0, 3.0], 1e-6);
}

#[test]
fn float_keeps_its_bound() {
    #[derive(Tangent)]
    struct Gumbel<F> {
        location: F,
        scale: F,
    }
    #[differentiate]
    impl<F: Float> Gumbel<F> {
        fn density(&self, at: F) -> F {
            let z = (at - self.location) / self.scale;
            F::exp(-z - Float::exp(-z)) / self.scale * F::from(2).unwrap()
        }
    }
    check!(|x| Gumbel { location: x[0], scale: x[1] }.density(x[2]), [0.5, 1.2, -0.7]);
}

#[test]
fn conversions_through_a_bound_keep_the_derivative() {
    #[differentiate]
    fn scaled<F: Float>(value: F, by: f64) -> f64 {
        (value * F::from(by).unwrap()).to_f64().unwrap()
    }
    #[differentiate]
    fn shifted<T: Real>(value: T, by: f64) -> T {
        value * T::from_f64(by)
    }
    check!(|x| scaled(x[0], x[1]) * shifted(x[1], x[0].sin()), [0.5, 1.2]);
}

#[test]
fn a_projects_own_scalar_trait() {
    trait Scalar: Real + std::fmt::Debug {
        const BOLTZMANN: Self;
        fn half() -> Self {
            Self::from_f64(0.5)
        }
    }
    impl Scalar for f64 {
        const BOLTZMANN: f64 = 1.38;
    }
    #[differentiate]
    fn weight<S: Scalar>(speed: S, temperature: S) -> S {
        (-S::half() * speed * speed / (S::BOLTZMANN * temperature)).exp()
    }
    check!(|x| weight(x[0], x[1]), [0.5, 1.2]);
}

#[test]
fn a_scalar_as_an_associated_type() {
    #[differentiate]
    trait Cost {
        type Scalar: Real;
        fn residual(&self, at: Self::Scalar) -> Self::Scalar;
        fn cost(&self, at: Self::Scalar) -> Self::Scalar {
            let residual = self.residual(at);
            residual * residual.tanh()
        }
    }
    #[derive(Tangent)]
    struct Offset<T>(T);
    #[differentiate]
    impl<T: Real> Cost for Offset<T> {
        type Scalar = T;
        fn residual(&self, at: T) -> T {
            at - self.0
        }
    }
    check!(|x| Offset(x[0]).cost(x[1]), [0.5, 1.2]);
}

#[test]
fn bounds_on_operators_alone() {
    #[differentiate]
    fn step<V>(state: V, slope: V, dt: f64) -> V
    where
        V: Add<Output = V> + Mul<f64, Output = V>,
    {
        state + slope * dt
    }
    check!(|x| step(x[0], x[1], x[0]), [0.5, 1.2]);
}

#[test]
fn unbounded_parameters_move_values() {
    #[differentiate]
    fn rotate<A, B: Clone>(a: A, b: &B) -> (B, A, B) {
        (b.clone(), a, b.clone())
    }
    check!(
        |x| {
            let (mut v, a, w) = rotate(x[0], &x.to_vec());
            v[0] *= a;
            v[0] * w[1] * rotate("name", &x[1]).2
        },
        [0.5, 1.2]
    );
}

#[test]
fn const_generics() {
    #[derive(Clone, Copy, Tangent)]
    struct Matrix<const R: usize, const C: usize>([[f64; C]; R]);
    #[differentiate]
    impl<const R: usize, const K: usize, const C: usize> Mul<Matrix<K, C>> for Matrix<R, K> {
        type Output = Matrix<R, C>;
        fn mul(self, other: Matrix<K, C>) -> Matrix<R, C> {
            Matrix(std::array::from_fn(|i| {
                std::array::from_fn(|j| (0..K).map(|k| self.0[i][k] * other.0[k][j]).sum())
            }))
        }
    }
    #[differentiate]
    fn power<const N: i32>(x: f64) -> f64 {
        x.powi(N)
    }
    check!(
        |x| {
            let outer = Matrix([[x[0]], [x[1]]]) * Matrix([[x[1], 2.0]]);
            power::<3>((outer * outer).0[1][0])
        },
        [0.5, 0.7]
    );
}

#[test]
fn macros_write_functions_and_impls() {
    macro_rules! activation {
        ($name:ident($ty:ty), |$x:ident| $body:expr, $gain:expr) => {
            #[differentiate]
            fn $name($x: $ty) -> $ty {
                // Spelt like the caller's parameter, and yet another variable.
                let x = $gain * $x;
                x * $body
            }
        };
    }
    activation!(swish(f64), |x| 1.0 + (-x).exp(), 1.0 + 1.0);
    macro_rules! unit {
        ($name:ident, $($bound:ident $method:ident $op:tt),*) => {
            #[derive(Clone, Copy, Tangent)]
            struct $name(f64);
            $(#[differentiate]
            impl $bound for $name {
                type Output = Self;
                fn $method(self, other: Self) -> Self { $name(self.0 $op other.0) }
            })*
        };
    }
    unit!(Joules, Add add +, Mul mul *);
    check!(|x| swish((Joules(x[0]) * Joules(x[1]) + Joules(x[0])).0), [0.5, 1.2]);
}

#[test]
fn a_bound_on_into_iterator() {
    #[differentiate]
    fn volume(sides: impl IntoIterator<Item = f64>) -> f64 {
        sides.into_iter().product()
    }
    check!(|x| volume([x[0], x[1]]) + volume(x.iter().map(|v| v.exp())), [0.5, 1.2]);
}

#[test]
fn a_conversion_to_an_inactive_type() {
    #[differentiate]
    fn labelled(value: f64, label: impl Into<String>) -> (f64, String) {
        (value * value, label.into())
    }
    check!(|x| labelled(x[0], "area").0, [0.5]);
}

#[test]
fn inner_results_are_inferred_from_outer_ones() {
    #[differentiate]
    fn outer(v: &[f64]) -> Vec<Vec<f64>> {
        v.iter().map(|a| v.iter().map(|b| a * b).collect()).collect()
    }
    #[differentiate]
    fn times(m: &[Vec<f64>], v: &[f64]) -> Vec<f64> {
        m.iter().map(|row| row.iter().zip(v).map(|(a, b)| a * b).sum()).collect()
    }
    check!(|x| times(&outer(x), x)[1], [0.5, 1.2]);
}

#[test]
fn operators_of_an_associated_type() {
    use std::ops::{Add, Mul};

    #[differentiate]
    trait System {
        type State: Copy;

        fn slope(&self, state: Self::State) -> Self::State;
    }

    #[derive(Tangent)]
    struct Decay(f64);

    #[differentiate]
    impl System for Decay {
        type State = f64;

        fn slope(&self, state: f64) -> f64 {
            -self.0 * state * state
        }
    }

    #[differentiate]
    fn euler<S: System>(system: &S, state: S::State, step: f64) -> S::State
    where
        S::State: Add<Output = S::State> + Mul<f64, Output = S::State>,
    {
        state + system.slope(state) * step
    }
    check!(|x| euler(&Decay(x[0]), x[1], x[2]), [0.7, -1.3, 0.2]);
}

#[test]
fn a_length_that_a_later_call_tells() {
    #[derive(Tangent)]
    struct Ring<const N: usize>([f64; N]);

    #[differentiate]
    impl<const N: usize> Ring<N> {
        fn new() -> Self {
            Ring([0.0; N])
        }

        fn put(&mut self, value: f64) {
            self.0[0] = value;
        }
    }
    #[differentiate]
    fn head(ring: &Ring<50>) -> f64 {
        ring.0[0]
    }
    #[differentiate]
    fn value(x: &[f64]) -> f64 {
        let mut ring = Ring::new();
        ring.put(x[0] * x[1]);
        let scaled = ring.0[0] * x[2];
        scaled + head(&ring)
    }
    check!(|x| value(x), [0.7, -1.3, 0.2]);
}
