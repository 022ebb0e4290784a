//! Geometry as an operator's point.

use crate::{POINT, of_arrow, of_plane_pose, of_pose, plane_pose, pose};
use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, difference_gradient, direction};
use nalgebra::*;

#[derive(Tangent, Clone)]
struct Scene {
    poses: Vec<Isometry3<f64>>,
    plane: Isometry2<f64>,
    matrix: Rotation3<f64>,
    axis: Unit<Vector3<f64>>,
    corner: Point3<f64>,
    shift: Translation3<f64>,
}

fn scene() -> Scene {
    Scene {
        poses: vec![pose(&POINT, 0), pose(&POINT, 2)],
        plane: plane_pose(&POINT, 1),
        matrix: Rotation3::new(Vector3::new(0.3, -0.2, 0.9)),
        axis: Unit::new_normalize(Vector3::new(1.0, 2.0, -2.0)),
        corner: Point3::new(0.5, -0.6, 0.7),
        shift: Translation3::new(1.0, 2.0, 3.0),
    }
}

#[differentiate]
fn cost(scene: &Scene) -> f64 {
    let turn = UnitQuaternion::from_axis_angle(&scene.axis, scene.plane.rotation.angle());
    let seen = scene.poses[0] * (scene.shift * (scene.matrix * scene.corner));
    of_pose(scene.poses[1] * turn) * of_arrow(seen.coords) + of_plane_pose(scene.plane)
}

#[test]
fn the_gradient_is_by_the_stored_coordinates() {
    let (mut moved, start) = (scene(), scene());
    let gradient = gradient!(cost, &start);
    let plain = |flat: &[f64]| {
        moved.set_flat(flat);
        cost(&moved)
    };
    assert_within(
        "gradient",
        &gradient.to_flat(),
        &difference_gradient(plain, &start.to_flat()),
        1e-8,
    );

    let (turn, shift): (Quaternion<f64>, Vector3<f64>) =
        (gradient.poses[0].rotation, gradient.poses[0].translation);
    assert_eq!(
        gradient.to_flat()[..7],
        [turn.i, turn.j, turn.k, turn.w, shift.x, shift.y, shift.z]
    );
    let _: (Complex<f64>, Matrix3<f64>, [Vector3<f64>; 3]) = (
        gradient.plane.rotation,
        gradient.matrix,
        [gradient.axis, gradient.corner, gradient.shift],
    );
    let slope = jvp!(cost, &start, &gradient).1;
    assert_close("jvp", &[slope], &[gradient.to_flat().iter().map(|g| g * g).sum()]);
}

#[test]
fn the_flat_order_is_that_of_storage() {
    let pose = pose(&POINT, 0);
    assert_eq!(
        pose.to_flat(),
        [pose.rotation.coords.as_slice(), pose.translation.vector.as_slice()].concat()
    );
    let jacobian = jacobian!(|pose| pose.translation * Point3::new(1.0, 2.0, 3.0), pose);
    assert_eq!(jacobian.shape(), (3, 7));
    assert_eq!(jacobian.as_slice(), [&[0.0; 12], Matrix3::identity().as_slice()].concat());
}

#[test]
fn a_step_restores_the_constraints() {
    for step in [0.1, -0.1, 5.0, -5.0] {
        let (mut moved, mut along) = (scene(), scene().zero_tangent());
        along.set_flat(&direction(moved.to_flat().len()));
        moved.move_along(&along, step);
        let lengths =
            [moved.poses[1].rotation.norm(), moved.plane.rotation.norm(), moved.axis.norm()];
        assert_close("lengths", &lengths, &[1.0; 3]);
        let matrix = moved.matrix.matrix();
        assert_close(
            "orthogonal",
            (matrix * matrix.transpose()).as_slice(),
            Matrix3::identity().as_slice(),
        );
        assert_close("determinant", &[matrix.determinant()], &[1.0]);
        assert_close(
            "axis",
            moved.axis.as_slice(),
            (*scene().axis + along.axis * step).normalize().as_slice(),
        );
        assert_close(
            "corner",
            &moved.corner.to_flat(),
            &(scene().corner + along.corner * step).to_flat(),
        );
    }
}

#[test]
fn a_step_never_makes_a_reflection() {
    let mut rotation = Rotation3::<f64>::identity();
    rotation.move_along(&Matrix3::from_diagonal(&Vector3::x()), -1.5);
    assert_close("matrix", &rotation.to_flat(), Matrix3::identity().as_slice());
}

#[test]
fn a_step_along_nan_gives_nan() {
    let mut rotation = Rotation3::<f64>::identity();
    rotation.move_along(&Matrix3::repeat(f64::NAN), 0.1);
    assert!(rotation.matrix().iter().all(|entry| entry.is_nan()));
}
