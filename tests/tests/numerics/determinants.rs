//! Determinants of matrices whose rows, columns or singular values differ in scale.

use crate::derivatives;
use ad_runtime::prelude::*;
use ad_tests::{assert_within, direction};
use nalgebra::{DMatrix, DVector};

fn regular(len: usize) -> DMatrix<f64> {
    DMatrix::from_fn(len, len, |i, j| ((3 * i * i + 5 * i * j + j) as f64).sin())
        + DMatrix::identity(len, len) * 2.0
}

#[test]
fn a_log_determinant_does_not_depend_on_units() {
    #[differentiate]
    fn log_volume(x: &[f64]) -> f64 {
        let units = DMatrix::from_diagonal(&DVector::from_fn(6, |i, _| x[i / 3]));
        let m = &units * regular(6) * &units;
        m.determinant().abs().ln() + m.lu().determinant().abs().ln()
    }
    for at in [[1.0, 1e-3], [1e-6, 1e4], [1e20, 1.0]] {
        let mut got = derivatives!(log_volume, &at);
        // By the logarithms of the units, every derivative has an ordinary size.
        got.gradients.iter_mut().for_each(|g| (0..2).for_each(|i| g[i] *= at[i]));
        got.hessians.iter_mut().for_each(|h| (0..4).for_each(|i| h[i] *= at[i / 2] * at[i % 2]));
        got.assert_are(&format!("{at:?}"), &[12.0; 2], &[-12.0, 0.0, 0.0, -12.0], 1e-9);
    }
}

#[test]
fn a_log_determinant_with_many_small_singular_values() {
    let (turn, along) = (regular(7).qr().q(), DMatrix::from_vec(7, 7, direction(49)));
    let values = DVector::from_fn(7, |i, _| if i < 2 { 1.0 } else { 1e-7 * i as f64 });
    let m = &turn * DMatrix::from_diagonal(&values) * turn.transpose();
    let inverse = m.clone().try_inverse().unwrap();
    let want = -(&inverse * &along * &inverse).transpose();
    let got = hvp!(|m| m.determinant().ln(), &m, &along);
    assert_within("hvp", got.as_slice(), want.as_slice(), 1e-6);
}

#[test]
fn the_fourth_derivative_at_every_rank() {
    #[differentiate]
    fn shifted(m: &DMatrix<f64>, t: f64) -> f64 {
        (m + DMatrix::identity(5, 5) * t).determinant()
    }
    for rank in 0..=5 {
        let values = DVector::from_fn(5, |i, _| if i < rank { 1.0 + i as f64 } else { 0.0 });
        let m = regular(5) * DMatrix::from_diagonal(&values) * regular(5).try_inverse().unwrap();
        let got = derivative!(
            |a| derivative!(|b| derivative!(|c| derivative!(|d| shifted(&m, d), c), b), a),
            0.0_f64
        );
        assert_within(&format!("rank {rank}"), &[got], &[24.0 * values.sum()], 1e-8);
    }
}
