//! Adding, removing and picking rows and columns, and writing into a matrix that exists.

use super::*;
use nalgebra::{Dyn, Matrix2, Vector2};

cases! {
    fn insertions_and_removals(x) {
        let grown = dense(x, 3, 2).insert_column(1, x[0] * x[1]).insert_rows(2, 2, x[2]);
        let fixed = Matrix2::new(x[0], x[1], x[2], x[3]).insert_fixed_rows::<2>(1, x[4]);
        weigh(&grown) + weigh(&grown.clone().remove_rows(1, 3).remove_columns(0, 1))
            + weigh(&fixed.fixed_resize::<3, 3>(x[5])) + weigh(&grown.resize_horizontally(4, x[1]))
    }

    fn removals_by_list(x) {
        weigh(&dense(x, 5, 4).remove_rows_at(&[3, 0]).remove_columns_at(&[1, 1, 9]))
    }

    fn an_update_of_one_triangle(x) {
        let (side, mut out) = (dense(x, 3, 2), dense(x, 3, 3));
        out.syger(x[0], &side.column(0), &side.column(1), x[1]);
        weigh(&out)
    }

    fn picks_and_resizes_in_place(x) {
        let mut a = dense(x, 3, 4).reshape_generic(Dyn(4), Dyn(3));
        a.resize_mut(5, 2, x[0]);
        a.resize_vertically_mut(6, x[1]);
        a.index_mut((1..3, ..)).fill(x[2] * x[3]);
        *a.get_mut((0, 1)).unwrap() *= x[4];
        weigh(&a.select_rows(&[4, 0, 0, 2]).select_columns(&[1, 0])) + weigh(&a.index((3.., ..)))
            + a.get(7).unwrap() * a.column(0).argmax().1
    }

    fn products_into_outputs(x) {
        let (side, middle, mut out) = (dense(x, 3, 2), dense(x, 3, 3), dense(x, 2, 2));
        out.quadform(x[0], &middle, &side, x[1]);
        out.gemm_tr(x[2], &side, &middle.columns(1, 2), 0.5);
        let (mut wide, mut load) = (DMatrix::zeros(3, 3), Vector2::new(x[0], 1.0));
        wide.quadform_tr(x[3], &side, &out, 0.0);
        load.gemv_tr(x[4], &side, &wide.column(1), x[5]);
        middle.tr_mul_to(&wide.clone(), &mut wide);
        wide.transpose_mut();
        wide.neg_mut();
        wide.zip_apply(&middle, |a, b| *a *= b);
        load.set_magnitude(x[3]);
        let _ = out.try_inverse_mut();
        weigh(&wide) + weigh(&load.cap_magnitude(x[0])) + weigh(&out) + side.tr_dot(&middle.rows(0, 2))
    }

    fn bounded_and_pivoted_factorisations(x) {
        let (a, b) = (dense(x, 4, 4) + DMatrix::<f64>::identity(4, 4) * 2.0, dense(x, 4, 1));
        let (lu, qr) = (a.clone().full_piv_lu(), a.clone().col_piv_qr());
        let eigen = a.clone().try_symmetric_eigen(1e-15, 100).unwrap();
        weigh(&lu.solve(&b).unwrap()) + 0.1 * lu.determinant() + weigh(&qr.try_inverse().unwrap())
            + eigen.eigenvalues.max() + a.try_svd(false, false, 1e-15, 100).unwrap().singular_values[1]
    }
}
