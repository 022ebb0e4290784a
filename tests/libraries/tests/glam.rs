//! glam's vectors, quaternions, matrices and affine maps.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, cases, check};
use glam::*;

const POINT: [f64; 7] = [0.7, -0.4, 0.9, 0.3, -1.1, 0.5, 0.2];

/// Depends on each element in a way of its own.
#[differentiate]
fn weigh(values: &[f64]) -> f64 {
    let mut total = 0.0;
    for (i, value) in values.iter().enumerate() {
        total += (0.3 * value + i as f64).sin() * (1.0 + 0.1 * i as f64);
    }
    total
}

#[differentiate]
fn arrow(x: &[f64], start: usize) -> DVec3 {
    DVec3::from_slice(&x[start..])
}

#[differentiate]
fn of_arrows(arrows: &[DVec3]) -> f64 {
    let mut total = 0.0;
    for (i, v) in arrows.iter().enumerate() {
        total += weigh(&[v.x + i as f64, v[1], v.z]);
    }
    total
}

/// Slightly off the sphere, where glam's formulas differ from others.
#[differentiate]
fn turn(x: &[f64], start: usize) -> DQuat {
    DQuat::from_scaled_axis(arrow(x, start)) * (1.0 + 0.01 * x[6])
}

#[differentiate]
fn of_turn(q: DQuat) -> f64 {
    weigh(&q.to_array())
}

cases! {
    fn operators_and_places(x) {
        let (mut a, b) = (arrow(x, 0), dvec3(x[3], x[4], x[5]));
        a += 2.0 * b / x[2] - (1.5 - a) * b;
        a.y *= x[0];
        a[2] = -a.x / b.z;
        let sum: DVec3 = [a, b % 0.37].iter().sum();
        of_arrows(&[sum.zxy().with_x(x[1]), a.truncate().extend(x[2]).map(|c| c * c), DVec3::from([x[0], 1.0, x[1]])])
    }

    fn lengths_and_directions(x) {
        let (a, b) = (arrow(x, 0), arrow(x, 3));
        let (unit, length) = b.normalize_and_length();
        let (first, second) = unit.any_orthonormal_pair();
        length * a.distance(b) * a.angle_between(b) + a.angle_to(b, unit) + of_arrows(&[
            a.cross(b).normalize_or_zero(), a.reject_from(b), a.reflect(unit), first, second,
            a.normalize().refract(unit, x[6]), a.slerp(b, x[6]), a.move_towards(b, x[5]),
            a.clamp_length_max(x[3]), a.rotate_y(x[1]).rotate_axis(unit, x[2]), a.any_orthogonal_vector(),
        ])
    }

    fn entry_by_entry(x) {
        let (a, b) = (arrow(x, 0), arrow(x, 3));
        [a, b].into_iter().map(DVec3::length).sum::<f64>() * DVec3::dot(a, b) * a.as_ref()[1]
            + a.max_element() * b.element_product() + of_arrows(&[
            a.min(b), a.clamp(-b.abs(), b.abs() * 2.5), a.abs().powf(x[6]).ln(), a.exp().sin().fract(),
            a.smoothstep(b - 2.0, b + 2.0), a.rem_euclid(b), DVec3::select(a.cmpgt(b), a, b.floor() * b),
        ])
    }

    fn the_plane(x) {
        let (a, b) = (DVec2::new(x[0], x[1]), DVec2::from_angle(x[2]) * x[3]);
        let map = DAffine2::from_scale_angle_translation(a, x[4], b).inverse() * DAffine2::from_angle(x[5]);
        let (scale, angle, _) = map.to_scale_angle_translation();
        let moved = DMat3::from(map).transform_point2(a.rotate(b).rotate_towards(b, x[6]));
        weigh(&(DMat2::from_cols(a, b.perp()).inverse() * moved * scale).to_array()) + angle * a.angle_to(b)
    }

    fn quaternions(x) {
        let (p, q) = (turn(x, 0), turn(x, 3));
        let (axis, angle) = p.to_axis_angle();
        let arc = DQuat::from_rotation_arc(axis, arrow(x, 2).normalize());
        of_turn(p.slerp(q, x[6]) * arc.inverse()) + of_turn(p.lerp(-q, x[5])) + angle * p.angle_between(q)
            + of_arrows(&[p * arrow(x, 1), q.to_scaled_axis()])
    }

    fn matrices(x) {
        let mut m = DMat3::from_quat(turn(x, 0)) + DMat3::from_axis_angle(arrow(x, 2), x[6]).transpose();
        m.set_row(1, m.col(2) * x[0]);
        m.x_axis.z = x[3];
        let mut whole = DMat4::from_mat3_translation(m, arrow(x, 4)) * DMat4::from_rotation_y(x[1]);
        whole.col_mut(1).w = x[6];
        let inverse = whole.inverse();
        m.determinant() * whole.determinant() + 0.1 * weigh(&inverse.to_cols_array())
            + of_arrows(&[whole.project_point3(arrow(x, 0)), whole.transform_vector3(m.row(0))])
    }

    fn affine_maps(x) {
        let map = DAffine3::from_scale_rotation_translation(arrow(x, 0), turn(x, 2), arrow(x, 4));
        let (scale, rotation, shift) = (map * DAffine3::from_rotation_x(0.1 * x[1])).to_scale_rotation_translation();
        of_turn(rotation) + of_arrows(&[scale, shift, map.inverse().transform_point3(map.matrix3.y_axis)])
    }
}

