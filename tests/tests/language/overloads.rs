//! Impls of std's traits: operators, indexing and conversions.

use ad_runtime::prelude::*;
use ad_tests::check;
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, MulAssign, Neg, Sub};

#[derive(Clone, Copy, Tangent)]
struct Pair(f64, f64);

#[differentiate]
impl Add for Pair {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[differentiate]
impl Mul<Pair> for f64 {
    type Output = Pair;
    fn mul(self, pair: Pair) -> Self::Output {
        Pair(self * pair.0, self * pair.1)
    }
}

#[differentiate]
impl Sub<&Pair> for &Pair {
    type Output = Pair;
    fn sub(self, other: &Pair) -> Pair {
        *self + -*other
    }
}

#[differentiate]
impl Neg for Pair {
    type Output = Pair;
    fn neg(self) -> Pair {
        -1.0 * self
    }
}

#[differentiate]
impl Div<f64> for Pair {
    type Output = Pair;
    fn div(self, by: f64) -> Pair {
        Pair(self.0 / by, self.1 / by)
    }
}

#[differentiate]
impl Mul for Pair {
    type Output = f64;
    fn mul(self, other: Pair) -> f64 {
        self.0 * other.0 + self.1 * other.1
    }
}

#[test]
fn operators_on_values_and_references() {
    check!(
        |x| {
            let (p, q) = (Pair(x[0], x[1]), Pair(x[1], 2.0));
            (&p - &q) / x[0] * (p + 2.0 * q) + p * -q
        },
        [0.5, 1.2]
    );
}

#[differentiate]
impl AddAssign for Pair {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[differentiate]
impl MulAssign<f64> for Pair {
    fn mul_assign(&mut self, by: f64) {
        self.0 *= by;
        self.1 *= self.0;
    }
}

#[test]
fn assigning_operators_on_elements() {
    check!(
        |x| {
            let mut forces = [Pair(1.0, 0.5); 2];
            for i in 0..4 {
                let other = forces[(i + 1) % 2];
                forces[i % 2] += x[0] * other;
                forces[i % 2] *= x[1];
            }
            forces[1].1
        },
        [0.5, 0.7]
    );
}

#[test]
fn index_impls_for_two_index_types() {
    #[derive(Tangent)]
    struct Symmetric(Vec<f64>);
    #[differentiate]
    impl Index<(usize, usize)> for Symmetric {
        type Output = f64;
        fn index(&self, (i, j): (usize, usize)) -> &f64 {
            &self.0[i + j]
        }
    }
    #[differentiate]
    impl IndexMut<(usize, usize)> for Symmetric {
        fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
            &mut self.0[i + j]
        }
    }
    #[differentiate]
    impl Index<usize> for Symmetric {
        type Output = [f64];
        fn index(&self, row: usize) -> &[f64] {
            &self.0[row..row + 2]
        }
    }
    check!(
        |x| {
            let mut m = Symmetric(x.to_vec());
            m[(0, 1)] *= m[(1, 0)] + m[(0, 0)];
            m[(1, 1)] = m[(1, 0)].sin() * m[1][1];
            m[(0, 0)] * m[(1, 1)] - m[0][1]
        },
        [0.5, 1.2, -0.7]
    );
}

#[differentiate]
impl From<f64> for Pair {
    fn from(angle: f64) -> Self {
        Pair(angle.cos(), angle.sin())
    }
}

#[differentiate]
impl From<Pair> for [f64; 2] {
    fn from(pair: Pair) -> Self {
        [pair.1, pair.0]
    }
}

#[test]
fn from_serves_into() {
    check!(
        |x| {
            let [a, b]: [f64; 2] = (Pair::from(x[0]) + x[1].into()).into();
            a * b.exp()
        },
        [0.5, 1.2]
    );
}

#[differentiate]
impl std::iter::Sum for Pair {
    fn sum<I: Iterator<Item = Pair>>(pairs: I) -> Pair {
        pairs.fold(Pair(0.0, 0.0), |total, pair| total + pair)
    }
}

#[test]
fn a_written_sum() {
    check!(|x| x.iter().map(|&v| v * Pair(v, x[0])).sum::<Pair>().1, [0.5, 1.2]);
}

#[test]
fn operators_called_by_name() {
    check!(|x| Mul::mul(Add::add(Pair(x[0], x[1]), Pair(1.0, x[0])), Pair(x[1], 2.0)), [0.5, 1.2]);
}

#[test]
fn an_operator_whose_impl_elides_a_lifetime_and_names_its_output() {
    #[derive(Tangent)]
    struct Total<T>(T);

    #[differentiate]
    impl<T: num_traits::Float> std::ops::Add<&Total<T>> for Total<T> {
        type Output = Self;

        fn add(self, other: &Total<T>) -> Self::Output {
            Total(self.0.hypot(other.0))
        }
    }
    check!(|x| (Total(x[0]) + &Total(x[1])).0, [0.7, 1.3]);
}
