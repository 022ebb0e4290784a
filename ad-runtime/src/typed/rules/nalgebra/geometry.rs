//! Points, unit quaternions and isometries in three dimensions.

use super::fixed::borrowing;
use crate::real::__ad_float;
use ad_macros::typed_rules as rules;
use nalgebra::{
    Isometry3, Point, Point3, Quaternion, RealField, SVector, Translation3, Unit, UnitQuaternion,
    Vector3,
};

#[rules(PointRules, exact)]
impl<T: RealField + Copy> Point3<T> {
    fn new(x: T, y: T, z: T) -> Self {
        Self::from([x, y, z])
    }
}

#[rules(exact)]
impl<T: RealField + Copy, const D: usize> Sub<Point<T, D>> for Point<T, D> {
    fn sub(self, right: Point<T, D>) -> SVector<T, D> {
        self.coords - right.coords
    }
}

#[rules(exact)]
impl<T: RealField + Copy, const D: usize> Add<SVector<T, D>> for Point<T, D> {
    fn add(self, right: SVector<T, D>) -> Point<T, D> {
        Point::from(self.coords + right)
    }
}

#[rules(RotationRules)]
impl<T: RealField + Copy> UnitQuaternion<T> {
    fn from_axis_angle(axis: &Unit<Vector3<T>>, angle: T) -> Self {
        let half = angle * __ad_float::<T>(0.5);
        let sine = half.sin();
        let parts = [axis.x * sine, axis.y * sine, axis.z * sine, half.cos()];
        relabelled(Unit::new_unchecked(Quaternion::from(parts)), parts)
    }

    fn inverse(&self) -> Self {
        let parts = [-self.i, -self.j, -self.k, self.w];
        relabelled(Unit::new_unchecked(Quaternion::from(parts)), parts)
    }
}

#[rules]
impl<T: RealField + Copy> Mul<UnitQuaternion<T>> for UnitQuaternion<T> {
    fn mul(self, right: UnitQuaternion<T>) -> UnitQuaternion<T> {
        let (a, b) = (self, right);
        let parts = [
            a.w * b.i + a.i * b.w + a.j * b.k - a.k * b.j,
            a.w * b.j - a.i * b.k + a.j * b.w + a.k * b.i,
            a.w * b.k + a.i * b.j - a.j * b.i + a.k * b.w,
            a.w * b.w - a.i * b.i - a.j * b.j - a.k * b.k,
        ];
        relabelled(Unit::new_unchecked(Quaternion::from(parts)), parts)
    }
}

// Off the unit sphere, formulas for a rotation differ. This is the one that nalgebra evaluates.
#[rules]
impl<T: RealField + Copy> Mul<Vector3<T>> for UnitQuaternion<T> {
    fn mul(self, right: Vector3<T>) -> Vector3<T> {
        let axis = Vector3::from([self.i, self.j, self.k]);
        let half = axis.cross(&right);
        let turned = half + half;
        turned * self.w + axis.cross(&turned) + right
    }
}

#[rules(IsometryRules, exact)]
impl<T: RealField + Copy> Isometry3<T> {
    fn from_parts(translation: Translation3<T>, rotation: UnitQuaternion<T>) -> Self {
        Isometry3 { rotation, translation }
    }
}

#[rules(exact)]
impl<T: RealField + Copy> Mul<UnitQuaternion<T>> for Isometry3<T> {
    fn mul(self, right: UnitQuaternion<T>) -> Isometry3<T> {
        Isometry3 { rotation: self.rotation * right, translation: self.translation }
    }
}

#[rules(exact)]
impl<T: RealField + Copy> Mul<Isometry3<T>> for Isometry3<T> {
    fn mul(self, right: Isometry3<T>) -> Isometry3<T> {
        let shift = self.translation.vector + self.rotation * right.translation.vector;
        Isometry3 {
            rotation: self.rotation * right.rotation,
            translation: Translation3::from(shift),
        }
    }
}

#[rules(exact)]
impl<T: RealField + Copy> Mul<Point3<T>> for Isometry3<T> {
    fn mul(self, right: Point3<T>) -> Point3<T> {
        Point3::from(self.rotation * right.coords + self.translation.vector)
    }
}

borrowing! {
    [const D: usize] Sub sub - Point<T, D>, Point<T, D> => SVector<T, D>;
    [] Mul mul * Isometry3<T>, Point3<T> => Point3<T>;
}