#[test]
fn each_order_of_euler_angles_and_each_pivot_of_a_matrix() {
    use EulerRot::*;

    #[differentiate]
    fn both_ways(x: &[f64], order: EulerRot) -> f64 {
        let q = DQuat::from_euler(order, x[0], x[1], x[2]);
        let skewed =
            DMat3::from_quat(q) + DMat3::from_cols(arrow(x, 0), DVec3::X, arrow(x, 0).yzx()) * 0.01;
        let (a, b, c) = skewed.to_euler(order);
        of_turn(q) + weigh(&[a, b, c]) + of_turn(DQuat::from_mat3(&skewed))
    }

    let intrinsic = [XYZ, XZY, YXZ, YZX, ZXY, ZYX, XYX, XZX, YXY, YZY, ZXZ, ZYZ];
    let extrinsic =
        [XYZEx, XZYEx, YXZEx, YZXEx, ZXYEx, ZYXEx, XYXEx, XZXEx, YXYEx, YZYEx, ZXZEx, ZYZEx];
    for order in intrinsic.into_iter().chain(extrinsic) {
        check!(|x| both_ways(x, order), [0.4, -0.7, 0.3], [2.8, 0.5, -0.2]);
    }
}

#[test]
fn shortcuts_at_the_identity_have_the_smooth_maps_derivatives() {
    #[differentiate]
    fn near_rest(x: &[f64]) -> f64 {
        let (v, start) = (arrow(x, 0), DQuat::from_rotation_z(0.4));
        let q = DQuat::from_scaled_axis(v);
        of_turn(start.slerp(start * q, 0.3 + x[0]))
            + of_arrows(&[q.to_scaled_axis()])
            + of_turn(DQuat::from_rotation_arc(DVec3::X, (DVec3::X + v).normalize()))
    }

    check!(|x| near_rest(x), [0.0; 3]);
    let curvature = hvp!(|v: DVec3| v.length().powi(2), DVec3::ZERO, &DVec3::Y);
    assert_close("length squared", &curvature.to_array(), &[0.0, 2.0, 0.0]);
}

#[test]
fn types_in_simd_registers_are_their_own_tangents() {
    #[derive(Tangent)]
    struct Body {
        attitude: Quat,
        arm: Vec3A,
    }

    #[differentiate]
    fn height(body: &Body) -> f32 {
        let mut tip = Mat4::from_quat(body.attitude) * body.arm.extend(1.0);
        tip.z *= 2.0;
        tip.z
    }

    let mut body = Body { attitude: Quat::IDENTITY, arm: Vec3A::new(1.0, 2.0, 3.0) };
    let slopes = gradient!(height, &body);
    assert_eq!(slopes.arm, Vec3A::new(0.0, 0.0, 2.0));
    assert_within("attitude", &slopes.attitude.to_flat(), &[8.0, -4.0, 0.0, 0.0], 1e-6);
    body.move_along(&slopes, 0.5);
    assert_eq!(body.to_flat(), [4.0, -2.0, 0.0, 1.0, 1.0, 2.0, 4.0]);
}
