//! Their methods.

use super::smooth;
use crate::formula::{Lifted, formulas};
use crate::linear::access::*;
use crate::linear::algebra::*;
use crate::linear::geometry::homogeneous::{PlaneDirectionHow, SpaceDirectionHow};
use crate::linear::views::MatrixViewHow;
use crate::linear::{Arithmetic, Float};
use crate::rules::parts::taken;
use ad_macros::rules;
use nalgebra::*;

// A `Unit` derefs to its matrix, and has that one's methods.
macro_rules! through_unit {
    ($($how:ident)*) => {$(
        impl<T, R, C, S> $how for Unit<Matrix<T, R, C, S>> where Matrix<T, R, C, S>: $how {}
    )*};
}
through_unit!(MatrixViewHow MatrixAccessHow MatrixCopyHow VectorCopyHow MatrixAlgebraHow MatrixAnalysisHow);
through_unit!(CommonAlgebraHow CommonAnalysisHow);
through_unit!(VectorAlgebraHow SmallVectorHow PlaneVectorHow SpaceVectorHow PlaneDirectionHow SpaceDirectionHow);

#[rules(Unit)]
impl<V> Unit<V> {
    fn into_inner(self, [this]: Sources) -> V {
        (self.into_inner(), taken(this))
    }

    fn as_ref(&self, [this]: Sources) -> &V {
        (AsRef::as_ref(self), this)
    }
}

#[rules(RotationMatrix)]
impl<T: Scalar, const D: usize> Rotation<T, D> {
    fn matrix(&self, [this]: Sources) -> &SMatrix<T, D, D> {
        (self.matrix(), this)
    }

    fn into_inner(self, [this]: Sources) -> SMatrix<T, D, D> {
        (self.into_inner(), taken(this))
    }
}

#[rules(UnitQuaternionParts)]
impl<T: Float> UnitQuaternion<T> {
    fn quaternion(&self, [this]: Sources) -> &Quaternion<T> {
        (self.quaternion(), this)
    }

    fn as_vector(&self, [this]: Sources) -> &Vector4<T> {
        (self.as_vector(), this)
    }

    fn vector(&self, [this]: Sources) -> MatrixView<'_, T, U3, U1, U1, U4> {
        (self.vector(), this.suffix(0))
    }
}

#[rules(QuaternionParts)]
impl<T: Float> Quaternion<T> {
    fn as_vector(&self, [this]: Sources) -> &Vector4<T> {
        (self.as_vector(), this)
    }

    fn vector(&self, [this]: Sources) -> MatrixView<'_, T, U3, U1, U1, U4> {
        (self.vector(), this.suffix(0))
    }
}

#[rules(PointParts)]
impl<T: Arithmetic, const D: usize> Point<T, D> {
    fn iter(
        &self,
        [this]: Sources,
    ) -> crate::iteration::Traced<
        't,
        M,
        crate::linear::views::Parts<
            't,
            M,
            iter::MatrixIter<'_, T, Const<D>, U1, ArrayStorage<T, D, 1>>,
        >,
    > {
        crate::linear::views::Locator::new(cx.grid(&self.coords, this), self.coords.as_ptr())
            .trace(self.iter())
    }

    fn xy(&self, [this]: Sources) -> Point2<T> {
        (Point2::new(self[0], self[1]), cx.matrix((2, 1), |i, _| this.part(i)))
    }
}

formulas!(Point: [T: Float, const D: usize] Point<T, D> {
    fn lerp(a, b: &Point<T, D>, t: T) -> Point<T, D> = smooth::lerp(&a.coords, &b.coords, t);
    fn inf(a, b: &Point<T, D>) -> Point<T, D> = a.coords.zip_map(&b.coords, Lifted::min);
    fn sup(a, b: &Point<T, D>) -> Point<T, D> = a.coords.zip_map(&b.coords, Lifted::max);
});

formulas!(SpacePoint: [T: Float] Point3<T> {
    fn to_homogeneous(p) -> Vector4<T> = p.to_homogeneous();
});

formulas!(PlanePoint: [T: Float] Point2<T> {
    fn to_homogeneous(p) -> Vector3<T> = p.to_homogeneous();
});

formulas!(Translation: [T: Float, const D: usize] Translation<T, D> {
    fn inverse(t) -> Translation<T, D> = t.inverse();
    fn transform_point(t, p: &Point<T, D>) -> Point<T, D> = t.transform_point(&p);
    fn inverse_transform_point(t, p: &Point<T, D>) -> Point<T, D> = t.inverse_transform_point(&p);
});

