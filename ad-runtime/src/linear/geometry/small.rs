//! Points, quaternions and isometries, which have flat shapes.

use super::smooth;
use crate::formula::{Lifted, cos_and_sinc};
use crate::linear::Float;
use crate::number::{Dual, Number};
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Mul, Sub};
use crate::shape::{End, Fields, Record, Shaped, shaped};
use crate::small::*;
use crate::typed::positioned;
use nalgebra::*;

/// `[generics] Wrapper => Inner, |this| &inner;`
macro_rules! wrappers {
    ($([$($generics:tt)*] $type:ty => $inner:ty, |$this:ident| $get:expr;)*) => {$(
        impl<$($generics)*> Shaped for $type where $inner: Shaped {
            type Shape = <$inner as Shaped>::Shape;
        }

        impl<$($generics)*> Small for $type where $inner: Small {
            type Core = Self;
            type Shape = <$inner as Small>::Shape;

            #[inline(always)]
            fn spell(&self, floats: &mut [f64]) {
                let $this = self;
                <$inner>::spell($get, floats);
            }
        }

        overloads!([$($generics)*] $type);
    )*};
}

wrappers! {
    [T: Scalar, const D: usize] Point<T, D> => SVector<T, D>, |point| &point.coords;
    [T, const D: usize] Translation<T, D> => SVector<T, D>, |shift| &shift.vector;
    [T: Scalar, const D: usize] Rotation<T, D> => SMatrix<T, D, D>, |rotation| rotation.matrix();
    [T] Quaternion<T> => Vector4<T>, |quaternion| &quaternion.coords;
    [V] Unit<V> => V, |unit| unit.as_ref();
}

positioned!([T: Scalar, const D: usize] Point<T, D>);

type Pose<T> =
    Record<Fields<<Vector4<T> as Shaped>::Shape, Fields<<Vector3<T> as Shaped>::Shape, End>>>;

shaped!([T: Primitive] Isometry3<T> => Pose<T>);

impl<T: Primitive> Small for Isometry3<T> {
    type Core = Self;
    type Shape = Pose<T>;

    #[inline(always)]
    fn spell(&self, floats: &mut [f64]) {
        self.rotation.spell(floats);
        self.translation.spell(&mut floats[4..]);
    }
}

overloads!([T] Isometry3<T>);

listing! {
    [T: Float] Point2<T>: new(T: x 0 y 1) 2;
    [T: Float] Point3<T>: new(T: x 0 y 1 z 2) 3;
    [T: Float] Quaternion<T>: new(T: w 3 i 0 j 1 k 2) 4;
}

laws! {
    [T: Scalar, const D: usize] Point<T, D>, Sub, Self => Sums<Minus<D, 1>>;
    [T: Scalar, const D: usize] Point<T, D>, Add, SVector<T, D> => Sums<Plus<D, 1>>;
    [T: Scalar, const D: usize] Point<T, D>, Sub, SVector<T, D> => Sums<Minus<D, 1>>;
    [T: Scalar, const D: usize] Point<T, D>, Mul, f64 => Products<Scaled<D, 1>>;
    [T: Scalar, const D: usize] SMatrix<T, D, D>, Mul, Point<T, D> => Products<Product<D, D, 1>>;
    [T: Scalar, const D: usize] Rotation<T, D>, Mul, Self => Products<Product<D, D, D>>;
    [T: Scalar, const D: usize] Rotation<T, D>, Mul, Point<T, D> => Products<Product<D, D, 1>>;
    [T: Scalar, const D: usize, const C: usize] Rotation<T, D>, Mul, SMatrix<T, D, C> => Products<Product<D, D, C>>;
    [T] Quaternion<T>, Mul, Self => Products<QuaternionProduct>;
    [T] UnitQuaternion<T>, Mul, Self => Products<QuaternionProduct>;
    [T] UnitQuaternion<T>, Mul, Vector3<T> => Smooth<Motion, 4, 3, 3>;
    [T: Scalar] UnitQuaternion<T>, Mul, Point3<T> => Smooth<Motion, 4, 3, 3>;
    [T: Scalar] Isometry3<T>, Mul, Point3<T> => Smooth<Motion, 7, 3, 3>;
    [T] Isometry3<T>, Mul, UnitQuaternion<T> => Smooth<Motion, 7, 4, 7>;
    [T] Isometry3<T>, Mul, Self => Smooth<Motion, 7, 7, 7>;
}

