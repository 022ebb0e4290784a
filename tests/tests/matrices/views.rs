//! Views, shared and mutable.

use crate::*;
use nalgebra::*;

#[differentiate]
fn assemble(mut target: DMatrixViewMut<f64>, values: DVectorView<f64>) {
    target[(0, 1)] += values[0] * values[1];
    target *= values[2];
    let mut last = target.row_mut(1);
    last += values.rows(1, 2).transpose();
}

#[differentiate]
fn shift(target: &mut DMatrixViewMut<f64>, by: f64) {
    *target += DMatrix::from_element(target.nrows(), target.ncols(), by);
    target[(1, 0)] *= by;
}

#[differentiate]
fn tail(v: &DVector<f64>) -> DVectorView<'_, f64> {
    v.rows(1, v.len() - 1)
}

#[derive(Tangent)]
struct Element<'a> {
    stiffness: DMatrixViewMut<'a, f64>,
    nodes: DVectorView<'a, f64>,
}

#[differentiate]
impl Element<'_> {
    fn add(&mut self, weight: f64) {
        self.stiffness += self.nodes * self.nodes.transpose() * weight;
        self.stiffness[(1, 0)] *= self.nodes[1];
    }
}

#[differentiate]
trait Cursor {
    fn move_to(&mut self, next: Self, scale: f64);
}

#[differentiate]
impl Cursor for DVectorViewMut<'_, f64> {
    fn move_to(&mut self, next: Self, scale: f64) {
        self[0] *= scale;
        *self = next;
        self[1] *= scale;
    }
}

