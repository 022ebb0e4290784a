//! Methods that compute with the entries.

use crate::*;
use ad_tests::{assert_close, check};
use nalgebra::*;

cases! {
    fn reductions(x) {
        let m = dense(x, 4, 5);
        let (a, b) = (m.view((1, 0), (3, 2)), m.view((0, 3), (3, 2)));
        weigh_slice(&[a.dot(&b), m.dot(&m), a.sum(), b.product(), a.mean(), b.variance()])
            + weigh(&a.row_sum()) * weigh(&a.column_sum())
            + weigh(&b.row_mean()) * weigh(&b.column_mean())
    }

    fn variances_and_folds_of_pairs(x) {
        let m = dense(x, 4, 5);
        let (a, b) = (m.view((1, 0), (3, 2)), m.view((0, 3), (3, 2)));
        weigh(&a.row_variance()) * weigh(&m.column_variance()) + a.zip_fold(&b, x[0], |total, a, b| total * a + b)
    }

    fn literals_times_new_matrices(x) {
        let m = dense(x, 3, 3);
        let (jitter, pull) = (1e-3 * DMatrix::identity(m.nrows(), 3), -0.5 * Vector3::new(1.0, 2.0, 3.0));
        let (sum, moved) = (&m + jitter, Vector3::from_column_slice(&x[..3]) + pull);
        let step = 0.1;
        let (shift, phase) = (step * step * vector![1.0, 0.5, 2.0], 2.0 * Complex::i() * x[0]);
        let turn: Complex<f64> = phase * phase;
        weigh(&(sum * m)) * weigh(&(moved * 2.0 + shift)) * turn.re
    }

    fn extremes(x) {
        let m = square(x);
        let (top, rest) = (m.row(0), m.row(1));
        weigh_slice(&[m.max(), m.min(), top.amax(), rest.amin()])
            + weigh(&top.inf(&rest)) * weigh(&top.sup(&rest)) + weigh(&m.abs())
    }

    fn norms(x) {
        let m = dense(x, 3, 3);
        let (a, b) = (m.row(0), m.row(2));
        weigh_slice(&[a.norm(), b.magnitude(), m.norm_squared(), a.magnitude_squared()])
            + weigh_slice(&[a.lp_norm(1), b.lp_norm(3), a.metric_distance(&b)])
            + weigh(&a.normalize()) * weigh(&b.try_normalize(1e-9).unwrap())
            + b.try_normalize(1e9).map_or(x[0], |unit| unit[0])
    }

    fn entry_by_entry(x) {
        let m = dense(x, 4, 5);
        let (a, b) = (m.view((1, 0), (3, 2)), m.view((0, 3), (3, 2)).add_scalar(x[3]));
        weigh(&a.component_mul(&b)) + weigh(&a.component_div(&b)) + weigh(&a.component_mul(&a))
            + weigh(&a.scale(x[0])) + weigh(&a.unscale(x[1])) + weigh(&b.scale(2.0).add_scalar(1.0))
    }

    fn products(x) {
        let m = dense(x, 4, 5);
        let (a, b) = (m.view((1, 0), (3, 2)), m.view((0, 1), (3, 4)));
        let fixed = DMatrix::from_element(3, 2, 0.4);
        weigh(&a.tr_mul(&b)) + weigh(&a.kronecker(&b)) + weigh(&a.adjoint())
            + weigh(&fixed.tr_mul(&b)) + weigh(&b.tr_mul(&fixed)) + weigh(&fixed.kronecker(&b))
    }

    fn square_matrices(x) {
        let (m, large) = (square(x), dense(x, 4, 4));
        let block = large.view((1, 0), (3, 3));
        m.trace() * block.trace() + weigh(&m.symmetric_part()) * weigh(&block.symmetric_part())
    }

    fn vectors(x) {
        let ((a, b), m) = (pair(x), square(x));
        weigh(&a.cross(&b)) + weigh(&Vector3::z().cross(&a)) + weigh(&m.row(0).cross(&m.row(2)))
            + weigh(&a.lerp(&b, x[0])) + weigh(&a.cross_matrix())
            + a.angle(&m.column(1)) * a.xy().perp(&b.xy())
    }

    fn distances(x) {
        let (p, q) = (Point2::new(x[0], x[1]), Point2::new(x[2], x[3]));
        nalgebra::distance(&p, &q) * distance_squared(&center(&p, &q), &Point2::origin())
    }

    fn empty_matrices(x) {
        let (wide, tall, m) = (dense(x, 0, 3), dense(x, 3, 0), dense(x, 3, 3));
        let mut product = &tall * &wide + &m;
        product.rows_mut(3, 0).copy_from(&wide);
        let none = &wide * &m * &tall;
        weigh(&product) + (wide.sum() + tall.norm() + none.trace() + none.determinant()) * x[0]
            + weigh(&(wide.transpose() * x[1])) + m.columns(3, 0).iter().sum::<f64>()
            + weigh(&wide.row_sum()) + weigh(&tall.column_sum())
    }

    fn single_entries(x) {
        let (a, b) = (Matrix1::new(x[0]), DMatrix::from_element(1, 1, x[3]));
        (a * a).x + a.try_inverse().unwrap()[0] * b.determinant() + b.norm()
            + b.clone().cholesky().unwrap().l()[0] * b.clone().qr().r()[0]
            + b.clone().symmetric_eigen().eigenvalues[0] * b.clone().svd(true, true).singular_values[0]
    }
}

#[test]
fn a_product_of_entries_with_zeros() {
    check!(|x| Vector3::from_column_slice(x).product(), [0.0, 2.0, 3.0], [0.0, 0.0, 3.0]);
}

#[test]
fn norms_and_magnitudes_have_no_slope_at_the_origin() {
    #[differentiate]
    fn size(v: Vector3<f64>) -> f64 {
        v.norm()
            + v.lp_norm(1)
            + v.lp_norm(3)
            + v.abs().sum()
            + v.amax()
            + v.metric_distance(&Vector3::zeros())
    }
    assert_eq!(gradient!(size, Vector3::zeros()), Vector3::zeros());
    assert_eq!(jvp!(size, Vector3::zeros(), &Vector3::x()).1, 0.0);
}

#[test]
fn a_tie_of_bounds_is_split() {
    let at = (Vector2::new(1.0, 2.0), Vector2::new(1.0, 2.0));
    let (first, second) = gradient!(|(a, b)| a.sup(&b).sum() + a.inf(&b).sum(), at);
    assert_close("receiver", first.as_slice(), &[1.0, 1.0]);
    assert_close("argument", second.as_slice(), &[1.0, 1.0]);
}
