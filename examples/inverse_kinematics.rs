//! Steers a six-joint arm to a target pose by damped least squares, with the Jacobian of the pose
//! error taken through nalgebra's isometries and quaternions.

use ad_runtime::prelude::*;
use nalgebra::{Isometry3, Matrix6, Translation3, Unit, UnitQuaternion, Vector3, Vector6};

#[derive(Tangent, Clone, Copy)]
enum Kind {
    Revolute,
    Prismatic,
}

#[derive(Tangent)]
struct Joint {
    kind: Kind,
    #[tangent(skip)]
    origin: Isometry3<f64>,
    #[tangent(skip)]
    axis: Unit<Vector3<f64>>,
}

#[differentiate]
impl Joint {
    fn transform(&self, position: f64) -> Isometry3<f64> {
        match self.kind {
            Kind::Revolute => self.origin * UnitQuaternion::from_axis_angle(&self.axis, position),
            Kind::Prismatic => self.origin * Translation3::from(self.axis.into_inner() * position),
        }
    }
}

#[differentiate]
fn hand_pose(arm: &[Joint], positions: &Vector6<f64>) -> Isometry3<f64> {
    let mut pose = Isometry3::identity();
    for (joint, &position) in arm.iter().zip(positions.iter()) {
        pose *= joint.transform(position);
    }
    pose
}

/// The offset from the target, then the rotation from it as a scaled axis.
#[differentiate]
fn pose_error(hand: Isometry3<f64>, target: &Isometry3<f64>) -> Vector6<f64> {
    let offset = hand.translation.vector - target.translation.vector;
    let turn = target.rotation.rotation_to(&hand.rotation).scaled_axis();
    Vector6::new(offset.x, offset.y, offset.z, turn.x, turn.y, turn.z)
}

fn main() {
    let (x, y, z) = (Vector3::x_axis(), Vector3::y_axis(), Vector3::z_axis());
    let origin = Isometry3::new(Vector3::new(0.02, 0.0, 0.2), Vector3::new(0.1, 0.0, 0.05));
    let mut arm = [z, y, z, y, x, z].map(|axis| Joint { kind: Kind::Revolute, origin, axis });
    arm[2].kind = Kind::Prismatic;
    let goal = Vector6::new(0.4, 0.7, 0.1, -0.9, 0.5, 0.3);
    let target = hand_pose(&arm, &goal);

    let mut positions = Vector6::new(0.2, 0.5, 0.0, -0.6, 0.3, 0.1);
    println!("step  distance     angle");
    for step in 0..20 {
        let (error, jacobian) =
            value_and_jacobian!(|q| pose_error(hand_pose(&arm, q), &target), &positions);
        println!("{step:4} {:9.2e} {:9.2e}", error.rows(0, 3).norm(), error.rows(3, 3).norm());
        if error.norm() < 1e-12 {
            break;
        }
        // Damping that fades with the error is safe near a singular pose, and fast near the target.
        let damped = jacobian * jacobian.transpose() + Matrix6::identity() * error.norm_squared();
        positions -=
            jacobian.transpose() * damped.lu().solve(&error).expect("damping makes it regular");
    }
    println!("\njoints found:         {:7.4?}", positions.as_slice());
    println!("joints of the target: {:7.4?}", goal.as_slice());
}