cases! {
    fn a_method_replaces_its_view(x) {
        let (mut a, mut b) = (DVector::from_column_slice(x), DVector::from_column_slice(x));
        let mut c = &a * x[1];
        let mut view = a.rows_mut(0, 2);
        view.move_to(b.rows_mut(1, 2), x[3]);
        view[0] *= x[2];
        let borrowed = &mut view;
        borrowed.move_to(c.rows_mut(2, 2), x[0]);
        view[0] *= x[1];
        weigh(&a) + weigh(&b) * weigh(&c)
    }

    fn rows(x) {
        let m = dense(x, 5, 3);
        let (top, bottom) = m.rows_range_pair(0..2, 3..);
        weigh(&m.row(1)) + weigh(&m.row_part(2, 2)) + weigh(&m.rows(1, 3))
            + weigh(&m.fixed_rows::<2>(3)) + weigh(&m.rows_generic(2, Dyn(2)))
            + weigh(&m.rows_range(2..)) + weigh(&m.rows_with_step(1, 2, 1)) + weigh(&top) * weigh(&bottom)
    }

    fn columns(x) {
        let m = dense(x, 3, 5);
        let (left, right) = m.columns_range_pair(0..2, 3..);
        weigh(&m.column(1)) + weigh(&m.column_part(2, 2)) + weigh(&m.columns(1, 3))
            + weigh(&m.fixed_columns::<2>(3)) + weigh(&m.columns_generic(2, Dyn(2)))
            + weigh(&m.columns_range(2..)) + weigh(&m.columns_with_step(1, 2, 1)) + weigh(&left) * weigh(&right)
    }

    fn blocks(x) {
        let m = dense(x, 5, 6);
        let whole: DMatrixView<f64> = m.as_view();
        let spaced = m.view_with_steps((0, 1), (3, 2), (1, 2));
        weigh(&m.view((1, 2), (3, 2)).view((1, 0), (2, 2))) + weigh(&m.fixed_view::<2, 3>(2, 1))
            + weigh(&m.generic_view((1, 1), (Dyn(2), Dyn(3)))) + weigh(&m.view_range(1..3, 2..))
            + weigh(&whole) + weigh(&(spaced * x[0])) + spaced.row(1).sum() * spaced.column(1).norm()
    }

    fn rows_written(x) {
        let mut m = dense(x, 5, 3);
        m.row_mut(1).scale_mut(x[0]);
        m.row_part_mut(2, 2).scale_mut(x[1]);
        m.rows_mut(1, 3).scale_mut(x[2]);
        m.fixed_rows_mut::<2>(3).scale_mut(x[3]);
        m.rows_generic_mut(2, Dyn(2)).scale_mut(x[4]);
        m.rows_range_mut(2..).scale_mut(x[5]);
        m.rows_with_step_mut(1, 2, 1).scale_mut(x[0]);
        let (mut top, mut bottom) = m.rows_range_pair_mut(0..2, 3..);
        top += &bottom;
        bottom -= &top * x[1];
        weigh(&m)
    }

    fn columns_written(x) {
        let mut m = dense(x, 3, 5);
        m.column_mut(1)[2] *= x[0];
        m.column_part_mut(2, 2)[1] *= x[1];
        m.columns_mut(1, 3)[(1, 1)] *= x[2];
        m.fixed_columns_mut::<2>(3)[(0, 1)] *= x[3];
        m.columns_generic_mut(2, Dyn(2))[(2, 1)] *= x[4];
        m.columns_range_mut(2..)[(0, 0)] *= x[5];
        m.columns_with_step_mut(1, 2, 1)[(1, 1)] *= x[0];
        let (mut left, mut right) = m.columns_range_pair_mut(0..2, 3..);
        left += &right;
        right -= &left * x[1];
        weigh(&m)
    }

    fn blocks_written(x) {
        let mut m = dense(x, 5, 6);
        m.view_mut((1, 2), (3, 2)).view_mut((1, 0), (2, 2)).fill(x[0]);
        m.fixed_view_mut::<3, 3>(2, 0).copy_from(&square(x));
        m.generic_view_mut((1, 1), (Dyn(2), Dyn(3))).scale_mut(x[1]);
        m.view_range_mut(1..3, 2..).scale_mut(x[2]);
        m.view_with_steps_mut((0, 1), (3, 2), (1, 2)).scale_mut(x[3]);
        let mut whole: DMatrixViewMut<f64> = m.as_view_mut();
        whole *= x[4];
        weigh(&m)
    }

    fn adding_into_a_constant(x) {
        let (mut a, mut b, mut c) = (DMatrix::zeros(4, 4), Matrix3::identity(), DMatrix::zeros(3, 2));
        let mut block = a.view_mut((1, 1), (3, 3));
        block += square(x);
        let mut packed = b.column_mut(1);
        packed -= pair(x).0;
        *&mut c.row_mut(1) += RowVector2::new(x[0], x[1]);
        weigh(&a) * weigh(&b) * weigh(&c)
    }

    fn adding_by_name(x) {
        use std::ops::{AddAssign, DivAssign, MulAssign, SubAssign};
        let mut m = DMatrix::zeros(4, 4);
        m.view_mut((1, 1), (3, 3)).add_assign(&square(x));
        m.column_mut(2).sub_assign(column(x, 4));
        m.row_mut(1).mul_assign(x[0]);
        m.div_assign(x[1]);
        weigh(&m)
    }

    fn parameters_and_results(x) {
        let (mut m, v) = (DMatrix::zeros(4, 4), column(x, 4));
        assemble(m.view_mut((1, 1), (2, 2)), tail(&v));
        assemble(m.view_mut((2, 0), (2, 2)), v.as_view());
        shift(&mut m.view_mut((0, 2), (3, 2)), x[0]);
        weigh(&m)
    }

    fn consumed(x) {
        let mut m = regular(x, 3);
        let inverse = m.view_mut((0, 0), (3, 3)).try_inverse().unwrap();
        let row = m.row_mut(1).into_owned();
        m.fill(x[0]);
        weigh(&inverse) * weigh(&row) + weigh(&m)
    }

    fn swapped_rebound_and_captured(x) {
        let mut m = dense(x, 3, 3);
        let (mut a, mut b) = m.columns_range_pair_mut(0, 2);
        std::mem::swap(&mut a, &mut b);
        a *= x[0];
        b = m.column_mut(1);
        let mut add = |weight: f64| b += column(x, 3) * weight;
        add(x[1]);
        add(x[2]);
        weigh(&m)
    }

    fn fields(x) {
        let (mut m, v) = (DMatrix::zeros(3, 3), column(x, 3));
        for start in 0..2 {
            let stiffness = m.view_mut((start, start), (2, 2));
            let mut element = Element { stiffness, nodes: v.rows(start, 2) };
            element.add(x[start]);
        }
        weigh(&m)
    }

    fn kept_in_collections(x) {
        let mut m = dense(x, 3, 3);
        let mut rows: Vec<_> = m.row_iter_mut().collect();
        rows.swap(0, 2);
        rows[0] *= x[0];
        rows[1][2] = rows[0][1] * rows[2][0];
        let mut view = m.column(0);
        if x[0] > 0.0 {
            view = m.column(2);
        }
        let copy = view.clone();
        weigh(&m) + view.dot(&copy)
    }

    fn loops_index_views_with_steps(x) {
        let (m, mut total) = (regular(x, 4), 0.0);
        let (view, row) = (m.view_with_steps((1, 0), (2, 2), (1, 1)), m.row(2));
        for i in 0..view.len() {
            total = 0.7 * total + view[i] * row[i] + view[(i / 2, i % 2)] * row[1];
        }
        total
    }

    fn views_are_passed_as_iterables(x) {
        let (m, mut listed) = (regular(x, 3), vec![1.0]);
        listed.extend(m.row(1));
        listed.extend(&m.fixed_view::<2, 2>(0, 1));
        let paired: f64 = std::iter::zip(m.row(0), m.column(2)).map(|(a, b)| a * b).sum();
        let entries = m.iter().skip(8).chain(m.fixed_rows::<1>(1));
        paired + entries.zip(m.row(2)).map(|(a, b)| a * b).sum::<f64>() * listed[2] * listed[6]
    }

    fn factors_of_a_view_outlive_writes_to_its_parent(x) {
        let mut m = regular(x, 3);
        let mut whole = m.columns_mut(0, 3);
        let (lu, qr) = (whole.columns(0, 3).lu(), whole.columns(0, 3).qr());
        whole.fill(x[0]);
        weigh(&lu.u()) + weigh(&qr.r()) + weigh(&m)
    }
}

#[test]
#[expect(deprecated, reason = "these names are what it tests")]
fn views_by_their_older_names() {
    #[ad_runtime::differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut m = regular(x, 3);
        m.slice_mut((0, 1), (2, 2)).scale_mut(x[0]);
        weigh(&m.slice_range(1.., ..2)) * weigh(&m.fixed_slice::<2, 1>(0, 2))
    }
    ad_tests::check!(|x| f(x), crate::POINT);
}
