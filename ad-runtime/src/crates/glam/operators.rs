//! Their operators, sums and products.

use crate::formula::{Combine, combine, terms};
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::real::arithmetic::{Add, Mul};
use crate::rules::Accumulate;
use crate::rules::parts::constant;
use crate::shadow::Cx;
use glam::*;
use std::borrow::Borrow;
use std::iter::{Product, Sum, empty};

macro_rules! accumulate {
    ($type:ident: $($operator:ident $trait:ident $method:ident $token:tt),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Borrow<Self>> Accumulate<$operator, A> for $type
        where
            Self: $trait<A>,
        {
            fn accumulate<'t, M: Mode>(cx: Cx<'t, M>, pairs: impl Iterator<Item = Pair<'t, M, A>>) -> Pair<'t, M, Self> {
                pairs.fold(constant(empty::<A>().$method::<Self>()), |(total, so_far), (item, source)| {
                    let item = item.borrow();
                    (total $token *item, Combine::<$operator, Self>::combine(&total, item, cx, [so_far, source]))
                })
            }
        }
    )*};
}

/// `Types..: [with itself] [with a float] [after a float];`
macro_rules! algebras {
    ($($($type:ident)+: $own:tt $right:tt $left:tt;)*) => { $($(algebras!(@one $type $own $right $left);)+)* };
    (@one $type:ident [$($own:ident)*] [$($right:ident)*] [$($left:ident)*]) => {
        terms!([] $type;);
        terms!(@scaled [] $type);
        combine! {
            [] $type, $type: $($own)*;
            [] $type, f64: $($right)*;
            $([] f64, $type: $left;)*
        }
        accumulate!($type: Add Sum sum +, Mul Product product *);
    };
}

algebras! {
    Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4: [Add Sub Mul Div Rem] [Add Sub Mul Div Rem Neg] [Add Sub Mul Div Rem];
    Mat2 Mat3 Mat3A Mat4 DMat2 DMat3 DMat4: [Add Sub Mul] [Mul Div Neg] [Mul Div];
    Quat DQuat: [Add Sub Mul] [Mul Div Neg] [];
}

terms!([] Affine2; [] Affine3; [] Affine3A; [] DAffine2; [] DAffine3;);

macro_rules! products {
    ($($left:ident: $($right:ident)*;)*) => { combine! { $($([] $left, $right: Mul;)*)* } };
}

products! {
    Quat: Vec3 Vec3A;
    DQuat: DVec3;
    Mat2: Vec2;
    DMat2: DVec2;
    Mat3: Vec3 Vec3A Affine2;
    Mat3A: Vec3 Vec3A Affine2;
    DMat3: DVec3 DAffine2;
    Mat4: Vec4 Affine3 Affine3A;
    DMat4: DVec4 DAffine3;
    Affine2: Affine2 Mat3 Mat3A;
    DAffine2: DAffine2 DMat3;
    Affine3: Affine3 Mat4;
    Affine3A: Affine3A Mat4;
    DAffine3: DAffine3 DMat4;
}
