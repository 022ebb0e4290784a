//! Repeated eigenvalues and singular values. Each oracle has no decomposition in it.

use crate::{Derivatives, derivatives};
use ad_runtime::prelude::*;
use nalgebra::{DMatrix, DVector};

/// The matrix of three rows with these entries.
#[differentiate]
fn matrix(x: &[f64]) -> DMatrix<f64> {
    DMatrix::from_column_slice(3, x.len() / 3, x)
}

/// Matrices of three rows with these singular values: a diagonal one, and one in no special position.
fn with_values(columns: usize, values: &[f64]) -> [Vec<f64>; 2] {
    let turn = |len| {
        DMatrix::from_fn(len, len, |i, j| ((1 + i * i + 5 * i * j + j) as f64).sin()).qr().q()
    };
    let diagonal = DMatrix::from_partial_diagonal(3, columns, values);
    [turn(3) * &diagonal * turn(columns), diagonal].map(|m| m.as_slice().to_vec())
}

#[differentiate]
fn weigh(m: &DMatrix<f64>) -> f64 {
    m.iter().enumerate().map(|(i, entry)| (0.7 * entry + i as f64).sin()).sum()
}

#[test]
fn a_symmetric_function_has_its_curvature() {
    #[differentiate]
    fn energy(x: &[f64]) -> f64 {
        let (m, squares) = (matrix(x), matrix(x).tr_mul(&matrix(x)).symmetric_eigenvalues());
        squares.add_scalar(-1.0).norm_squared()
            + m.singular_values().map(|value| (value * value).ln_1p()).sum()
    }
    fn oracle(x: &[f64]) -> f64 {
        let gram = matrix(x).tr_mul(&matrix(x));
        let one = DMatrix::identity(gram.nrows(), gram.nrows());
        (&gram - &one).norm_squared() + (gram + one).determinant().ln()
    }
    let shapes: [(usize, &[f64]); 6] = [
        (3, &[1.0; 3]),
        (3, &[2.0, 0.5, 0.5]),
        (3, &[1.0, 0.0, 0.0]),
        (2, &[1.0, 1.0]),
        (2, &[1.0, 0.0]),
        (4, &[1.5, 1.5, 0.0]),
    ];
    for (columns, values) in shapes {
        for at in with_values(columns, values) {
            derivatives!(energy, &at).assert_match(&format!("{values:?}"), oracle, &at);
        }
    }
}

#[test]
fn the_vector_of_a_simple_value_has_its_curvature() {
    #[differentiate]
    fn leading(x: &[f64]) -> f64 {
        let (m, mut svd) = (matrix(x), matrix(x).svd(true, true));
        let eigen = (&m * m.transpose()).symmetric_eigen();
        let axis = eigen.eigenvectors.column(eigen.eigenvalues.imax());
        svd.singular_values.rows_range_mut(1..).fill(0.0);
        weigh(&(axis * axis.transpose())) + weigh(&svd.recompose().unwrap())
    }
    fn oracle(x: &[f64]) -> f64 {
        let (m, start) = (matrix(x), DVector::from_vec(vec![1.0, 0.3, -0.2]));
        let axis = (0..14).fold(start, |u, _| (&m * m.tr_mul(&u)).normalize());
        weigh(&(&axis * axis.transpose())) + weigh(&(&axis * axis.tr_mul(&m)))
    }
    let shapes: [(usize, &[f64]); 4] =
        [(3, &[2.0, 0.0, 0.0]), (3, &[2.0, 0.5, 0.5]), (2, &[2.0, 0.0]), (4, &[2.0, 0.0, 0.0])];
    for (columns, values) in shapes {
        for at in with_values(columns, values) {
            derivatives!(leading, &at).assert_match(&format!("{values:?}"), oracle, &at);
        }
    }
}

#[test]
fn the_polar_factor_is_smooth() {
    #[differentiate]
    fn polar(x: &[f64]) -> f64 {
        let svd = matrix(x).svd(true, true);
        weigh(&(svd.u.unwrap() * svd.v_t.unwrap()))
    }
    fn oracle(x: &[f64]) -> f64 {
        weigh(&(0..7).fold(matrix(x), |r, _| &r * 1.5 - &r * r.tr_mul(&r) * 0.5))
    }
    let shapes: [(usize, &[f64]); 5] = [
        (3, &[1.0; 3]),
        (3, &[1.2, 0.8, 0.8]),
        (3, &[1.2, 0.8 + 1e-9, 0.8]),
        (2, &[0.9, 0.9]),
        (4, &[1.1, 1.1, 0.7]),
    ];
    for (columns, values) in shapes {
        for at in with_values(columns, values) {
            derivatives!(polar, &at).assert_match(&format!("{values:?}"), oracle, &at);
        }
    }
}

/// Panics at a derivative that is finite and wrong.
#[track_caller]
fn assert_right_or_unknown(got: Derivatives, want: Derivatives) {
    let all = |each: Derivatives| [each.gradients.concat(), each.hessians.concat()].concat();
    for (index, (got, want)) in all(got).into_iter().zip(all(want)).enumerate() {
        assert!(!got.is_finite() || (got - want).abs() < 1e-9, "{index}: got {got}, want {want}");
    }
}

#[test]
fn a_matrix_function_is_right_or_unknown_where_its_weights_vanish() {
    #[differentiate]
    fn strain(x: &[f64]) -> f64 {
        let mut eigen = matrix(x).symmetric_part().symmetric_eigen();
        eigen.eigenvalues.add_scalar_mut(-1.0);
        let (vectors, weights) = (&eigen.eigenvectors, DMatrix::from_diagonal(&eigen.eigenvalues));
        (vectors * weights * vectors.transpose())[(0, 1)] + eigen.recompose()[(1, 2)]
    }
    #[differentiate]
    fn oracle(x: &[f64]) -> f64 {
        0.5 * (x[1] + x[3] + x[5] + x[7])
    }
    let rest = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
    assert_right_or_unknown(derivatives!(strain, &rest), derivatives!(oracle, &rest));
}
