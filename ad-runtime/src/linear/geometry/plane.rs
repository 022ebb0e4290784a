//! The rotations and isometries of the plane, on flat shadows.

use super::small::{Motion, product};
use crate::linear::Float;
use crate::number::Number;
use crate::real::Primitive;
use crate::real::arithmetic::Mul;
use crate::shape::{End, Fields, Record, Shaped, shaped};
use crate::small::*;
use nalgebra::*;

type Pose<T> =
    Record<Fields<<Complex<T> as Shaped>::Shape, Fields<<Vector2<T> as Shaped>::Shape, End>>>;

shaped!([T: Primitive] Isometry2<T> => Pose<T>);

impl<T: Primitive> Small for Isometry2<T> {
    type Core = Self;
    type Shape = Pose<T>;

    #[inline(always)]
    fn spell(&self, floats: &mut [f64]) {
        self.rotation.spell(floats);
        self.translation.spell(&mut floats[2..]);
    }
}

overloads!([T] Isometry2<T>);

laws! {
    [T] UnitComplex<T>, Mul, Vector2<T> => Products<ComplexProduct>;
    [T: Scalar] UnitComplex<T>, Mul, Point2<T> => Products<ComplexProduct>;
    [T] UnitComplex<T>, Mul, Self => Products<ComplexProduct>;
    [T: Scalar] Isometry2<T>, Mul, Point2<T> => Smooth<Motion, 4, 2, 2>;
    [T] Isometry2<T>, Mul, Self => Smooth<Motion, 4, 4, 4>;
}

impl Formula<4, 2, 2> for Motion {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(pose: Numbers<N, 4>, point: Numbers<N, 2>) -> Numbers<N, 2> {
        let [x, y] = product::<ComplexProduct, N, 2>(&pose, &point);
        [x + pose[2], y + pose[3]]
    }
}

impl Formula<4, 4, 4> for Motion {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(pose: Numbers<N, 4>, other: Numbers<N, 4>) -> Numbers<N, 4> {
        let [re, im] = product::<ComplexProduct, N, 2>(&pose, &other);
        let [x, y] = <Motion as Formula<4, 2, 2>>::run(pose, [other[2], other[3]]);
        [re, im, x, y]
    }
}

impl Formula<4, 0, 4> for Motion {
    /// The inverse.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>([re, im, x, y]: Numbers<N, 4>, []: Numbers<N, 0>) -> Numbers<N, 4> {
        let [x, y] = product::<ComplexProduct, N, 2>(&[re, -im], &[-x, -y]);
        [re, -im, x, y]
    }
}

/// From an angle to its rotation, and back.
#[derive(Clone, Copy)]
pub struct Angle;

impl Formula<1, 0, 2> for Angle {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>([angle]: Numbers<N, 1>, []: Numbers<N, 0>) -> Numbers<N, 2> {
        [angle.cos(), angle.sin()]
    }
}

impl Formula<1, 0, 4> for Angle {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>([angle]: Numbers<N, 1>, []: Numbers<N, 0>) -> Numbers<N, 4> {
        let (sin, cos) = (angle.sin(), angle.cos());
        [cos, sin, -sin, cos]
    }
}

impl Formula<2, 1, 4> for Angle {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>([x, y]: Numbers<N, 2>, [angle]: Numbers<N, 1>) -> Numbers<N, 4> {
        [angle.cos(), angle.sin(), x, y]
    }
}

impl Formula<2, 0, 1> for Angle {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>([re, im]: Numbers<N, 2>, []: Numbers<N, 0>) -> Numbers<N, 1> {
        [im.atan2(re)]
    }
}

method_laws! {
    [T: Float] UnitComplex<T> {
        fn conjugate() -> UnitComplex<T> = Sums<Conjugate<2, 0>>;
        fn inverse() -> UnitComplex<T> = Sums<Conjugate<2, 0>>;
        fn angle() -> T = Smooth<Angle, 2, 0, 1>;
        fn transform_point(&Point2<T>) -> Point2<T> = Products<ComplexProduct>;
        fn transform_vector(&Vector2<T>) -> Vector2<T> = Products<ComplexProduct>;
    }
    [T: Float] Isometry2<T> {
        fn inverse() -> Isometry2<T> = Smooth<Motion, 4, 0, 4>;
        fn transform_point(&Point2<T>) -> Point2<T> = Smooth<Motion, 4, 2, 2>;
    }
}

flat_constructors! {
    [T: Float + Small] UnitComplex<T> {
        fn new(angle: T) = Smooth<Angle, 1, 0, 2>;
    }
    [T: Float + Small] Rotation2<T> {
        fn new(angle: T) = Smooth<Angle, 1, 0, 4>;
    }
    [T: Float + Small] Isometry2<T> {
        fn new(shift: Vector2<T>, angle: T) = Smooth<Angle, 2, 1, 4>;
    }
}
