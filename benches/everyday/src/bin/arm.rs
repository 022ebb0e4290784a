//! 3×7 Jacobians of a robot arm's tool tip, through nalgebra's `Isometry3` and `UnitQuaternion`.

use everyday::prelude::*;
use nalgebra::{Isometry3, Point3, SVector, Unit, UnitQuaternion, Vector3};

type Angles = SVector<f64, 7>;

#[derive(Tangent)]
struct Link {
    origin: Isometry3<f64>,
    axis: Unit<Vector3<f64>>,
}

#[derive(Tangent)]
struct Arm {
    links: Vec<Link>,
    tool: Point3<f64>,
}

#[differentiate]
impl Link {
    fn transform(&self, angle: f64) -> Isometry3<f64> {
        self.origin * UnitQuaternion::from_axis_angle(&self.axis, angle)
    }
}

#[differentiate]
impl Arm {
    fn flange(&self, angles: &Angles) -> Isometry3<f64> {
        self.links
            .iter()
            .zip(angles.iter())
            .fold(Isometry3::identity(), |pose, (link, &angle)| pose * link.transform(angle))
    }

    fn miss(&self, angles: &Angles, target: &Point3<f64>) -> Vector3<f64> {
        self.flange(angles) * self.tool - target
    }
}

fn main() {
    let mut rng = everyday::Rng(3);
    let mut link = |_| Link {
        origin: Isometry3::new(rng.array::<3>(0.3).into(), rng.array::<3>(1.0).into()),
        axis: Unit::new_normalize(rng.array::<3>(1.0).into()),
    };
    let arm = Arm { links: (0..7).map(&mut link).collect(), tool: Point3::new(0.0, 0.02, 0.1) };
    let cases: Vec<(Angles, Point3<f64>)> =
        (0..200).map(|_| (rng.array::<7>(2.0).into(), rng.array::<3>(0.5).into())).collect();
    everyday::jacobians(
        "arm",
        &cases,
        |angles, target| arm.miss(angles, target),
        |angles, target| jacobian!(|angles| arm.miss(angles, target), angles),
    );
}
