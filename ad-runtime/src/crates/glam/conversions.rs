//! `from` and `into`, and the free functions that list a value's parts.

use crate::formula::formula;
use crate::library::Rules;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::rules::conversions::conversions;
use crate::rules::parts::gather;
use glam::*;

/// Conversions between types whose parts are in the same places.
macro_rules! same {
    ($($from:ty => $($to:ty),*;)*) => { conversions! { $($([] $from => $to, |_, _, source| source;)*)* } };
}

macro_rules! listed {
    ($($($type:ident)+: $array:ty, $tuple:ty;)*) => {$($(
        same! { $type => $type, $array, $tuple; $array => $type; $tuple => $type; }
    )+)*};
}

listed! {
    Vec2: [f32; 2], (f32, f32);
    DVec2: [f64; 2], (f64, f64);
    Vec3 Vec3A: [f32; 3], (f32, f32, f32);
    DVec3: [f64; 3], (f64, f64, f64);
    Vec4: [f32; 4], (f32, f32, f32, f32);
    DVec4: [f64; 4], (f64, f64, f64, f64);
}

same! {
    Vec2 => DVec2;
    Vec3 => Vec3A, DVec3;
    Vec3A => Vec3;
    Vec4 => DVec4;
    Quat => Vec4, [f32; 4], (f32, f32, f32, f32);
    DQuat => DVec4, [f64; 4], (f64, f64, f64, f64);
    Mat3 => Mat3A;
    Mat3A => Mat3;
    Affine3 => Affine3A;
    Affine3A => Affine3;
}

macro_rules! extended {
    ($($from:ty => $to:ty: [$($index:literal),*];)*) => {
        conversions! { $([] $from => $to, |cx, _, pair| gather(cx, [$(pair.part(0).part($index),)* pair.part(1)]);)* }
    };
}

extended! {
    (Vec2, f32) => Vec3: [0, 1];
    (Vec2, f32) => Vec3A: [0, 1];
    (DVec2, f64) => DVec3: [0, 1];
    (Vec3, f32) => Vec4: [0, 1, 2];
    (Vec3A, f32) => Vec4: [0, 1, 2];
    (DVec3, f64) => DVec4: [0, 1, 2];
}

macro_rules! homogeneous {
    ($($from:ty => $to:ty: $len:literal;)*) => {
        conversions! { $([] $from => $to, |cx, map, source| formula!(cx, |at| at.lift(map, source).homogeneous::<$len>());)* }
    };
}

homogeneous! {
    Affine2 => Mat3: 3;
    Affine2 => Mat3A: 3;
    DAffine2 => DMat3: 3;
    Affine3 => Mat4: 4;
    Affine3A => Mat4: 4;
    DAffine3 => DMat4: 4;
}

macro_rules! functions {
    ($($count:literal $parts:tt { $($name:ident: $part:ty => $type:ty),* })*) => {
        /// The functions themselves.
        pub mod originals {
            pub use glam::{$($($name,)*)*};
        }

        impl Rules { $($(functions!(@one $count $parts $name: $part => $type);)*)* }
    };
    (@one $count:literal ($($argument:ident),*) $name:ident: $part:ty => $type:ty) => {
        #[inline]
        pub fn $name<'t, M: Mode>(self, $($argument: $part,)* call: Call<'t, M, $count>) -> Ruled<'t, M, $type, $count> {
            call.defer(|cx, parts| ($name($($argument),*), gather(cx, parts)))
        }
    };
}

functions! {
    2 (x, y) { vec2: f32 => Vec2, dvec2: f64 => DVec2, mat2: Vec2 => Mat2, dmat2: DVec2 => DMat2 }
    3 (x, y, z) {
        vec3: f32 => Vec3, vec3a: f32 => Vec3A, dvec3: f64 => DVec3,
        mat3: Vec3 => Mat3, mat3a: Vec3A => Mat3A, dmat3: DVec3 => DMat3
    }
    4 (x, y, z, w) {
        vec4: f32 => Vec4, dvec4: f64 => DVec4, quat: f32 => Quat, dquat: f64 => DQuat,
        mat4: Vec4 => Mat4, dmat4: DVec4 => DMat4
    }
}
