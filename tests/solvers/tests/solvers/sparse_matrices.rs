//! Derivatives through nalgebra-sparse, by vectors and by stored entries.

use crate::wavy;
use ad_runtime::prelude::*;
use ad_tests::{assert_close, check};
use nalgebra::{DMatrix, DVector};
use nalgebra_sparse::factorization::CscCholesky;
use nalgebra_sparse::{CooMatrix, CscMatrix, CsrMatrix};

/// A ring of four springs, whose triplets repeat and whose factor fills in.
#[differentiate]
fn springs(stiffness: &[f64]) -> CooMatrix<f64> {
    let mut triplets = CooMatrix::new(4, 4);
    triplets.push(0, 0, 1.0);
    for (i, k) in stiffness.iter().enumerate() {
        let j = (i + 1) % 4;
        triplets.push(i, i, k * k);
        triplets.push(j, j, k * k);
        triplets.push(i, j, -k * k);
        triplets.push(j, i, -k * k);
    }
    triplets
}

#[test]
fn a_product_follows_both_factors() {
    #[differentiate]
    fn products(x: &[f64]) -> f64 {
        let mut by_rows = CsrMatrix::from(&springs(&x[..4]));
        by_rows.values_mut()[1] *= x[4];
        let wide = CscMatrix::try_from_csc_data(
            2,
            4,
            vec![0, 1, 1, 3, 4],
            vec![1, 0, 1, 0],
            x[2..6].to_vec(),
        );
        let inner = &by_rows * DMatrix::from_column_slice(4, 2, x);
        (wide.unwrap() * &inner).norm_squared() * by_rows.values()[0]
    }
    check!(|x| products(x), wavy(8));
}

#[differentiate]
fn compliance(x: &[f64]) -> f64 {
    let mut matrix = CscMatrix::from(&springs(&x[..4]));
    // This entry is in the upper triangle, which is not read.
    matrix.values_mut()[3] *= x[5];
    let factors = CscCholesky::factor(&matrix).unwrap();
    let first = factors.solve(&DVector::from_column_slice(&x[4..]));
    factors.solve(&DMatrix::from_column_slice(4, 2, x)).tr_mul(&first).norm()
}

#[test]
fn a_solve_follows_the_matrix_and_the_vector() {
    let x = wavy(8);
    check!(|x| compliance(x), x);
    let (sparse, dense) = (sparse_hessian!(compliance, &x[..]), hessian!(compliance, &x[..]));
    assert_close("Hessian", DMatrix::from(&sparse).as_slice(), dense.as_slice());
}

#[test]
fn a_gradient_by_a_matrix_has_its_pattern() {
    let (matrix, x) = (CscMatrix::from(&springs(&wavy(4))), DVector::from_vec(wavy(4)));
    let slopes = gradient!(|a: &CscMatrix<f64>| x.dot(&(a * &x)), &matrix);
    assert_eq!(slopes.pattern(), matrix.pattern());
    let want = Vec::from_iter(matrix.triplet_iter().map(|(i, j, _)| x[i] * x[j]));
    assert_close("entries", slopes.values(), &want);
}
