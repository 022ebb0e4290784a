//! Their tangents, fields and indices, and how formulas take and give them.

use super::lifted::{Affine, Matrix, Quaternion, Vector};
use crate::dispatch::{HarmlessDeref, Indexed, IndexedMut};
use crate::flag::{No, Yes};
use crate::formula::{Holds, Lift, Lifted, Output, Pass, block_of};
use crate::mode::Mode;
use crate::number::Number;
use crate::rules::parts::gather;
use crate::shadow::{Cx, Link, Scalar, Source};
use crate::structure::{Class, carriers, fields};
use crate::tangent::private::{Walker, WalkerMut, is_float};
use crate::tangent::{Tangent, inactive};
use glam::*;

/// `Types.. => Lifted, zero, |lifted fields| wrap { field index, .. }`. A quaternion is not kept at
/// unit length, since it is its own tangent too.
macro_rules! structures {
    ($($($type:ident)+ => $rest:tt;)*) => { $($(structures!(@one $type $rest);)+)* };
    (@one $type:ident ($lifted:ty, $zero:ident, $wrap:expr, $count:literal: $($field:ident $index:literal),*)) => {
        carriers!([] $type);
        fields!(['a] $type: $($field $index),*);
        // One that is stored in SIMD registers derefs to a struct of its fields.
        impl HarmlessDeref for $type {}

        impl Tangent for $type {
            type Tangent = Self;
            type Active = Yes;
            const IS_FIXED: bool = true;

            #[inline]
            fn zero_tangent(&self) -> Self {
                let mut zero = Self::$zero;
                $(zero.$field = zero.$field.zero_tangent();)*
                zero
            }

            #[inline]
            fn walk(&self, walker: &mut impl Walker) {
                walker.fields($count, $(is_float(&self.$field))&&*);
                $(walker.field($index, stringify!($field), &self.$field);)*
            }

            #[inline]
            fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
                $(self.$field.walk_mut(walker);)*
            }
        }

        impl<M: Mode, N: Holds<M::Sloped>> Lift<M, N> for $type {
            type Lifted = $lifted;

            #[inline]
            fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M, N>) -> $lifted {
                $wrap(($(at.lift(&self.$field, source.part($index)),)*).into())
            }
        }
    };
}

structures! {
    Vec2 DVec2 => (Vector<N, 2>, ZERO, Vector, 2: x 0, y 1);
    Vec3 Vec3A DVec3 => (Vector<N, 3>, ZERO, Vector, 3: x 0, y 1, z 2);
    Vec4 DVec4 => (Vector<N, 4>, ZERO, Vector, 4: x 0, y 1, z 2, w 3);
    Quat DQuat => (Quaternion<N>, IDENTITY, (|parts| Quaternion(Vector(parts))), 4: x 0, y 1, z 2, w 3);
    Mat2 DMat2 => (Matrix<N, 2>, ZERO, Matrix, 2: x_axis 0, y_axis 1);
    Mat3 Mat3A DMat3 => (Matrix<N, 3>, ZERO, Matrix, 3: x_axis 0, y_axis 1, z_axis 2);
    Mat4 DMat4 => (Matrix<N, 4>, ZERO, Matrix, 4: x_axis 0, y_axis 1, z_axis 2, w_axis 3);
    Affine2 DAffine2 => (Affine<N, 2>, ZERO, (|(a, b)| Affine(a, b)), 2: matrix2 0, translation 1);
    Affine3 Affine3A DAffine3 => (Affine<N, 3>, ZERO, (|(a, b)| Affine(a, b)), 2: matrix3 0, translation 1);
}

macro_rules! constants {
    ($($type:ident)*) => { inactive!($([] $type),*); };
}
constants!(EulerRot BVec2 BVec3 BVec3A BVec4 BVec4A IVec2 IVec3 IVec4 UVec2 UVec3 UVec4);

impl<M: Mode, N: Holds<M::Sloped>> Lift<M, N> for EulerRot {
    type Lifted = Self;

    fn lift<'t>(&self, _: Source<'t, M>, _: &Pass<'t, M, N>) -> Self {
        *self
    }
}

macro_rules! indexed {
    ($($type:ident)*) => {$(
        impl Indexed<usize> for $type {
            type Eventful = No;

            #[inline]
            fn element<'t, M: Mode>(&self, index: usize, _: Cx<'t, M>, whole: Source<'t, M>, _: Class) -> Source<'t, M> {
                whole.part_of(index, Class::Float)
            }
        }

        impl IndexedMut<usize> for $type {
            #[inline]
            fn element_mut<'t, M: Mode>(&mut self, index: usize, cx: Cx<'t, M>, whole: Link<'t, M>) -> Link<'t, M> {
                cx.part_mut(whole, index, Self::AXES.len())
            }
        }
    )*};
}
indexed!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4);

/// `[generics] Type, |this, visit| each, |cx, scalars| arrange;`
macro_rules! outputs {
    ($([$($generics:tt)*] $type:ty, |$this:ident, $visit:ident| $each:expr, |$cx:ident, $scalars:ident| $arrange:expr;)*) => {$(
        impl<M: Mode, N: Number, $($generics)*> Output<M, N> for $type {
            #[inline]
            fn each(&self, $visit: &mut impl FnMut(Lifted<N>)) {
                let $this = self;
                $each
            }

            #[inline]
            #[allow(unused_variables)]
            fn arrange<'t>(&self, $cx: Cx<'t, M>, $scalars: &mut &'t [Scalar<M>]) -> Source<'t, M> {
                let $this = self;
                $arrange
            }
        }
    )*};
}

outputs! {
    [const D: usize] Vector<N, D>, |v, visit| v.0.into_iter().for_each(visit), |cx, scalars| block_of(cx, scalars, D);
    [] Quaternion<N>, |q, visit| Output::<M, N>::each(&q.0, visit), |cx, scalars| q.0.arrange(cx, scalars);
    [const D: usize] Matrix<N, D>, |m, visit| m.0.iter().for_each(|column| Output::<M, N>::each(column, visit)),
        |cx, scalars| gather(cx, [(); D].map(|()| block_of(cx, scalars, D)));
    [const D: usize] Affine<N, D>, |a, visit| Output::<M, N>::each(&(a.0, a.1), visit),
        |cx, scalars| (a.0, a.1).arrange(cx, scalars);
}
