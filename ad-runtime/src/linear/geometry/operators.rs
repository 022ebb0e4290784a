//! Their operators, and the functions of points.

use super::smooth::from_matrix;
use crate::formula::{Combine, combine, formula, terms};
use crate::library::Rules;
use crate::linear::Float;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Div, Mul, Neg, Sub};
use crate::shadow::{Cx, Source};
use nalgebra::*;

terms! {
    [T: Scalar, const D: usize] Point<T, D>;
    [T, const D: usize] Translation<T, D>;
    [T, const D: usize] Rotation<T, D>;
    [T] Quaternion<T>;
    [V] Unit<V>;
    [T, R, const D: usize] Isometry<T, R, D>;
}
terms!(@scaled [T: Scalar, const D: usize] Point<T, D>);
terms!(@scaled [T] Quaternion<T>);

/// Operators that are those of the matrices inside.
macro_rules! linear {
    ($($generics:tt $left:ty, $right:ty: $($operator:ident)+, $operands:tt;)*) => {$($(
        linear!(@one $generics $left, $right, $operator, $operands);
    )+)*};
    (@one [$($generics:tt)*] $left:ty, $right:ty, $operator:ident, (|$a:ident, $b:ident| $first:expr, $second:expr)) => {
        impl<T: Primitive, $($generics)*> Combine<$operator, $right> for $left {
            #[inline]
            fn combine<'t, M: Mode>(&self, $b: &$right, cx: Cx<'t, M>, sources: [Source<'t, M>; 2]) -> Source<'t, M> {
                let $a = self;
                Combine::<$operator, _>::combine($first, $second, cx, sources)
            }
        }
    };
}

linear! {
    [const D: usize] Point<T, D>, Point<T, D>: Sub, (|a, b| &a.coords, &b.coords);
    [const D: usize] Point<T, D>, f64: Mul Div Neg, (|a, b| &a.coords, b);
    [const D: usize] f64, Point<T, D>: Mul, (|a, b| a, &b.coords);
    [const D: usize, R: Dim, C: Dim, S: RawStorage<T, R, C>] Point<T, D>, Matrix<T, R, C, S>: Add Sub, (|a, b| &a.coords, b);
    [const D: usize, R: Dim, C: Dim, S: RawStorage<T, R, C>] Matrix<T, R, C, S>, Point<T, D>: Mul, (|a, b| a, &b.coords);
    [const D: usize, R: Dim, C: Dim, S: RawStorage<T, R, C>] Matrix<T, R, C, S>, Rotation<T, D>: Mul, (|a, b| a, b.matrix());
    [const D: usize, R: Dim, C: Dim, S: RawStorage<T, R, C>] Rotation<T, D>, Matrix<T, R, C, S>: Mul, (|a, b| a.matrix(), b);
    [const D: usize, R: Dim, C: Dim, S: RawStorage<T, R, C>] Rotation<T, D>, Unit<Matrix<T, R, C, S>>: Mul, (|a, b| a.matrix(), b.as_ref());
    [const D: usize] Rotation<T, D>, Rotation<T, D>: Mul, (|a, b| a.matrix(), b.matrix());
    [const D: usize] Rotation<T, D>, Point<T, D>: Mul, (|a, b| a.matrix(), &b.coords);
    [R: Dim, C: Dim, S: RawStorage<T, R, C>] Unit<Matrix<T, R, C, S>>, f64: Neg, (|a, b| a.as_ref(), b);
    [] Quaternion<T>, Quaternion<T>: Add Sub, (|a, b| &a.coords, &b.coords);
    [] Quaternion<T>, f64: Mul Div Neg, (|a, b| &a.coords, b);
    [] f64, Quaternion<T>: Mul, (|a, b| a, &b.coords);
}

combine! {
    [T: Float] Quaternion<T>, Quaternion<T>: Mul;
    [T: Float, const D: usize] Translation<T, D>, Translation<T, D>: Mul Div;
    [T: Float, const D: usize] Translation<T, D>, Point<T, D>: Mul;
    [T: Float, const D: usize] Rotation<T, D>, Rotation<T, D>: Div;
    [T: Float] UnitComplex<T>, Rotation2<T>: Mul Div;
    [T: Float] Rotation2<T>, UnitComplex<T>: Mul Div;
}

combine!(@formula [T: Float] UnitQuaternion<T>, Rotation3<T>, Mul, |q, r| q * from_matrix::<T, _>(&r));
combine!(@formula [T: Float] UnitQuaternion<T>, Rotation3<T>, Div, |q, r| q / from_matrix::<T, _>(&r));
combine!(@formula [T: Float] Rotation3<T>, UnitQuaternion<T>, Mul, |r, q| from_matrix::<T, _>(&r) * q);
combine!(@formula [T: Float] Rotation3<T>, UnitQuaternion<T>, Div, |r, q| from_matrix::<T, _>(&r) / q);

/// A rotation that is a unit number, in its dimension.
macro_rules! unit_rotations {
    ($($rotation:ident $dimension:literal)*) => {$(
        combine! {
            [T: Float] $rotation<T>, $rotation<T>: Mul Div;
            [T: Float] $rotation<T>, Point<T, $dimension>: Mul;
            [T: Float, S: RawStorage<T, Const<$dimension>>] $rotation<T>, Vector<T, Const<$dimension>, S>: Mul;
            [T: Float, S: RawStorage<T, Const<$dimension>>] $rotation<T>, Unit<Vector<T, Const<$dimension>, S>>: Mul;
        }
    )*};
}
unit_rotations!(UnitQuaternion 3 UnitComplex 2);

macro_rules! isometries {
    ($([$($generics:tt)*] $rotation:ty, $dimension:tt;)*) => {$(
        combine! {
            [T: Float, $($generics)*] Isometry<T, $rotation, $dimension>, Isometry<T, $rotation, $dimension>: Mul Div;
            [T: Float, $($generics)*] Isometry<T, $rotation, $dimension>, $rotation: Mul Div;
            [T: Float, $($generics)*] Isometry<T, $rotation, $dimension>, Translation<T, $dimension>: Mul;
            [T: Float, $($generics)*] Isometry<T, $rotation, $dimension>, Point<T, $dimension>: Mul;
            [T: Float, $($generics)*] Isometry<T, $rotation, $dimension>, SVector<T, $dimension>: Mul;
            [T: Float, $($generics)*] Isometry<T, $rotation, $dimension>, Unit<SVector<T, $dimension>>: Mul;
            [T: Float, $($generics)*] Translation<T, $dimension>, Isometry<T, $rotation, $dimension>: Mul;
            [T: Float, $($generics)*] Translation<T, $dimension>, $rotation: Mul;
            [T: Float, $($generics)*] $rotation, Translation<T, $dimension>: Mul;
            [T: Float, $($generics)*] $rotation, Isometry<T, $rotation, $dimension>: Mul;
        }
    )*};
}

isometries! {
    [] UnitQuaternion<T>, 3;
    [] UnitComplex<T>, 2;
    [const D: usize] Rotation<T, D>, D;
}

macro_rules! functions {
    ($($name:ident -> $output:ty = |$cx:ident, $a:ident, $b:ident, $sources:ident| $source:expr;)*) => {
        impl Rules {$(
            #[inline]
            pub fn $name<'t, M: Mode, T: Float, const D: usize>(
                self,
                $a: &Point<T, D>,
                $b: &Point<T, D>,
                call: Call<'t, M, 2>,
            ) -> Ruled<'t, M, $output, 2> {
                call.defer(|$cx, $sources| ($name($a, $b), $source))
            }
        )*}
    };
}

functions! {
    distance -> T = |cx, a, b, sources| cx.norm(&(a - b), Combine::<Sub, _>::combine(a, b, cx, sources)).1;
    distance_squared -> T = |cx, a, b, sources| {
        formula!(cx, |at| (at.lift(a, sources[0]) - at.lift(b, sources[1])).norm_squared())
    };
    center -> Point<T, D> = |cx, a, b, sources| {
        formula!(cx, |at| center(&at.lift(a, sources[0]), &at.lift(b, sources[1])))
    };
}
