//! Points, quaternions and isometries, which have flat shapes.

use crate::formula::Lifted;
use crate::linear::Float;
use crate::number::Number;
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
fn product<T: Bilinear, N: Number, const Y: usize>(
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

flat_constructors! {
    ['a, T: Float + Small] UnitQuaternion<T> {
        fn from_axis_angle(axis: &'a Unit<Vector3<T>>, angle: T) = Smooth<AxisAngle, 3, 1, 4>;
    }
}
