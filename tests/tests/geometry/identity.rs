//! Where nalgebra returns a constant from a branch, and where the rules change their formulas.

use crate::{arrow, of_arrow, of_pose, of_turn, weigh};
use ad_runtime::prelude::*;
use ad_tests::{assert_within, check};
use nalgebra::*;
use std::f64::consts::PI;

/// Rotation vectors at zero, near it, and on both sides of each threshold.
fn turns() -> impl Iterator<Item = [f64; 3]> {
    let thresholds = [0.9999_f64.acos(), 2.0 * 0.9999_f64.acos(), 2.0 * 0.1_f64.atan(), 0.5, 1.0];
    let around = thresholds.into_iter().flat_map(|angle| [angle - 1e-9, angle + 1e-9]);
    let angles = [0.0, 1e-200, 1e-12, 1e-6, 1e-3, 3.0].into_iter().chain(around);
    angles.map(|angle| [2.0, -3.0, 6.0].map(|part| part / 7.0 * angle))
}

#[differentiate]
fn exponentials(x: &[f64]) -> f64 {
    let v = arrow(x, 0);
    let matrices = Rotation3::new(v) * Rotation3::from_axis_angle(&Vector3::y_axis(), x[0]);
    of_turn(
        UnitQuaternion::from_scaled_axis(v)
            * UnitQuaternion::from_axis_angle(&Vector3::x_axis(), x[1]),
    ) + weigh(matrices.matrix().as_slice())
        + of_pose(Isometry3::new(v, v) * Isometry3::rotation(v))
        + weigh(Quaternion::from_imag(v).exp().coords.as_slice())
}

#[test]
fn from_a_rotation_vector() {
    for turn in turns() {
        check!(|x| exponentials(x), turn);
    }
}

/// Each entry is `v` again, by way of a rotation.
#[differentiate]
fn round_trips(v: Vector3<f64>) -> [Vector3<f64>; 8] {
    let (q, start) = (UnitQuaternion::new(v), UnitQuaternion::from_euler_angles(0.3, -0.8, 1.1));
    let (negative, from) =
        (Unit::new_unchecked(-q.into_inner()), Isometry3::from_parts(v.into(), start));
    [
        q.scaled_axis(),
        negative.scaled_axis(),
        Rotation3::new(v).scaled_axis(),
        q.ln().imag(),
        q.into_inner().ln().imag() * 2.0,
        q.powf(0.25).scaled_axis() * 4.0,
        start.rotation_to(&start.slerp(&(negative * start), 0.25)).scaled_axis() * 4.0,
        from.inv_mul(&from.lerp_slerp(&(from * q), 0.5)).rotation.scaled_axis() * 2.0,
    ]
}

#[test]
fn back_to_a_rotation_vector() {
    let (along, weights) = (Vector3::new(0.4, 0.9, -0.5), Vector3::new(1.0, -0.7, 0.2));
    for v in turns().map(Vector3::from) {
        let ((values, forward), zero) = (jvp!(round_trips, v, &along), [0.0; 3]);
        for (route, slope) in forward.iter().enumerate() {
            // nalgebra's logarithm of a real quaternion is NaN.
            if route == 4 && values[route].x.is_nan() {
                continue;
            }
            let what = format!("route {route} at {}", v.norm());
            assert_within(&what, slope.as_slice(), along.as_slice(), 1e-9);
            let gradient = gradient!(|v| round_trips(v)[route].dot(&weights), v);
            assert_within(&what, gradient.as_slice(), weights.as_slice(), 1e-9);
            let curvature = hvp!(|v| round_trips(v)[route].dot(&weights), v, &along);
            assert_within(&what, curvature.as_slice(), &zero, 1e-7);
        }
    }
}

#[test]
fn a_matrix_near_half_a_turn() {
    for gap in [1e-1, 1e-2, 1e-3] {
        let v = Vector3::new(2.0, -3.0, 6.0) / 7.0 * (PI - gap);
        let jacobian = jacobian!(|v| Rotation3::new(v).scaled_axis(), v);
        assert_within("jacobian", jacobian.as_slice(), Matrix3::identity().as_slice(), 1e-7);
    }
}

#[test]
fn between_parallel_vectors() {
    #[differentiate]
    fn aligned(x: &[f64]) -> f64 {
        let a = Vector3::new(0.6, 0.0, 0.8);
        let b = a + arrow(x, 0);
        let (q, r) =
            (UnitQuaternion::rotation_between(&a, &b), Rotation3::rotation_between(&a, &b));
        of_arrow(q.unwrap() * a) + of_arrow(r.unwrap() * a)
    }
    #[differentiate]
    fn normalised(x: &[f64]) -> f64 {
        2.0 * of_arrow((Vector3::new(0.6, 0.0, 0.8) + arrow(x, 0)).normalize())
    }
    for x in turns() {
        let (got, want) = (gradient!(aligned, &x[..]), gradient!(normalised, &x[..]));
        assert_within("gradient", &got, &want, 1e-7);
        let (got, want) = (
            hvp!(aligned, &x[..], &[0.4, 0.9, -0.5][..]),
            hvp!(normalised, &x[..], &[0.4, 0.9, -0.5][..]),
        );
        assert_within("hvp", &got, &want, 1e-7);
    }
}

#[test]
fn from_a_zero_vector_the_rotation_is_constant() {
    check!(
        |x| x[0]
            * of_turn(UnitQuaternion::rotation_between(&Vector3::zeros(), &arrow(x, 0)).unwrap()),
        [0.3, 0.1, -0.4]
    );
}

#[test]
fn an_angle_has_the_slope_of_a_norm() {
    for v in turns().map(Vector3::from).filter(|v| v.norm() > 1e-100 || *v == Vector3::zeros()) {
        let want = v.try_normalize(0.0).unwrap_or_default() * 2.0;
        let got = gradient!(|v| UnitQuaternion::new(v).angle() + Rotation3::new(v).angle(), v);
        assert_within("gradient", got.as_slice(), want.as_slice(), 1e-9);
    }
}
