//! Functions of a square matrix, and matrices of complex numbers.

use super::*;
use ad_runtime::{matrix_log, matrix_sqrt};
use ad_tests::{assert_close, check};
use nalgebra::{Complex, Matrix2};

#[differentiate]
fn complex(x: &[f64], rows: usize, columns: usize) -> DMatrix<Complex<f64>> {
    dense(x, rows, columns).map_with_location(|i, j, re| Complex::new(re, re * x[i + j]))
}

#[differentiate]
fn weigh_parts(z: &DMatrix<Complex<f64>>) -> f64 {
    weigh(&z.map(|entry| entry.re - 0.7 * entry.im))
}

cases! {
    fn exponential_and_power(x) {
        weigh(&(dense(x, 3, 3) * 1.5).exp()) + weigh(&dense(x, 3, 3).pow(5)) + weigh(&dense(x, 2, 2).pow(0))
    }

    fn complex_arithmetic(x) {
        let (a, b, z) = (complex(x, 2, 3), complex(x, 3, 2), Complex::new(x[0], x[1]));
        let square = &a * &b * z - (-b.ad_mul(&b) + a.conjugate() * a.adjoint()) / z;
        let number = a.dot(&b.transpose()) * a.dotc(&a.component_mul(&a)) + square.trace() * b.sum();
        weigh_parts(&square.scale(x[2]).normalize().kronecker(&b)) + number.re * b.norm() + number.im
    }

    fn complex_solves_and_exponential(x) {
        let (a, b) = (complex(x, 3, 3).exp(), complex(x, 3, 2));
        weigh_parts(&a.clone().lu().solve(&b).unwrap()) + weigh_parts(&a.try_inverse().unwrap())
    }
}

#[test]
fn the_root_and_the_logarithm_are_smooth_at_repeated_eigenvalues() {
    #[differentiate]
    fn both(x: &[f64]) -> f64 {
        let a = Matrix2::from_column_slice(x);
        weigh(&matrix_sqrt(&a).unwrap()) + weigh(&matrix_log(&a).unwrap())
    }

    check!(|x| both(x), [1.0, 0.0, 0.0, 1.0], [3.0, 0.0, 1.0, 3.0], [0.2, -4.0, 5.0, -0.1]);
}

#[test]
fn the_root_and_the_logarithm_invert_their_functions_or_fail() {
    let a = Matrix3::new(40.0, 1.0, -2.0, 0.5, 0.3, 0.1, 3.0, 0.0, 2.0);
    assert_close("root", matrix_sqrt(&a).unwrap().pow(2).as_slice(), a.as_slice());
    assert_close("logarithm", matrix_log(&a).unwrap().exp().as_slice(), a.as_slice());
    for bad in [Matrix2::new(-2.0, 0.3, 0.3, 1.0), Matrix2::zeros(), Matrix2::repeat(f64::NAN)] {
        assert_eq!((matrix_sqrt(&bad), matrix_log(&bad)), (None, None));
    }
}
