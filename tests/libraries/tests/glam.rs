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

    fn methods_of_floats(x) {
        let (near, far) = (x[0].move_towards(x[2], x[5]), x[0].move_towards(x[4], x[3]));
        let blends = [x[0].lerp(x[1], x[2]), x[1].lerp_monotonic(x[2], x[3]), x[5].smoothstep(x[1], x[2])];
        weigh(&blends) * weigh(&[near, far, x[0].remap(x[1], x[2], x[3], x[4]), x[0].saturate(), x[1].saturate()])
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

    fn vectors_beside_constants(x) {
        let (a, b, fixed) = (arrow(x, 0), arrow(x, 3), DVec3::new(0.2, -0.5, 1.3));
        let (flat, tall) = (a.truncate(), DVec4::new(x[3], 1.0, x[6], x[0]));
        a.distance(fixed) * fixed.distance(b) + a.distance_squared(b) * fixed.distance_squared(a)
            + flat.perp_dot(b.truncate()) * flat.length() + tall.normalize().dot(b.extend(x[1])) * tall.length()
            + of_arrows(&[
                fixed.cross(a).normalize(), -a * b / x[6], DVec3::splat(x[2]) * fixed, flat.normalize().extend(2.0),
                tall.truncate() - DVec3::from_array(b.to_array()), a.project_onto(b) * a.length_recip(), fixed.reject_from(b),
            ])
    }

    fn rotations_beside_constants(x) {
        let (q, v, fixed) = (turn(x, 0), arrow(x, 3), DQuat::from_xyzw(0.1, 0.7, -0.3, 0.6));
        let about = DQuat::from_rotation_x(x[0]).mul_quat(DQuat::from_rotation_y(x[1])) * DQuat::from_rotation_z(x[2]);
        of_turn(about * fixed - q.conjugate() / x[6]) + of_turn((-q + fixed * q).normalize()) * q.length_squared()
            + of_turn(DQuat::from_axis_angle(v, x[6]) * DQuat::from_axis_angle(v, 0.3) * DQuat::from_axis_angle(DVec3::Y, x[1]))
            + of_arrows(&[fixed * v, q * DVec3::Y, about.inverse().mul_vec3(v), DQuat::from_xyzw(x[0], 0.5, x[1], x[2]) * v])
    }

    fn maps_beside_constants(x) {
        let (q, v, fixed) = (turn(x, 0), arrow(x, 3), DAffine3::from_rotation_translation(DQuat::from_rotation_x(0.4), DVec3::ONE));
        let map = DAffine3::from_rotation_translation(q, v) * fixed * DAffine3::from_rotation_translation(DQuat::IDENTITY, v);
        let whole = DMat4::from_cols(v.extend(0.0), DVec4::Y, arrow(x, 1).extend(0.0), arrow(x, 2).extend(1.0));
        let (m, small) = (DMat3::from_quat(q) * x[2] - map.matrix3, DMat2::from_cols(v.truncate(), DVec2::new(x[0], x[6])));
        let planar = DAffine2::from_mat2_translation(small, v.yz()) * DAffine2::from_angle_translation(x[1], v.xz());
        (small * small.transpose()).determinant() + weigh(&(whole.transpose() * whole * v.extend(x[0])).to_array())
            + planar.transform_point2(v.yx()).dot(planar.transform_vector2(DVec2::X))
            + of_arrows(&[
                map.transform_point3(v), map.transform_vector3(v), fixed.transform_point3(v), map.transform_point3(DVec3::Z),
                whole.transform_point3(v), m.mul_vec3(v), (m * -m) * DVec3::X,
            ])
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
fn a_distance_of_zero_has_no_slope_and_its_square_has_curvature() {
    let here = DVec3::new(1.0, 2.0, 3.0);
    assert_eq!(gradient!(|v: DVec3| v.distance(here) + v.x, here), DVec3::X);
    assert_eq!(gradient!(|v: DVec3| (v - here).length() + v.x, here), DVec3::X);
    assert_eq!(gradient!(|v: DVec3| (v - here).normalize_or_zero().y + v.x, here), DVec3::X);
    assert_eq!(gradient!(|v: Vec3| v.normalize_or_zero().y, Vec3::X * 1e-30), Vec3::ZERO);
    let curvature = hvp!(|v: DVec3| here.distance(v).powi(2), here, &DVec3::Y);
    assert_close("distance squared", &curvature.to_array(), &[0.0, 2.0, 0.0]);
}

#[test]
fn padded_types_have_the_slopes_of_the_others() {
    #[differentiate]
    fn padded(x: &[f32]) -> f32 {
        let (v, q) = (Vec3A::from_slice(x), Quat::from_scaled_axis(Vec3::from_slice(&x[2..])));
        let map = Affine3A::from_rotation_translation(q, Vec3::from_slice(&x[4..]));
        let moved = (map * map).transform_point3(Vec3::Y).dot(Vec3::X);
        (Mat3A::from_quat(q).transpose() * (q * v).cross(v).normalize()).distance(v) * moved
    }

    #[differentiate]
    fn packed(x: &[f64]) -> f64 {
        let (v, q) = (arrow(x, 0), DQuat::from_scaled_axis(arrow(x, 2)));
        let map = DAffine3::from_rotation_translation(q, arrow(x, 4));
        let moved = (map * map).transform_point3(DVec3::Y).dot(DVec3::X);
        (DMat3::from_quat(q).transpose() * (q * v).cross(v).normalize()).distance(v) * moved
    }

    check!(|x| packed(x), POINT);
    let slopes = gradient!(|x| padded(x), &POINT.map(|float| float as f32)).to_flat();
    assert_within("slopes", &slopes, &gradient!(|x| packed(x), &POINT), 1e-4);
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
