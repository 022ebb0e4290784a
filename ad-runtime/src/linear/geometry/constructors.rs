//! The associated functions and the conversions that make them.

use super::smooth;
use crate::formula::{constructors, formula};
use crate::linear::Float;
use crate::linear::constructors::{Entries, Listing};
use crate::mode::Mode;
use crate::rules::conversions::conversions;
use crate::rules::parts::{copy, gather};
use crate::shadow::Source;
use nalgebra::*;

macro_rules! listed {
    ($($owner:ident)*) => {$(
        impl<T: Scalar, const D: usize, A: Entries<T>>
            crate::dispatch::Constructor<{ crate::structure::key("new") }, A> for $owner<T, D>
        {
            type Output = Self;

            #[inline]
            fn construct<'t, M: Mode>(entries: A, cx: crate::shadow::Cx<'t, M>, sources: &[Source<'t, M>]) -> (Self, Source<'t, M>) {
                (entries.with(SVector::<T, D>::from_row_slice).into(), cx.matrix((D, 1), |i, _| sources[i]))
            }
        }
    )*};
}
listed!(Point Translation);

/// The constructors of `Unit` that normalise.
macro_rules! normalising {
    ($([$($generics:tt)*] $inner:ty, |$value:ident| $matrix:expr;)*) => {$(
        constructors! {
            [$($generics)*] Unit<$inner> {
                fn new_normalize($value: $inner) -> Self where [$inner: Normed<Norm = T>] = {
                    |cx, sources| cx.normalised($matrix, sources[0])[0]
                };
                fn new_and_get($value: $inner) -> (Self, T) where [$inner: Normed<Norm = T>] = {
                    |cx, sources| gather(cx, cx.normalised($matrix, sources[0]))
                };
                fn try_new($value: $inner, least: T) -> Option<Self> where [$inner: Normed<Norm = T>] = {
                    |cx, sources| gather(cx, [cx.normalised($matrix, sources[0])[0]])
                };
                fn try_new_and_get($value: $inner, least: T) -> Option<(Self, T)> where [$inner: Normed<Norm = T>] = {
                    |cx, sources| gather(cx, [gather(cx, cx.normalised($matrix, sources[0]))])
                };
            }
        }
    )*};
}

normalising! {
    [T: Float, R: Dim, C: Dim, S: RawStorage<T, R, C>] Matrix<T, R, C, S>, |matrix| &matrix;
    [T: Float] Quaternion<T>, |quaternion| &quaternion.coords;
}