/// The products of rotations and isometries, which their sizes tell apart.
#[derive(Clone, Copy)]
pub struct Motion;

#[inline(always)]
pub(super) fn product<T: Bilinear, N: Number, const Y: usize>(
    a: &[Lifted<N>],
    b: &[Lifted<N>],
) -> [Lifted<N>; Y] {
    let mut sums = [Lifted(N::ZERO); Y];
    T::terms(
        #[inline(always)]
        |output, is_added, [i, j]| {
            sums[output] =
                if is_added { sums[output] + a[i] * b[j] } else { sums[output] - a[i] * b[j] };
        },
    );
    sums
}

/// Off the unit sphere, formulas for a rotation differ. This is the one that nalgebra evaluates.
#[inline(always)]
fn rotated<N: Number>(rotation: &[Lifted<N>], vector: &[Lifted<N>]) -> [Lifted<N>; 3] {
    let [x, y, z] = product::<Cross, N, 3>(rotation, vector);
    let turned = [x + x, y + y, z + z];
    let again = product::<Cross, N, 3>(rotation, &turned);
    crate::array::tabulated(
        #[inline(always)]
        |at| turned[at] * rotation[3] + again[at] + vector[at],
    )
}

impl Formula<4, 3, 3> for Motion {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(rotation: [Lifted<N>; 4], vector: [Lifted<N>; 3]) -> [Lifted<N>; 3] {
        rotated(&rotation, &vector)
    }
}

impl Formula<7, 3, 3> for Motion {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(pose: [Lifted<N>; 7], point: [Lifted<N>; 3]) -> [Lifted<N>; 3] {
        let [x, y, z] = rotated(&pose, &point);
        [x + pose[4], y + pose[5], z + pose[6]]
    }
}

impl Formula<7, 4, 7> for Motion {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(pose: [Lifted<N>; 7], rotation: [Lifted<N>; 4]) -> [Lifted<N>; 7] {
        let [i, j, k, w] = product::<QuaternionProduct, N, 4>(&pose, &rotation);
        [i, j, k, w, pose[4], pose[5], pose[6]]
    }
}

impl Formula<7, 7, 7> for Motion {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>(pose: [Lifted<N>; 7], other: [Lifted<N>; 7]) -> [Lifted<N>; 7] {
        let [i, j, k, w] = product::<QuaternionProduct, N, 4>(&pose, &other);
        let [x, y, z] = <Motion as Formula<7, 3, 3>>::run(pose, [other[4], other[5], other[6]]);
        [i, j, k, w, x, y, z]
    }
}

impl Formula<7, 0, 7> for Motion {
    /// The inverse.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>([i, j, k, w, x, y, z]: [Lifted<N>; 7], []: [Lifted<N>; 0]) -> [Lifted<N>; 7] {
        let [x, y, z] = rotated(&[-i, -j, -k, w], &[-x, -y, -z]);
        [-i, -j, -k, w, x, y, z]
    }
}

/// From a rotation vector to its quaternion or its matrix, and back from the quaternion.
#[derive(Clone, Copy)]
pub struct ScaledAxis;

impl Formula<3, 0, 4> for ScaledAxis {
    #[inline]
    fn run<N: Number>(vector: [Lifted<N>; 3], []: [Lifted<N>; 0]) -> [Lifted<N>; 4] {
        smooth::from_scaled_axis(&vector.into()).coords.into()
    }