formulas!(Quaternion: [T: Float] Quaternion<T> {
    fn scalar(q) -> T = q.scalar();
    fn imag(q) -> Vector3<T> = q.imag();
    fn conjugate(q) -> Quaternion<T> = q.conjugate();
    fn try_inverse(q) -> Option<Quaternion<T>> = Some(q.conjugate() / q.norm_squared());
    fn norm(q) -> T = smooth::length(&q.coords);
    fn magnitude(q) -> T = smooth::length(&q.coords);
    fn norm_squared(q) -> T = q.norm_squared();
    fn magnitude_squared(q) -> T = q.norm_squared();
    fn normalize(q) -> Quaternion<T> = q.normalize();
    fn dot(a, b: &Quaternion<T>) -> T = a.dot(&b);
    fn lerp(a, b: &Quaternion<T>, t: T) -> Quaternion<T> = a.lerp(&b, t);
    fn exp(q) -> Quaternion<T> = smooth::exp(&q.imag()) * q.w.exp();
    fn ln(q) -> Quaternion<T> = Quaternion::from_parts(q.norm().ln(), smooth::angle_along(&q.imag(), q.w));
});

/// Adds what every rotation and isometry has.
macro_rules! motions {
    ($($rules:ident: $generics:tt $type:ty, $dimension:tt { $($more:tt)* })*) => {$(
        formulas!($rules: $generics $type {
            fn inverse(m) -> $type = m.inverse();
            fn transform_point(m, p: &Point<T, $dimension>) -> Point<T, $dimension> = m.transform_point(&p);
            fn transform_vector(m, v: &SVector<T, $dimension>) -> SVector<T, $dimension> = m.transform_vector(&v);
            fn inverse_transform_point(m, p: &Point<T, $dimension>) -> Point<T, $dimension> = m.inverse_transform_point(&p);
            fn inverse_transform_vector(m, v: &SVector<T, $dimension>) -> SVector<T, $dimension> = m.inverse_transform_vector(&v);
            $($more)*
        });
    )*};
}

