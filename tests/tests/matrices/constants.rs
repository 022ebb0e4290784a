//! What a constant function or a skipped parameter writes is a constant.

use crate::*;
use nalgebra::*;

#[differentiate(constant)]
fn reset<R: Dim, C: Dim, S: RawStorageMut<f64, R, C>>(m: &mut Matrix<f64, R, C, S>) {
    m.fill(0.5);
}

#[differentiate(constant)]
fn reset_view(mut view: DMatrixViewMut<f64>) {
    view.fill(0.5);
}

#[differentiate]
fn skip<R: Dim, C: Dim, S: RawStorageMut<f64, R, C>>(
    #[tangent(skip)] m: &mut Matrix<f64, R, C, S>,
) {
    m.fill(0.5);
}

#[differentiate]
fn skip_view(#[tangent(skip)] mut view: DMatrixViewMut<f64>) {
    view.fill(0.5);
}

#[derive(Tangent)]
struct Scratch<'a> {
    block: DMatrixViewMut<'a, f64>,
    list: &'a mut [f64],
    count: f64,
}

#[differentiate]
impl Scratch<'_> {
    #[differentiate(constant)]
    fn reset(&mut self) {
        self.block.fill(0.5);
        self.list.fill(0.5);
        self.count = 0.5;
    }
}

#[differentiate(constant)]
fn reset_some(total: Option<&mut f64>, rows: &mut [&mut [f64]]) {
    total.into_iter().for_each(|total| *total = 0.5);
    rows.iter_mut().for_each(|row| row.fill(0.5));
}

#[differentiate(constant)]
fn reset_generic<T: RealField>(m: &mut DMatrixViewMut<T>, list: &mut [T]) {
    m.fill(T::one());
    list.fill(T::one());
}

#[differentiate(constant)]
fn reset_opaque<T: AsMut<[f64]> + ?Sized>(list: &mut T) {
    list.as_mut().fill(0.5);
}

#[test]
#[should_panic(expected = "bound the type parameter by `Tangent`")]
fn a_slice_of_unknown_extent_is_refused() {
    gradient!(
        |mut list| {
            reset_opaque(&mut list[1..]);
            list[1]
        },
        POINT
    );
}

cases! {
    fn generic_entries(x) {
        let (mut m, mut list) = (dense(x, 3, 3), x.to_vec());
        reset_generic(&mut m.view_mut((1, 0), (2, 2)), &mut list[2..4]);
        weigh(&m) * weigh_slice(&list)
    }

    fn owned_matrices(x) {
        let (mut a, mut b) = (dense(x, 2, 2), square(x));
        let copies = (a.clone(), b);
        reset(&mut a);
        skip(&mut b);
        weigh(&(a * copies.0)) + weigh(&(b * copies.1))
    }

    fn borrowed_views(x) {
        let mut m = dense(x, 4, 5);
        reset(&mut m.row_mut(0));
        let mut block = m.view_mut((2, 1), (2, 2));
        skip(&mut block);
        block[(1, 1)] *= x[0];
        weigh(&m)
    }

    fn views_by_value(x) {
        let mut m = dense(x, 4, 5);
        reset_view(m.view_mut((0, 0), (2, 2)));
        skip_view(m.view_mut((1, 3), (2, 2)));
        weigh(&m)
    }

    fn borrows_in_a_struct(x) {
        let (mut m, mut list) = (dense(x, 3, 3), x.to_vec());
        let mut scratch = Scratch { block: m.view_mut((1, 1), (2, 2)), list: &mut list[1..3], count: x[0] };
        scratch.reset();
        scratch.block[(0, 1)] *= x[1];
        scratch.list[1] *= x[2];
        scratch.count * x[3] + weigh(&m) + weigh_slice(&list)
    }

    fn borrows_in_containers(x) {
        let (mut total, mut list) = (x[0] * x[1], x.to_vec());
        let (head, rest) = list.split_at_mut(2);
        reset_some(Some(&mut total), &mut [head, &mut rest[1..3]]);
        total * x[2] + weigh_slice(&list)
    }
}
