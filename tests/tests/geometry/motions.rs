use crate::{arrow, of_arrow, of_plane_pose, of_pose, of_turn, plane_pose, pose, weigh};
use ad_runtime::prelude::*;
use ad_tests::{assert_within, check};
use nalgebra::*;

#[differentiate]
fn of_quaternion(q: Quaternion<f64>) -> f64 {
    weigh(q.coords.as_slice())
}

#[differentiate]
fn of_rotation(rotation: Rotation3<f64>) -> f64 {
    weigh(rotation.matrix().as_slice())
}

#[derive(Tangent)]
struct Joint {
    origin: Isometry3<f64>,
    axis: Unit<Vector3<f64>>,
    angle: f64,
}

cases! {
    fn the_nearest_rotation(x) {
        let m = Matrix3::from_columns(&[arrow(x, 0), arrow(x, 2), arrow(x, 4)]) + Matrix3::identity() * 2.0;
        of_rotation(Rotation3::from_matrix(&m)) + of_turn(UnitQuaternion::from_matrix(&m))
    }

    fn quaternions(x) {
        let (a, mut b) = (Quaternion::new(x[0], x[1], x[2], x[3]), Quaternion::from_parts(x[6], arrow(x, 3)));
        b.w += a[1];
        b *= a;
        b -= Quaternion::from_real(x[2]) + Quaternion::from_imag(a.imag()) / x[0];
        let c = Quaternion::from(*a.as_vector()) * x[4] + 2.0 * -Quaternion::from_vector(b.coords);
        of_quaternion(a.conjugate() * b.try_inverse().unwrap() + c.normalize().lerp(&a, x[5]))
            + of_quaternion(a.exp() - c.ln())
            + a.dot(&b) * a.scalar() * c.vector().y
            + a.norm() * b.norm_squared() / (c.magnitude() + a.magnitude_squared())
    }

    fn unit_quaternions_are_made(x) {
        let (a, b) = (arrow(x, 0), arrow(x, 3));
        of_turn(UnitQuaternion::new(a) * UnitQuaternion::from_axis_angle(&Unit::new_normalize(b), x[6]))
            + of_turn(UnitQuaternion::from_axis_angle(&Vector3::z_axis(), x[1]) / UnitQuaternion::face_towards(&a, &b))
            + of_turn(UnitQuaternion::from_euler_angles(x[0], x[1], x[2]))
            + of_turn(UnitQuaternion::from_quaternion(Quaternion::from_parts(x[6], a)))
            + of_turn(Unit::new_normalize(Quaternion::from_parts(x[0], b)))
            + of_turn(UnitQuaternion::rotation_between(&a, &b).unwrap())
    }

    fn unit_quaternions_are_read(x) {
        let (a, b) = (pose(x, 0).rotation, pose(x, 2).rotation);
        let ((roll, pitch, yaw), (axis, angle)) = (a.euler_angles(), b.axis_angle().unwrap());
        weigh(&[roll, pitch, yaw, angle, a.angle(), a.angle_to(&b), a.scalar(), a.dot(&b), b.vector().x, b.as_vector().w])
            + of_arrow(axis.cross(&a.axis().unwrap()) + a.imag() + b.scaled_axis())
            + of_turn(a.rotation_to(&b).powf(x[3]) * a.nlerp(&b, x[6]).conjugate() * a.slerp(&b, x[5]).inverse())
            + of_quaternion(a.ln() * b.quaternion() + a.into_inner() * *b)
            + weigh(a.to_homogeneous().as_slice())
    }

    fn rotation_matrices(x) {
        let (u, v) = (arrow(x, 0), arrow(x, 3));
        let (a, mut b) = (Rotation3::new(u), Rotation3::from_axis_angle(&Unit::new_normalize(v), x[6]));
        b *= Rotation3::from_euler_angles(x[2], x[1], x[3]) / Rotation3::face_towards(&u, &v);
        let (roll, pitch, yaw) = b.euler_angles();
        weigh(&[roll, pitch, yaw, a.angle(), a.angle_to(&b.inverse()), b[(0, 1)], a.axis().unwrap().y])
            + of_rotation(a.rotation_to(&b).transpose() * Rotation3::rotation_between(&u, &v).unwrap().inverse())
            + of_arrow(a * v + b.scaled_axis() + (b * Point3::from(u)).coords + *(a * Vector3::x_axis()))
            + weigh((a.into_inner() * b + a * Matrix3::from(b)).as_slice())
            + weigh(Rotation3::from_matrix_unchecked(*b.matrix()).to_homogeneous().as_slice())
    }

    fn rotations_of_both_kinds(x) {
        let (q, r) = (pose(x, 0).rotation, Rotation3::from_scaled_axis(arrow(x, 3)));
        let (matrix, back): (Matrix3<f64>, UnitQuaternion<f64>) = (q.into(), r.into());
        of_turn(q * r) * of_turn(r / q) + of_turn(back) * of_rotation(q.to_rotation_matrix() * Rotation3::from(q))
            + matrix.m12
    }

    fn isometries(x) {
        let (a, b, p, v) = (pose(x, 0), pose(x, 2), Point3::from(arrow(x, 4)), arrow(x, 1));
        let mut chain = Isometry3::identity();
        chain *= a;
        let before = chain;
        chain *= b.rotation;
        chain *= Translation3::from(v);
        chain /= &b;
        chain.translation.vector.x *= x[0];
        chain.translation.y += x[1];
        chain.rotation *= a.rotation;
        let Isometry3 { rotation, translation } = b.inverse();
        of_pose(chain * Isometry3::inv_mul(&before, &b)) + of_pose(translation * rotation * (rotation * translation))
            + of_pose(translation * (rotation * Isometry3::from_parts(v.into(), a.rotation)))
            + of_arrow(&a * p - rotation * p + a * v + rotation * v + *(b * Vector3::y_axis()))
            + of_arrow(a.transform_point(&p) - b.inverse_transform_point(&p) + a.transform_vector(&v) + b.inverse_transform_vector(&v))
    }

    fn isometries_are_made(x) {
        let (eye, target, up) = (Point3::from(arrow(x, 0)), Point3::from(arrow(x, 2)), arrow(x, 4));
        let a = Isometry3::translation(x[0], 1.0, x[1]) * Isometry3::rotation(up) * Isometry3::from(Translation3::from(eye));
        let b = Isometry3::face_towards(&eye, &target, &up).lerp_slerp(&Isometry3::look_at_rh(&eye, &target, &up), x[6]);
        let matrix = IsometryMatrix3::new(up, eye.coords);
        of_pose(b) + weigh((a.to_homogeneous() * b.to_matrix() + Matrix4::from(a)).as_slice())
            + of_arrow((matrix.inv_mul(&(matrix * matrix)).inverse() * target).coords)
    }

    fn the_plane(x) {
        let (a, b, p) = (plane_pose(x, 0), plane_pose(x, 3), Point2::new(x[6], x[0]));
        let mut chain = a.inv_mul(&b) * Isometry2::translation(x[1], x[2]) * Isometry2::rotation(x[3]);
        chain *= UnitComplex::new(x[4]).powf(x[5]).slerp(&UnitComplex::from_angle(x[1]), x[6]).conjugate();
        let (z, r) = (a.rotation.rotation_to(&b.rotation), Rotation2::new(x[0]));
        let turned = r.rotation_to(&z.to_rotation_matrix()) * Rotation2::from(b.rotation);
        let moved = chain * p + z * p.coords + turned * b.inverse().transform_point(&p).coords;
        of_plane_pose(chain * a.lerp_slerp(&b, x[6]))
            + weigh(&[moved.x, moved.y, (z * r).angle(), z.sin_angle(), z.cos_angle(), z.angle_to(&a.rotation), turned.angle(), r.angle_to(&turned)])
            + weigh((a.to_homogeneous() * z.to_homogeneous() * r.to_homogeneous()).as_slice())
    }

    fn a_chain_of_joints(x) {
        let joint = |i| Joint { origin: pose(x, i), axis: Unit::new_normalize(arrow(x, i + 1)), angle: x[i] };
        let joints: Vec<_> = (0..3).map(joint).collect();
        let mut frames = vec![Isometry3::identity()];
        for joint in &joints {
            let turn = UnitQuaternion::from_axis_angle(&joint.axis, joint.angle);
            frames.push(frames[frames.len() - 1] * joint.origin * turn);
        }
        let tip = frames[3].translation.vector;
        frames[1].translation.vector += tip;
        of_pose(frames.iter().fold(Isometry3::identity(), |total, frame| total * frame))
    }
}

