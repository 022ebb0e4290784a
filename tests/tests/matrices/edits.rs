//! Methods that write in place. Each writes a block, so that a wrong stride shows.

use crate::*;
use nalgebra::*;

cases! {
    fn copies(x) {
        let (mut m, from) = (dense(x, 5, 6), dense(x, 4, 4) * x[0]);
        m.view_mut((1, 0), (2, 3)).copy_from(&from.view((2, 1), (2, 3)));
        m.view_mut((3, 0), (2, 3)).tr_copy_from(&from.view((0, 1), (3, 2)));
        m.view_mut((0, 3), (3, 2)).copy_from_slice(x);
        m.view_mut((3, 4), (2, 2)).copy_from(&Matrix2::identity());
        weigh(&m)
    }

    fn fills(x) {
        let mut m = dense(x, 6, 6);
        m.view_mut((0, 0), (2, 2)).fill(x[0]);
        m.view_mut((0, 2), (2, 2)).fill_with_identity();
        let mut block = m.view_mut((2, 1), (4, 5));
        block.fill_row(1, x[1]);
        block.fill_column(2, 0.0);
        block.fill_diagonal(x[2]);
        block.fill_lower_triangle(x[3], 2);
        block.fill_upper_triangle(x[4], 3);
        weigh(&m)
    }

    fn lines(x) {
        let (mut m, from) = (DMatrix::zeros(4, 5), dense(x, 3, 4));
        let mut block = m.view_mut((1, 1), (3, 4));
        block.set_row(1, &from.row(2));
        block.set_column(3, &from.column(0));
        block.set_diagonal(&column(x, 3));
        weigh(&m)
    }

    fn swaps(x) {
        let mut m = dense(x, 4, 5);
        let mut block = m.view_mut((1, 1), (3, 4));
        block.swap((0, 1), (2, 3));
        block.swap_rows(0, 2);
        block.swap_rows(1, 1);
        block.swap_columns(3, 1);
        weigh(&m)
    }

    fn entry_by_entry(x) {
        let (mut m, other) = (dense(x, 3, 4), dense(x, 4, 4).add_scalar(3.0));
        let mut block = m.view_mut((1, 1), (2, 3));
        block.apply(|v| *v = v.sin() * x[0]);
        block.add_scalar_mut(x[1]);
        block.scale_mut(x[2]);
        block.component_mul_assign(&other.view((0, 0), (2, 3)));
        block.unscale_mut(x[3]);
        block.component_div_assign(&other.view((2, 1), (2, 3)));
        let norm = m.row_mut(1).normalize_mut();
        weigh(&m) * norm
    }

    fn blas(x) {
        let (mut m, mut v, a) = (dense(x, 4, 4), column(x, 3), dense(x, 3, 2));
        v.axpy(x[0], &a.column(1), x[1]);
        v.gemv(x[2], &a, &column(x, 2), x[4]);
        m.view_mut((1, 0), (3, 3)).gemm(x[0], &a, &a.transpose(), x[2]);
        m.view_mut((0, 2), (3, 2)).ger(x[4], &v, &column(x, 2), x[5]);
        m.column_mut(1).axpy(2.0, &column(x, 4), 1.0);
        weigh(&m) + weigh(&v)
    }

    fn a_beta_that_passes_through_zero(x) {
        let mut v = column(x, 3);
        v.axpy(x[1], &Vector3::new(x[2], x[3], 1.0), x[0] - 0.7);
        weigh(&v)
    }

    fn a_zero_beta_does_not_read_the_target(x) {
        let (mut v, mut m) = (DVector::repeat(3, f64::NAN), DMatrix::repeat(3, 3, f64::NAN));
        m.gemm(x[0], &dense(x, 3, 2), &dense(x, 2, 3), 0.0);
        v.gemv(1.0, &m, &column(x, 3), 0.0);
        weigh(&v)
    }
}