motions! {
    UnitQuaternion: [T: Float] UnitQuaternion<T>, 3 {
        fn scalar(q) -> T = q.scalar();
        fn imag(q) -> Vector3<T> = q.imag();
        fn dot(a, b: &Quaternion<T>) -> T = a.dot(&b);
        fn conjugate(q) -> UnitQuaternion<T> = q.conjugate();
        fn angle(q) -> T = smooth::angle(&q);
        fn angle_to(a, b: &UnitQuaternion<T>) -> T = smooth::angle(&a.rotation_to(&b));
        fn axis(q) -> Option<UnitVector3<T>> = q.axis();
        fn axis_angle(q) -> Option<(UnitVector3<T>, T)> = q.axis_angle();
        fn scaled_axis(q) -> Vector3<T> = smooth::scaled_axis(&q);
        fn ln(q) -> Quaternion<T> = Quaternion::from_imag(smooth::scaled_axis(&q));
        fn powf(q, exponent: T) -> UnitQuaternion<T> = smooth::power(&q, exponent);
        fn rotation_to(a, b: &UnitQuaternion<T>) -> UnitQuaternion<T> = a.rotation_to(&b);
        fn nlerp(a, b: &UnitQuaternion<T>, t: T) -> UnitQuaternion<T> = a.nlerp(&b, t);
        fn slerp(a, b: &UnitQuaternion<T>, t: T) -> UnitQuaternion<T> = smooth::slerp::<T, _>(&a, &b, t);
        fn try_slerp(a, b: &UnitQuaternion<T>, t: T, _tolerance: T) -> Option<UnitQuaternion<T>> =
            Some(smooth::slerp::<T, _>(&a, &b, t));
        fn euler_angles(q) -> (T, T, T) = q.euler_angles();
        fn to_rotation_matrix(q) -> Rotation3<T> = q.to_rotation_matrix();
        fn to_homogeneous(q) -> Matrix4<T> = q.to_homogeneous();
    }
    UnitComplex: [T: Float] UnitComplex<T>, 2 {
        fn angle(z) -> T = z.angle();
        fn sin_angle(z) -> T = z.sin_angle();
        fn cos_angle(z) -> T = z.cos_angle();
        fn angle_to(a, b: &UnitComplex<T>) -> T = a.angle_to(&b);
        fn conjugate(z) -> UnitComplex<T> = z.conjugate();
        fn powf(z, exponent: T) -> UnitComplex<T> = z.powf(exponent);
        fn rotation_to(a, b: &UnitComplex<T>) -> UnitComplex<T> = a.rotation_to(&b);
        fn slerp(a, b: &UnitComplex<T>, t: T) -> UnitComplex<T> = smooth::plane_slerp::<T, _>(&a, &b, t);
        fn to_rotation_matrix(z) -> Rotation2<T> = z.to_rotation_matrix();
        fn to_homogeneous(z) -> Matrix3<T> = z.to_homogeneous();
    }
    Rotation: [T: Float, const D: usize] Rotation<T, D>, D {
        fn transpose(r) -> Rotation<T, D> = r.transpose();
    }
    SpaceIsometry: [T: Float] Isometry3<T>, 3 {
        fn inv_mul(a, b: &Isometry3<T>) -> Isometry3<T> = a.inv_mul(&b);
        fn lerp_slerp(a, b: &Isometry3<T>, t: T) -> Isometry3<T> = Isometry::from_parts(
            smooth::lerp(&a.translation.vector, &b.translation.vector, t).into(),
            smooth::slerp::<T, _>(&a.rotation, &b.rotation, t),
        );
        fn to_homogeneous(m) -> Matrix4<T> = m.to_homogeneous();
        fn to_matrix(m) -> Matrix4<T> = m.to_matrix();
    }
    PlaneIsometry: [T: Float] Isometry2<T>, 2 {
        fn inv_mul(a, b: &Isometry2<T>) -> Isometry2<T> = a.inv_mul(&b);
        fn lerp_slerp(a, b: &Isometry2<T>, t: T) -> Isometry2<T> = Isometry::from_parts(
            smooth::lerp(&a.translation.vector, &b.translation.vector, t).into(),
            smooth::plane_slerp::<T, _>(&a.rotation, &b.rotation, t),
        );
        fn to_homogeneous(m) -> Matrix3<T> = m.to_homogeneous();
        fn to_matrix(m) -> Matrix3<T> = m.to_matrix();
    }
    MatrixIsometry: [T: Float, const D: usize] Isometry<T, Rotation<T, D>, D>, D {
        fn inv_mul(a, b: &Isometry<T, Rotation<T, D>, D>) -> Isometry<T, Rotation<T, D>, D> = a.inv_mul(&b);
    }
}

formulas!(SpaceRotation: [T: Float] Rotation3<T> {
    fn angle(r) -> T = smooth::matrix_angle::<T, _>(&r);
    fn angle_to(a, b: &Rotation3<T>) -> T = smooth::matrix_angle::<T, _>(&a.rotation_to(&b));
    fn axis(r) -> Option<UnitVector3<T>> = smooth::matrix_axis::<T, _>(&r);
    fn scaled_axis(r) -> Vector3<T> = smooth::matrix_scaled_axis::<T, _>(&r);
    fn slerp(a, b: &Rotation3<T>, t: T) -> Rotation3<T> = {
        let [a, b] = [a, b].map(|matrix| smooth::from_matrix::<T, _>(&matrix));
        smooth::slerp::<T, _>(&a, &b, t).to_rotation_matrix()
    };
    fn powf(r, exponent: T) -> Rotation3<T> =
        smooth::from_scaled_axis(&(smooth::matrix_scaled_axis::<T, _>(&r) * exponent)).to_rotation_matrix();
    fn rotation_to(a, b: &Rotation3<T>) -> Rotation3<T> = a.rotation_to(&b);
    fn euler_angles(r) -> (T, T, T) = r.euler_angles();
    fn to_homogeneous(r) -> Matrix4<T> = r.to_homogeneous();
});

formulas!(PlaneRotation: [T: Float] Rotation2<T> {
    fn angle(r) -> T = r.angle();
    fn angle_to(a, b: &Rotation2<T>) -> T = a.angle_to(&b);
    fn slerp(a, b: &Rotation2<T>, t: T) -> Rotation2<T> =
        smooth::plane_slerp::<T, _>(&a.into(), &b.into(), t).to_rotation_matrix();
    fn powf(r, exponent: T) -> Rotation2<T> = r.powf(exponent);
    fn rotation_to(a, b: &Rotation2<T>) -> Rotation2<T> = a.rotation_to(&b);
    fn to_homogeneous(r) -> Matrix3<T> = r.to_homogeneous();
});