    /// The quaternion is a function of the squared length times the vector, and then another.
    #[inline]
    fn pull<N: Number>(
        (v, []): ([Lifted<N>; 3], [Lifted<N>; 0]),
        _: [bool; 2],
        bars: [Lifted<N>; 4],
    ) -> ([Lifted<N>; 3], [Lifted<N>; 0]) {
        let (half, [square]) = (Lifted::of(0.5), product::<Dot<3, 1>, N, 1>(&v, &v));
        let (cos, sinc) = cos_and_sinc(varying(square * half * half));
        let [along] = product::<Dot<3, 1>, N, 1>(&v, &bars);
        let by_square = (along * half * slope(sinc) + bars[3] * slope(cos)) * half;
        ([0, 1, 2].map(|at| bars[at] * half * Lifted(sinc.0.0) + v[at] * by_square), [])
    }
}

fn varying<N: Number>(number: Lifted<N>) -> Lifted<Dual<N, 1>> {
    Lifted(Dual(number.0, [N::constant(1.0)]))
}

fn slope<N: Number>(number: Lifted<Dual<N, 1>>) -> Lifted<N> {
    Lifted(number.0.1[0])
}

impl Formula<4, 0, 3> for ScaledAxis {
    #[inline]
    fn run<N: Number>(coords: [Lifted<N>; 4], []: [Lifted<N>; 0]) -> [Lifted<N>; 3] {
        smooth::scaled_axis(&Unit::new_unchecked(Vector4::from(coords).into())).into()
    }
}

method_laws! {
    [T: Float] Quaternion<T> {
        fn conjugate() -> Quaternion<T> = Sums<Conjugate<4, 3>>;
    }
    [T: Float] UnitQuaternion<T> {
        fn conjugate() -> UnitQuaternion<T> = Sums<Conjugate<4, 3>>;
        fn inverse() -> UnitQuaternion<T> = Sums<Conjugate<4, 3>>;
        fn scaled_axis() -> Vector3<T> = Smooth<ScaledAxis, 4, 0, 3>;
        fn transform_point(&Point3<T>) -> Point3<T> = Smooth<Motion, 4, 3, 3>;
        fn transform_vector(&Vector3<T>) -> Vector3<T> = Smooth<Motion, 4, 3, 3>;
    }
    [T: Float, const D: usize] Rotation<T, D> {
        fn inverse() -> Rotation<T, D> = Sums<Transposed<D, D>>;
        fn transpose() -> Rotation<T, D> = Sums<Transposed<D, D>>;
        fn transform_point(&Point<T, D>) -> Point<T, D> = Products<Product<D, D, 1>>;
        fn transform_vector(&SVector<T, D>) -> SVector<T, D> = Products<Product<D, D, 1>>;
    }
    [T: Float] Isometry3<T> {
        fn inverse() -> Isometry3<T> = Smooth<Motion, 7, 0, 7>;
        fn transform_point(&Point3<T>) -> Point3<T> = Smooth<Motion, 7, 3, 3>;
    }
}

impl Formula<3, 0, 9> for ScaledAxis {
    #[inline]
    fn run<N: Number>(vector: [Lifted<N>; 3], []: [Lifted<N>; 0]) -> [Lifted<N>; 9] {
        let rotation = smooth::from_scaled_axis(&vector.into()).to_rotation_matrix();
        crate::array::tabulated(|at| rotation.matrix()[at])
    }
}

flat_constructors! {
    [T: Float] Rotation3<T> {
        fn from_scaled_axis(vector: Vector3<T>) = Smooth<ScaledAxis, 3, 0, 9>;
        fn new(vector: Vector3<T>) = Smooth<ScaledAxis, 3, 0, 9>;
    }
    [T: Float] UnitQuaternion<T> {
        fn from_scaled_axis(vector: Vector3<T>) = Smooth<ScaledAxis, 3, 0, 4>;
        fn new(vector: Vector3<T>) = Smooth<ScaledAxis, 3, 0, 4>;
    }
    ['a, T: Float + Small] UnitQuaternion<T> {
        fn from_axis_angle(axis: &'a Unit<Vector3<T>>, angle: T) = Smooth<AxisAngle, 3, 1, 4>;
    }
}
