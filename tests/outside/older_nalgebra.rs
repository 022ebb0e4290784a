//! Views, factorisations and rotations of whichever nalgebra the crate depends on.

use ad_runtime::prelude::*;
use nalgebra::{DMatrix, Matrix3, UnitQuaternion, Vector3};

#[differentiate]
fn energy(turn: &Vector3<f64>) -> f64 {
    let arm = UnitQuaternion::from_scaled_axis(*turn) * Vector3::new(1.0, 2.0, 0.5);
    let inertia = Matrix3::identity() + arm * arm.transpose();
    inertia.cholesky().unwrap().solve(turn).rows(0, 2).norm_squared()
}

fn main() {
    let check = check_gradient!(energy, &Vector3::new(0.3, -0.2, 0.9));
    assert!(check.error < 1e-6, "{check}");
    let slopes = jacobian!(|x: &[f64]| vec![x[0] * x[1]], &[2.0, 5.0]);
    assert_eq!(slopes, DMatrix::from_row_slice(1, 2, &[5.0, 2.0]));
}
