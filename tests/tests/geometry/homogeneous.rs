//! Homogeneous coordinates, casts, and changes in place.

use super::*;
use nalgebra::{Matrix3, Matrix4, Point2, Point3, Quaternion, Rotation2, Rotation3, Translation3};

cases! {
    fn projective_maps(x) {
        let eye = Point3::from(arrow(x, 0));
        let view = Matrix4::look_at_rh(&eye, &Point3::from(arrow(x, 3)), &Vector3::y());
        let model = Matrix4::from_scaled_axis(arrow(x, 1)).append_translation(&arrow(x, 4));
        let camera = Matrix4::new_perspective(1.5, x[0], x[6], 9.0) * view * model.prepend_scaling(x[2]);
        let plane = Matrix3::new_rotation(x[3]) * Matrix3::new_translation(&arrow(x, 2).xy());
        let pixel = Point2::from_homogeneous(plane * camera.transform_point(&eye).coords).unwrap();
        weigh(&[pixel.x, pixel.y]) + of_arrow(model.transform_vector(&arrow(x, 2)))
    }

    fn changes_in_place(x) {
        let (mut q, mut motion) = (Quaternion::new(x[0], x[1], x[2], x[3]), pose(x, 1));
        let length = q.normalize_mut();
        let mut turn = UnitQuaternion::new_unchecked(q * x[2]).cast::<f64>();
        turn.renormalize_fast();
        motion.append_rotation_mut(&turn);
        motion.append_translation_mut(&Translation3::new(length, x[0], 0.0));
        motion.inverse_mut();
        of_pose(motion) + of_arrow(Point3::from(arrow(x, 0)).map(|c| c * c).sup(&Point3::origin()).coords)
    }

    fn between_rotation_matrices(x) {
        let (a, b) = (Rotation3::new(arrow(x, 0)), Rotation3::new(arrow(x, 3)));
        let flat = Rotation2::new(x[0]).slerp(&Rotation2::new(x[1]), x[2]).powf(x[3]);
        weigh(a.slerp(&b, x[6]).powf(x[5]).matrix().as_slice()) + flat.angle()
    }
}
