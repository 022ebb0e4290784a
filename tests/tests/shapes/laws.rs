//! Small matrices, rotations and complex numbers, with either operand constant.

use ad_runtime::prelude::*;
use nalgebra::*;
use num_complex::Complex64;

/// Weighs each entry differently, through no law.
#[differentiate]
fn mixed(entries: &[f64]) -> f64 {
    entries.iter().enumerate().map(|(index, entry)| (entry + index as f64).sin()).sum()
}

cases! {
    fn vectors(x) {
        let (a, b, fixed) = (Vector3::new(x[0], x[1], 2.0), Vector3::new(x[2], x[3], x[4]), Vector3::new(1.0, -2.0, 0.5));
        let mut sum = &a + b.cross(&a) - fixed.cross(&b) * x[5] + x[0] * -&b / x[3] + fixed / x[5];
        sum -= a.component_mul(&b).normalize() / 3.0;
        sum *= a.dot(&fixed) + b.norm() + a.norm_squared();
        sum[1] *= sum.z;
        mixed((sum / 50.0).as_slice())
    }

    fn matrices(x) {
        let wide = Matrix2x3::from_columns(&[Vector2::new(x[0], x[1]), Vector2::y(), Vector2::new(x[2], x[3])]);
        let mut square = Matrix3::new(x[0], x[1], 1.0, x[2], 2.0, x[3], -1.0, x[4], x[5]);
        square[(0, 2)] = square.m21 * square[(1, 2)];
        let small = wide * square * wide.transpose() * Matrix2::new(0.1, 0.2, -0.1, 0.3);
        mixed(small.as_slice()) + small.determinant() * square.determinant() + square.trace()
    }

    fn motions(x) {
        let axis = Unit::new_normalize(Vector3::new(x[0], x[1], 1.0));
        let turn = UnitQuaternion::from_axis_angle(&axis, x[2]);
        let skewed = Unit::new_unchecked(Quaternion::new(x[3], x[4], 0.5, x[5]) * Quaternion::new(0.1, 0.2, 0.3, x[4]));
        let pose = Isometry3::from_parts(Translation3::new(x[3], x[4], x[5]), turn * skewed);
        let point = Point3::new(x[5], 1.0, x[0]);
        let moved = (pose * turn * Isometry3::translation(1.0, 2.0, 3.0) * pose) * point;
        let matrix = turn.to_rotation_matrix();
        mixed((moved - skewed * point + matrix * matrix * (skewed * point.coords)).as_slice())
    }

    fn complex_numbers(x) {
        let (mut a, b, fixed) = (Complex64::new(x[0], x[1]), Complex64::new(x[2], 1.0), Complex64::new(0.5, -1.5));
        a *= b - fixed * a.conj() + x[3] * b / x[5];
        a /= fixed / b - b * x[4];
        (-a).im + a.norm_sqr()
    }
}

#[test]
fn a_zero_beats_an_infinity() {
    let (masks, at) = (Matrix2::new(2.0, 3.0, f64::NEG_INFINITY, 1.0), Vector2::new(1.0, 1.0));
    assert_eq!(gradient!(|v: Vector2<f64>| (masks * v)[0], at), Vector2::new(2.0, 3.0));
    assert_eq!(jvp!(|v: Vector2<f64>| (masks * v)[1], at, &Vector2::y()).1, 1.0);
}

#[test]
fn a_squared_length_has_its_curvature_at_the_origin() {
    let origin = Vector2::new(0.0, 0.0);
    assert_eq!(gradient!(|v: Vector2<f64>| v.norm(), origin), origin);
    assert_eq!(
        hvp!(|v: Vector2<f64>| v.norm().powi(2), origin, &Vector2::x()),
        Vector2::new(2.0, 0.0)
    );
}

cases! {
    fn inverses_and_rotation_vectors(x) {
        let (v, p) = (Vector3::new(x[0], x[1], x[2]), Point3::new(x[3], x[4], x[5]));
        let (q, near) = (UnitQuaternion::from_scaled_axis(v), UnitQuaternion::new(v * 0.01));
        let (r, pose) = (Rotation3::new(p.coords), Isometry3::new(v, p.coords));
        let turned = q.inverse().transform_vector(&v) + (near.conjugate() * q).scaled_axis();
        turned.dot(&r.inverse().transform_vector(&v)) * pose.inverse().transform_point(&p).x
    }

    fn motions_of_the_plane(x) {
        let (v, p) = (Vector2::new(x[0], x[1]), Point2::new(x[2], x[3]));
        let (pose, turn) = (Isometry2::new(v, x[4]), UnitComplex::new(x[5]));
        let relative = pose.inverse() * Isometry2::new(p.coords, x[0]);
        let angle = (relative.rotation * turn.inverse()).angle();
        angle * (relative * p).x + (turn * v).y * (Rotation2::new(x[1]) * p).y * relative.translation.x
    }
}
