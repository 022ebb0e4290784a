//! The rules of nalgebra and of complex numbers.

use nalgebra::{DMatrix, DVector, Isometry3, Matrix3, Point3, UnitQuaternion, Vector3};
use num_complex::Complex64;

cases! {
    fn static_matrices(x) {
        let (a, b) = (Vector3::new(x[0], x[1], x[2]), Vector3::new(x[3], x[4], x[5]));
        let matrix = Matrix3::from_columns(&[a, b - a, a.cross(&b)]);
        (matrix.transpose() * matrix).trace() / matrix.determinant() + (matrix * b).dot(&a)
    }

    fn motions(x) {
        let turn = UnitQuaternion::from_axis_angle(&Vector3::<f64>::y_axis(), x[0]);
        let motion = Isometry3::translation(1.0, 2.0, 3.0) * turn;
        (motion * motion * Point3::new(x[1], x[2], x[3])).x
    }

    fn a_cholesky_factorisation(x) {
        let gram = DMatrix::from_fn(3, 3, |i, j| x[i] * x[j]) + DMatrix::identity(3, 3) * x[3];
        let (factors, right) = (gram.cholesky().unwrap(), DVector::from_vec(x[3..].to_vec()));
        factors.solve(&right).dot(&right) + factors.l().diagonal().norm_squared()
    }

    fn complex_numbers(x) {
        let (z, mut w) = (Complex64::new(x[0], x[1]), Complex64::new(x[2], x[3]));
        w += z * w.conj() / (z + x[4]);
        w.norm() * w.arg()
    }
}