#[test]
fn each_branch_from_a_matrix_to_a_quaternion() {
    check!(
        |x| of_turn(UnitQuaternion::from_rotation_matrix(&Rotation3::new(arrow(x, 0)))),
        [0.1, 0.2, 0.3],
        [-3.0, 0.2, 0.3],
        [0.1, -3.0, 0.3],
        [0.1, 0.2, -3.0],
    );
}

/// Half a turn apart, rounding decides which way round an interpolation goes.
#[test]
fn a_single_precision_slerp_and_its_derivative_go_the_same_way() {
    for i in 0..200 {
        let (start, half) = (0.01 * i as f32, std::f32::consts::PI);
        let a = UnitQuaternion::from_euler_angles(start, 0.4, -0.9);
        let b = a * UnitQuaternion::from_axis_angle(&Vector3::y_axis(), half);
        let (middle, slope) = jvp!(|t| a.slerp(&b, t), 0.5_f32, &1.0);
        let want =
            middle.quaternion() * Quaternion::from_imag((a.inverse() * middle).scaled_axis());
        assert_within("space", &slope.to_flat(), &want.to_flat(), 1e-5);

        let (a, b) = (UnitComplex::new(start), UnitComplex::new(start + half));
        let slope = derivative!(|t| a.angle_to(&a.slerp(&b, t)), 0.5_f32);
        assert_within("plane", &[slope.into()], &[a.angle_to(&b).into()], 1e-5);
    }
}

/// At a third of a turn, rounding decides the sign of the quaternion that a matrix gives.
#[test]
fn a_single_precision_quaternion_and_its_derivative_agree_in_sign() {
    #[differentiate]
    fn routes(axis: &Unit<Vector3<f32>>, angle: f32) -> [UnitQuaternion<f32>; 5] {
        let (r, one) = (Rotation3::from_axis_angle(axis, angle), UnitQuaternion::identity());
        let facing = UnitQuaternion::face_towards(&(r * Vector3::z()), &(r * Vector3::y()));
        [UnitQuaternion::from_rotation_matrix(&r), r.into(), one * r, r / one, facing]
    }
    for i in 0..200 {
        let axis = Unit::new_normalize(Vector3::new(-1.0, 0.003 * i as f32, -0.2));
        let (turns, slopes) = jvp!(|angle| routes(&axis, angle), std::f32::consts::TAU / 3.0, &1.0);
        for (turn, slope) in turns.iter().zip(slopes) {
            let want = Quaternion::from_imag(*axis * 0.5) * turn.quaternion();
            assert_within("slope", &slope.to_flat(), &want.to_flat(), 1e-5);
        }
    }
}
