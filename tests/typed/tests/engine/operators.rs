//! Jacobians and Hessians of each width, against closed forms.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, direction};
use nalgebra::DMatrix;

/// The row `i` is `x[i] * x[i + 1]`.
#[differentiate]
fn neighbours(x: &[f64], rows: usize) -> Vec<f64> {
    (0..rows).map(|i| x[i] * x[i + 1]).collect()
}

fn slopes_of_neighbours(x: &[f64], rows: usize) -> DMatrix<f64> {
    let entry = |i, j| if j == i { x[i + 1] } else { f64::from(j == i + 1) * x[i] };
    DMatrix::from_fn(rows, x.len(), entry)
}

#[test]
fn jacobians_by_columns_and_by_rows() {
    for (rows, columns) in [(2, 3), (20, 21), (2, 40), (0, 3)] {
        let x = direction(columns);
        assert_eq!(jacobian!(|x| neighbours(x, rows), &x[..]), slopes_of_neighbours(&x, rows));
    }
}

#[test]
fn a_static_jacobian() {
    let (value, slopes) = value_and_jacobian!(|[a, b]: [f64; 2]| [a / b, a * b, b], [3.0, 2.0]);
    assert_eq!(value, [1.5, 6.0, 2.0]);
    assert_eq!(slopes, nalgebra::matrix![0.5, -0.75; 2.0, 3.0; 0.0, 1.0]);
}

#[test]
fn a_hessian_of_several_passes() {
    let x = direction(11);
    let got = hessian!(|x: &[f64]| neighbours(x, 10).iter().sum::<f64>() + x[10].powi(3), &x[..]);
    let mut want = DMatrix::from_fn(11, 11, |i, j| f64::from(i.abs_diff(j) == 1));
    want[(10, 10)] = 6.0 * x[10];
    assert_close("curvatures", got.as_slice(), want.as_slice());
}

#[test]
fn products_and_buffers() {
    let (x, mut buffer) = ([2.0, 3.0, 5.0], vec![9.0; 3]);
    let (value, slopes) = vjp!(|x| neighbours(x, 2), &x[..], &[1.0, 10.0]);
    assert_eq!((value, slopes), (vec![6.0, 15.0], vec![3.0, 52.0, 30.0]));
    assert_eq!(gradient_into!(|x| neighbours(x, 1)[0], &x[..], &mut buffer), 6.0);
    assert_eq!(buffer, [3.0, 2.0, 0.0]);
    assert_eq!(derivative!(|x: f64| x * x, 3.0), 6.0);
}
