//! Several directions at once, and orders past the second.

use crate::*;
use ad_tests::{assert_within, difference, direction};
use nalgebra::*;

#[differentiate]
fn factorised(x: &[f64]) -> Vec<f64> {
    let m = DMatrix::from_column_slice(3, 4, x);
    let gram = &m * m.transpose() + DMatrix::identity(3, 3);
    let (lu, qr, eigen) = (m.clone().lu(), m.clone().qr(), gram.clone().symmetric_eigen());
    let svd = m.clone().svd(true, true);
    let between =
        0.5 * (stop_gradient(svd.singular_values[1]) + stop_gradient(svd.singular_values[2]));
    vec![
        weigh(&lu.l()) + weigh(&lu.u()),
        weigh(&qr.q()) + weigh(&qr.r()),
        weigh(&gram.clone().cholesky().unwrap().solve(&m)),
        weigh(&gram.try_inverse().unwrap()),
        weigh(&eigen.eigenvectors) + weigh(&eigen.eigenvalues),
        weigh(&svd.u.unwrap()) + weigh(&svd.singular_values) + weigh(&svd.v_t.unwrap()),
        weigh(&m.clone().pseudo_inverse(1e-9).unwrap()),
        weigh(&m.clone().pseudo_inverse(between).unwrap()),
        // It is singular wherever `x[0]` is what `point` makes it.
        0.01 * (m.tr_mul(&m) + DMatrix::identity(4, 4) * (x[0] - 3.0)).determinant(),
    ]
}

#[differentiate]
fn total(x: &[f64]) -> f64 {
    factorised(x).iter().sum()
}

/// Twelve entries, which take more than one pass of eight lanes.
fn point() -> Vec<f64> {
    let mut m = dense(&POINT, 3, 4);
    m.set_diagonal(&dvector![3.0, -2.0, 1.0]);
    m.as_slice().to_vec()
}

fn differences(function: impl Fn(&[f64]) -> Vec<f64>, x: &[f64]) -> DMatrix<f64> {
    let axes = DMatrix::identity(x.len(), x.len());
    let slopes = axes.column_iter().map(|axis| difference(&function, x, axis.as_slice()).into());
    DMatrix::from_columns(&slopes.collect::<Vec<DVector<f64>>>())
}

#[test]
fn jacobians() {
    let x = &point()[..];
    let want = differences(factorised, x);
    assert_within(
        "forward",
        jacobian!(factorised, x, mode = forward).as_slice(),
        want.as_slice(),
        1e-7,
    );
    assert_within(
        "reverse",
        jacobian!(factorised, x, mode = reverse).as_slice(),
        want.as_slice(),
        1e-7,
    );
}

#[test]
fn a_hessian() {
    let x = &point()[..];
    let want = differences(|x| gradient!(total, x), x);
    assert_within("hessian", hessian!(total, x).as_slice(), want.as_slice(), 1e-7);
}

#[test]
fn third_order() {
    #[differentiate]
    fn slope(x: &[f64], along: &[f64]) -> f64 {
        jvp!(|x| total(x), x, along).1
    }
    let (x, along) = (&point()[..], &direction(12)[..]);
    let want = difference(|x| hvp!(total, x, along), x, along);
    assert_within("third order", &hvp!(|x| slope(x, along), x, along), &want, 1e-6);
}
