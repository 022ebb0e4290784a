//! Constructors and conversions.

use crate::*;
use nalgebra::*;

cases! {
    fn listed(x) {
        weigh(&Matrix2x3::new(x[0], 1.0, x[1], x[2], x[0], x[3])) + weigh(&RowVector2::new(x[4], x[5]))
            + weigh(&vector![x[0], 2.0, x[1] * x[2]]) + weigh(&dvector![x[3], x[4]])
            + weigh(&matrix![x[0], x[1], 0.0; x[2], x[3], x[4]])
            + weigh(&dmatrix![x[5], x[1]; 1.0, x[3]; x[2], x[0]])
    }

    fn repeated(x) {
        weigh(&Matrix2::from_element(x[0])) + weigh(&DVector::from_element(3, x[1]))
            + weigh(&DMatrix::repeat(2, 3, x[2])) + weigh(&DMatrix::from_diagonal_element(3, 2, x[3]))
            + weigh(&OMatrix::from_element_generic(Dyn(2), Const::<2>, x[4]))
    }

    fn from_sequences(x) {
        weigh(&DMatrix::from_vec(2, 3, x.to_vec())) + weigh(&DVector::from_vec(vec![x[1], x[0]]))
            + weigh(&Matrix2::from_vec(x[2..].to_vec()))
            + weigh(&DMatrix::from_row_slice(2, 3, x)) + weigh(&Matrix2::from_row_slice(&x[1..5]))
            + weigh(&DMatrix::from_column_slice(2, 2, &x[2..]))
            + weigh(&Matrix2xX::from_row_slice(x)) + weigh(&MatrixXx2::from_row_slice(x))
            + weigh(&DVector::from_column_slice(&[x[4], x[2]]))
    }

    fn from_closures_and_iterators(x) {
        weigh(&Matrix2x3::from_fn(|i, j| x[i] * x[j + 2]))
            + weigh(&DVector::from_iterator(6, x.iter().map(|v| v * v)))
            + weigh(&Matrix2x3::from_iterator(x.iter().copied()))
            + weigh(&DMatrix::from_row_iterator(2, 3, x.to_vec()))
    }

    fn from_vectors(x) {
        let ((a, b), m) = (pair(x), dense(x, 3, 4));
        let columns: Vec<_> = (2..4).map(|len| column(&x, 3) * x[len]).collect();
        weigh(&Matrix3::from_columns(&[a, Vector3::x(), b])) + weigh(&DMatrix::from_columns(&columns))
            + weigh(&DMatrix::from_rows(&[m.row(2), m.row(0)]))
            + weigh(&DMatrix::from_columns(&[m.column(3), m.column(1)]))
            + weigh(&Matrix3::from_diagonal(&a)) + weigh(&DMatrix::from_diagonal(&m.column(1)))
    }

    fn constants_that_are_then_written(x) {
        let (mut a, mut b) = (Matrix3::identity(), DMatrix::zeros(2, 3));
        let (rows, columns) = dense(x, 2, 2).shape_generic();
        let (mut c, mut d) = (OMatrix::zeros_generic(rows, columns), Vector3::x());
        a[(2, 1)] = x[0];
        b[(0, 1)] = x[1];
        c[(1, 1)] = x[2];
        d.z = x[3];
        weigh(&a) * weigh(&b) + weigh(&c) * weigh(&d) + weigh(&(Vector3::x_axis().into_inner() * x[4]))
    }

    fn views_of_slices(x) {
        let mut buffer = vec![0.0; 7];
        DMatrixViewMut::from_slice(&mut buffer[1..], 2, 3).row_mut(1).fill(x[0]);
        let mut head = DVectorViewMut::from_slice(&mut buffer, 3);
        head += DVectorView::from_slice(&x[2..], 3);
        weigh_slice(&buffer) + weigh(&DMatrixView::from_slice(x, 3, 2))
            + weigh(&MatrixView2::from_slice(&x[1..]))
    }

    fn arrays_and_vecs(x) {
        let (v, m) = (Vector3::from([x[0], x[1], x[2]]), Matrix2x3::from([[x[0], x[1]], [x[2], 1.0], [x[4], x[5]]]));
        let (entries, columns): ([f64; 3], [[f64; 2]; 3]) = ((v * x[3]).into(), (m * x[3]).into());
        let same: Vector3<f64> = v.into();
        weigh_slice(&entries) + weigh_slice(&columns[2]) * columns[0][1] + weigh(&same)
            + weigh(&DVector::<f64>::from(DVector::from(x.to_vec())))
    }

    fn views_into_matrices(x) {
        let (mut m, mut small) = (dense(x, 3, 4), square(x));
        let a: DMatrix<f64> = m.view((1, 1), (2, 2)).into();
        let b: DMatrix<f64> = m.view_mut((0, 1), (2, 3)).into();
        let c: Matrix2<f64> = small.fixed_view::<2, 2>(1, 0).into();
        let d: Vector3<f64> = small.column_mut(1).into();
        m.fill(0.0);
        small.fill(0.0);
        weigh(&a) * weigh(&b) + weigh(&c) * weigh(&d)
    }

    fn references_into_views(x) {
        let mut m = DMatrix::zeros(2, 3);
        let mut target: DMatrixViewMut<f64> = (&mut m).into();
        target[(1, 2)] = x[0] * x[1];
        let (whole, flat): (DMatrixView<f64>, DVectorView<f64>) = ((&m).into(), x[1..].into());
        let mut buffer = [0.0; 3];
        DVectorViewMut::from(&mut buffer[1..]).fill(x[3]);
        weigh_slice(&buffer) + weigh(&whole) * weigh(&flat) * nalgebra::convert::<f64, f64>(x[2])
    }
}
