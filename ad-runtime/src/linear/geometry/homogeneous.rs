//! Matrices and vectors in homogeneous coordinates.

use super::smooth;
use crate::formula::{constructors, formulas};
use crate::linear::Float;
use nalgebra::*;

/// `Rules Matrix dimension: Vector Point Homogeneous;`
macro_rules! transforms {
    ($($rules:ident $vectors:ident $matrix:ident $dimension:ident: $vector:ident $point:ident $longer:ident;)*) => {$(
        formulas!($rules: [T: Float] $matrix<T> {
            fn transform_point(m, p: &$point<T>) -> $point<T> = m.transform_point(&p);
            fn transform_vector(m, v: &$vector<T>) -> $vector<T> = m.transform_vector(&v);
            fn append_scaling(m, factor: T) -> $matrix<T> = m.append_scaling(factor);
            fn prepend_scaling(m, factor: T) -> $matrix<T> = m.prepend_scaling(factor);
            fn append_translation[S: Storage<T, $dimension>](m, v: &Vector<T, $dimension, S>) -> $matrix<T> =
                m.append_translation(&v);
            fn prepend_translation[S: Storage<T, $dimension>](m, v: &Vector<T, $dimension, S>) -> $matrix<T> =
                m.prepend_translation(&v);
            fn append_nonuniform_scaling[S: Storage<T, $dimension>](m, v: &Vector<T, $dimension, S>) -> $matrix<T> =
                m.append_nonuniform_scaling(&v);
            fn prepend_nonuniform_scaling[S: Storage<T, $dimension>](m, v: &Vector<T, $dimension, S>) -> $matrix<T> =
                m.prepend_nonuniform_scaling(&v);
        });

        formulas!($vectors: [T: Float, S: Storage<T, $dimension>] Vector<T, $dimension, S> {
            fn to_homogeneous(v) -> $longer<T> = v.to_homogeneous();
        });

        constructors! {
            [T: Float] $matrix<T> {
                fn new_scaling(factor: T) -> Self = formula { $matrix::new_scaling(factor) };
                fn new_translation[S: Storage<T, $dimension>](v: &'a Vector<T, $dimension, S>) -> Self =
                    formula { $matrix::new_translation(&v) };
                fn new_nonuniform_scaling[S: Storage<T, $dimension>](v: &'a Vector<T, $dimension, S>) -> Self =
                    formula { $matrix::new_nonuniform_scaling(&v) };
            }
            [T: Float] $point<T> {
                fn from_homogeneous(v: $longer<T>) -> Option<Self> = formula { $point::from_homogeneous(v) };
            }
        }
    )*};
}

transforms! {
    PlaneTransform PlaneDirection Matrix3 U2: Vector2 Point2 Vector3;
    SpaceTransform SpaceDirection Matrix4 U3: Vector3 Point3 Vector4;
}

formulas!(PlaneMap: [T: Float] Matrix2<T> {
    fn to_homogeneous(m) -> Matrix3<T> = m.to_homogeneous();
});

formulas!(SpaceMap: [T: Float] Matrix3<T> {
    fn to_homogeneous(m) -> Matrix4<T> = m.to_homogeneous();
});

constructors! {
    [T: Float] Matrix3<T> {
        fn new_rotation(angle: T) -> Self = formula { Rotation2::new(angle).to_homogeneous() };
    }
    [T: Float] Matrix4<T> {
        fn new_rotation(v: Vector3<T>) -> Self = formula { smooth::from_scaled_axis(&v).to_homogeneous() };
        fn from_scaled_axis(v: Vector3<T>) -> Self = formula { smooth::from_scaled_axis(&v).to_homogeneous() };
        fn from_euler_angles(roll: T, pitch: T, yaw: T) -> Self = formula { Matrix4::from_euler_angles(roll, pitch, yaw) };
        fn from_axis_angle(axis: &'a UnitVector3<T>, angle: T) -> Self =
            formula { smooth::matrix_from_axis_angle(&axis, angle).to_homogeneous() };
        fn face_towards(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> Self =
            formula { Matrix4::face_towards(&eye, &target, &up) };
        fn look_at_rh(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> Self =
            formula { Matrix4::look_at_rh(&eye, &target, &up) };
        fn look_at_lh(eye: &'a Point3<T>, target: &'a Point3<T>, up: &'a Vector3<T>) -> Self =
            formula { Matrix4::look_at_lh(&eye, &target, &up) };
        fn new_perspective(aspect: T, angle: T, near: T, far: T) -> Self =
            formula { Matrix4::new_perspective(aspect, angle, near, far) };
    }
}