constructors! {
    [V] Unit<V> {
        fn new_unchecked(inner: V) -> Self = { |_, sources| sources[0] };
    }
    [T: Scalar, const D: usize] Point<T, D> {
        fn from_slice[A: ?Sized + Listing<Item = T>](coordinates: &'a A) -> Self = pair {
            |cx, sources| (Point::from_slice(coordinates.items()), copy(cx, sources[0], D))
        };
    }
    [T, const D: usize] Rotation<T, D> {
        fn from_matrix_unchecked(matrix: SMatrix<T, D, D>) -> Self = { |_, sources| sources[0] };
    }
    [T: Scalar, R: AbstractRotation<T, D>, const D: usize] Isometry<T, R, D> {
        fn from_parts(translation: Translation<T, D>, rotation: R) -> Self = {
            |cx, sources| gather(cx, [sources[1], sources[0]])
        };
    }
    [T: Float] Quaternion<T> {
        fn new(w: T, i: T, j: T, k: T) -> Self = { |cx, sources| gather(cx, [1, 2, 3, 0].map(|index| sources[index])) };
        fn from_vector(coordinates: Vector4<T>) -> Self = { |_, sources| sources[0] };
        fn from_real(w: T) -> Self = formula { Quaternion::from_real(w) };
        fn from_imag(v: Vector3<T>) -> Self = formula { Quaternion::from_imag(v) };
        fn from_parts[S: Storage<T, U3>](w: T, v: Vector<T, U3, S>) -> Self = formula { Quaternion::from_parts(w, v) };
    }
    [T: Float] UnitQuaternion<T> {
        fn new[S: Storage<T, U3>](v: Vector<T, U3, S>) -> Self = formula { smooth::from_scaled_axis(&v) };
        fn from_scaled_axis[S: Storage<T, U3>](v: Vector<T, U3, S>) -> Self = formula { smooth::from_scaled_axis(&v) };
        fn from_axis_angle[S: Storage<T, U3>](axis: &'a Unit<Vector<T, U3, S>>, angle: T) -> Self =
            formula { UnitQuaternion::from_axis_angle(&axis, angle) };
        fn from_quaternion(q: Quaternion<T>) -> Self = formula { q.normalize() };
        fn from_euler_angles(roll: T, pitch: T, yaw: T) -> Self = formula { UnitQuaternion::from_euler_angles(roll, pitch, yaw) };
        fn from_rotation_matrix(matrix: &'a Rotation3<T>) -> Self = formula { smooth::from_matrix::<T, _>(&matrix) };
        fn from_matrix(matrix: &'a Matrix3<T>) -> Self =
            formula { smooth::from_matrix::<T, _>(&smooth::nearest_rotation::<T, _>(&matrix)) };
        fn rotation_between(a: &'a Vector3<T>, b: &'a Vector3<T>) -> Option<Self> = formula { Some(smooth::rotation_between(&a, &b)) };
        fn face_towards(direction: &'a Vector3<T>, up: &'a Vector3<T>) -> Self = formula { smooth::face_towards::<T, _>(&direction, &up) };
    }
    [T: Float] Rotation3<T> {
        fn new[S: Storage<T, U3>](v: Vector<T, U3, S>) -> Self = formula { smooth::from_scaled_axis(&v).to_rotation_matrix() };
        fn from_scaled_axis[S: Storage<T, U3>](v: Vector<T, U3, S>) -> Self = formula { smooth::from_scaled_axis(&v).to_rotation_matrix() };
        fn from_axis_angle[S: Storage<T, U3>](axis: &'a Unit<Vector<T, U3, S>>, angle: T) -> Self =
            formula { smooth::matrix_from_axis_angle(&axis, angle) };
        fn from_matrix(matrix: &'a Matrix3<T>) -> Self = formula { smooth::nearest_rotation::<T, _>(&matrix) };
        fn from_euler_angles(roll: T, pitch: T, yaw: T) -> Self = formula { Rotation3::from_euler_angles(roll, pitch, yaw) };
        fn rotation_between(a: &'a Vector3<T>, b: &'a Vector3<T>) -> Option<Self> =
            formula { Some(smooth::rotation_between(&a, &b).to_rotation_matrix()) };
        fn face_towards(direction: &'a Vector3<T>, up: &'a Vector3<T>) -> Self = formula { Rotation3::face_towards(&direction, &up) };
    }
    [T: Float] UnitComplex<T> {
        fn new(angle: T) -> Self = formula { UnitComplex::new(angle) };
        fn from_angle(angle: T) -> Self = formula { UnitComplex::new(angle) };
    }
    [T: Float] Rotation2<T> {
        fn new(angle: T) -> Self = formula { Rotation2::new(angle) };
    }
}

macro_rules! isometries {
    ($($plane:ident, $space:ident;)*) => {$(
        constructors! {
            [T: Float] $plane<T> {
                fn new(shift: Vector2<T>, angle: T) -> Self = formula { $plane::new(shift, angle) };
                fn translation(x: T, y: T) -> Self = formula { $plane::translation(x, y) };
                fn rotation(angle: T) -> Self = formula { $plane::rotation(angle) };
            }
            [T: Float] $space<T> {
                fn new(shift: Vector3<T>, turn: Vector3<T>) -> Self =
                    formula { $space::from_parts(shift.into(), smooth::from_scaled_axis(&turn).into()) };
                fn translation(x: T, y: T, z: T) -> Self = formula { $space::translation(x, y, z) };
                fn rotation(turn: Vector3<T>) -> Self =
                    formula { $space::from_parts(Translation::identity(), smooth::from_scaled_axis(&turn).into()) };
                fn face_towards(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> Self =
                    formula { $space::from_parts(eye.into(), smooth::face_towards::<T, _>(&(target - eye), &up).into()) };
                fn look_at_rh(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> Self =
                    formula { $space::from_parts(eye.into(), smooth::face_towards::<T, _>(&(eye - target), &up).into()).inverse() };
            }
        }
    )*};
}

isometries! {
    Isometry2, Isometry3;
    IsometryMatrix2, IsometryMatrix3;
}

/// Conversions that keep the coordinates.
macro_rules! same {
    ($($generics:tt $from:ty => $to:ty;)*) => { conversions! { $($generics $from => $to, |_, _, source| source;)* } };
}

same! {
    [T: Scalar, const D: usize] SVector<T, D> => Point<T, D>;
    [T: Scalar, const D: usize] [T; D] => Point<T, D>;
    [T: Scalar, const D: usize] Point<T, D> => [T; D];
    [T, const D: usize] SVector<T, D> => Translation<T, D>;
    [T, const D: usize] [T; D] => Translation<T, D>;
    [T: Scalar, const D: usize] Point<T, D> => Translation<T, D>;
    [T] Vector4<T> => Quaternion<T>;
    [T] [T; 4] => Quaternion<T>;
    [T] Rotation2<T> => Matrix2<T>;
    [T] Rotation3<T> => Matrix3<T>;
}

conversions! {
    [T: Float] UnitQuaternion<T> => Rotation3<T>, |cx, q, source| formula!(cx, |at| at.lift(q, source).to_rotation_matrix());
    [T: Float] UnitQuaternion<T> => Matrix3<T>, |cx, q, source| formula!(cx, |at| at.lift(q, source).to_rotation_matrix());
    [T: Float] Rotation3<T> => UnitQuaternion<T>,
        |cx, matrix, source| formula!(cx, |at| smooth::from_matrix::<T, _>(&at.lift(matrix, source)));
    [T: Float] UnitComplex<T> => Rotation2<T>, |cx, z, source| formula!(cx, |at| at.lift(z, source).to_rotation_matrix());
    [T: Float] Isometry3<T> => Matrix4<T>, |cx, pose, source| formula!(cx, |at| at.lift(pose, source).to_homogeneous());
    [T, R, const D: usize] Translation<T, D> => Isometry<T, R, D>, |cx, _, source| gather(cx, [Source::CONSTANT, source]);
    [T, R, const D: usize] SVector<T, D> => Isometry<T, R, D>, |cx, _, source| gather(cx, [Source::CONSTANT, source]);
}
