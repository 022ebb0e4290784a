//! The methods of vectors.

use super::lifted::{Quaternion, Vector, c};
use super::{by_path, rules_of};
use crate::formula::{Lifted, constructors};
use crate::iteration::Positional;
use crate::rules::parts::{Elements, constant, copy, gather, taken};
use ad_macros::rules;
use glam::*;
use std::array::from_fn;

/// What every vector has, beside its own formulas, and the methods that give its floats in another type.
macro_rules! vectors {
    ($($type:ident: [$float:ty; $len:literal] $mask:ident, ($($field:ident $with:ident $index:literal),*)
        { $($own:tt)* } [$($same:ident -> $other:ty),*] [$($swizzle:ident -> $picked:ty: $from:expr),*];)*) => {$(
        rules_of!(#[rules($type)] cx $type {
            fn dot(a, b: $type) -> $float = a.dot(b);
            fn dot_into_vec(a, b: $type) -> $type = Vector([a.dot(b); $len]);
            fn length(a) -> $float = a.length();
            fn length_squared(a) -> $float = a.dot(a);
            fn length_recip(a) -> $float = a.norm().recip();
            fn distance(a, b: $type) -> $float = (a - b).length();
            fn distance_squared(a, b: $type) -> $float = (a - b).dot(a - b);
            fn normalize(a) -> $type = a.normalize();
            fn try_normalize(a) -> Option<$type> = Some(a.normalize());
            fn normalize_or(a, b: $type) -> $type =
                $type::from_array(a.plain()).try_normalize().map_or(b, |_| a.normalize());
            fn normalize_or_zero(a) -> $type =
                $type::from_array(a.plain()).try_normalize().map_or(a.map(|_| c(0.0)), |_| a.normalize());
            fn normalize_and_length(a) -> ($type, $float) =
                ($type::from_array(a.plain()).try_normalize().map_or(Vector::axis(0), |_| a.normalize()), a.length());
            fn project_onto(a, b: $type) -> $type = a.project_onto(b);
            fn reject_from(a, b: $type) -> $type = a - a.project_onto(b);
            fn project_onto_normalized(a, b: $type) -> $type = b * a.dot(b);
            fn reject_from_normalized(a, b: $type) -> $type = a - b * a.dot(b);
            fn reflect(a, normal: $type) -> $type = a - normal * (a.dot(normal) * c(2.0));
            fn refract(a, normal: $type, ratio: $float) -> $type = a.refract(normal, ratio);
            fn lerp(a, b: $type, t: $float) -> $type = a.lerp(b, t);
            fn lerp_monotonic(a, b: $type, t: $float) -> $type = a.lerp(b, t);
            fn midpoint(a, b: $type) -> $type = (a + b) * c(0.5);
            fn move_towards(a, b: $type, step: $float) -> $type = a.move_towards(b, step);
            fn clamp_length(a, least: $float, most: $float) -> $type = a.clamp_length(least, most);
            fn clamp_length_max(a, most: $float) -> $type = a.clamp_length(c(0.0), most);
            fn clamp_length_min(a, least: $float) -> $type = a.clamp_length(least, c(f64::INFINITY));
            fn element_sum(a) -> $float = a.reduce(|a, b| a + b);
            fn element_product(a) -> $float = a.reduce(|a, b| a * b);
            fn min_element(a) -> $float = a.reduce(Lifted::min);
            fn max_element(a) -> $float = a.reduce(Lifted::max);
            fn min(a, b: $type) -> $type = a.zip(b, Lifted::min);
            fn max(a, b: $type) -> $type = a.zip(b, Lifted::max);
            fn clamp(a, low: $type, high: $type) -> $type = a.clamp(low, high);
            fn saturate(a) -> $type = a.saturate();
            fn smoothstep(a, low: $type, high: $type) -> $type =
                ((a - low) / (high - low)).saturate().map(|t| t * t * (c(3.0) - t - t));
            fn mul_add(a, b: $type, sum: $type) -> $type = a * b + sum;
            fn copysign(a, b: $type) -> $type = a.zip(b, Lifted::copysign);
            fn rem_euclid(a, b: $type) -> $type = a - b * a.zip(b, |a, b| c(a.value().div_euclid(b.value())));
            fn powf(a, exponent: $float) -> $type = a.map(|entry| entry.powf(exponent));
            fn abs(a) -> $type = a.map(Lifted::abs);
            fn recip(a) -> $type = a.map(Lifted::recip);
            fn sqrt(a) -> $type = a.map(Lifted::sqrt);
            fn exp(a) -> $type = a.map(Lifted::exp);
            fn exp2(a) -> $type = a.map(Lifted::exp2);
            fn ln(a) -> $type = a.map(Lifted::ln);
            fn log2(a) -> $type = a.map(Lifted::log2);
            fn sin(a) -> $type = a.map(Lifted::sin);
            fn cos(a) -> $type = a.map(Lifted::cos);
            fn sin_cos(a) -> ($type, $type) = (a.map(Lifted::sin), a.map(Lifted::cos));
            $($own)*
        } {
            fn to_array(&self, [this]: Sources) -> [$float; $len] {
                (self.to_array(), taken(this))
            }

            fn as_ref(&self, [this]: Sources) -> &[$float; $len] {
                (self.as_ref(), this)
            }

            fn write_to_slice(&self, slice: &mut [$float], [this, place]: Sources) {
                self.write_to_slice(slice);
                Elements::open(cx, place, slice.len()).write($len, |index| this.part(index));
                constant(())
            }

            fn map<F: FnMut($float) -> $float>(&self, mut f: F, [this, _]: Sources) -> $type {
                let pairs: [_; $len] = from_fn(|index| cx.invoke([this.part(index)], || f(self[index])));
                ($type::from_array(pairs.map(|pair| pair.0)), gather(cx, pairs.map(|pair| pair.1)))
            }

            $(fn $with(&self, $field: $float, [this, new]: Sources) -> $type {
                let parts: [_; $len] = from_fn(|index| if index == $index { new } else { this.part(index) });
                (self.$with($field), gather(cx, parts))
            })*

            $(fn $same(&self, [this]: Sources) -> $other {
                (self.$same(), taken(this))
            })*

            $(fn $swizzle(&self, [this]: Sources) -> $picked {
                (self.$swizzle(), gather(cx, $from.map(|index| this.part(index))))
            })*
        } [
            floor() ceil() round() trunc() signum() step(other: $type) div_euclid(other: $type)
        ]);

        by_path!($type:
            length() -> $float, length_squared() -> $float, normalize() -> $type, normalize_or_zero() -> $type,
            abs() -> $type, element_sum() -> $float, dot(b: $type) -> $float, distance(b: $type) -> $float,
            distance_squared(b: $type) -> $float, min(b: $type) -> $type, max(b: $type) -> $type,
            lerp(b: $type, t: $float) -> $type);

        constructors! {
            ['b] $type {
                fn new($($field: $float),*) -> Self = { |cx, parts| gather(cx, [$(parts[$index]),*]) };
                fn splat(value: $float) -> Self = { |cx, sources| gather(cx, [sources[0]; $len]) };
                fn from_array(entries: [$float; $len]) -> Self = { |_, sources| sources[0] };
                fn from_slice[A: ?Sized + Positional + AsRef<[$float]>](entries: &'a A) -> Self = pair {
                    |cx, sources| ($type::from_slice(entries.as_ref()), copy(cx, sources[0], $len))
                };
                fn select(mask: $mask, a: Self, b: Self) -> Self = {
                    |cx, sources| gather(cx, [$(sources[if mask.test($index) { 1 } else { 2 }].part($index)),*])
                };
            }
        }
    )*};
}

macro_rules! plane {
    ($($type:ident: $float:ty, $space:ident, $cast:ident -> $other:ident;)*) => {$(
        vectors! {
            $type: [$float; 2] BVec2, (x with_x 0, y with_y 1) {
                fn extend(a, z: $float) -> $space = a.resized::<3>(z);
                fn perp(a) -> $type = a.perp();
                fn perp_dot(a, b: $type) -> $float = a.perp().dot(b);
                fn to_angle(a) -> $float = a.0[1].atan2(a.0[0]);
                fn angle_to(a, b: $type) -> $float = a.angle_to(b);
                fn rotate(a, b: $type) -> $type = b * a.0[0] + b.perp() * a.0[1];
                fn rotate_angle(a, angle: $float) -> $type = a.turned([0, 1], angle);
                fn rotate_towards(a, b: $type, most: $float) -> $type = a.rotate_towards(b, most);
            } [$cast -> $other, fract -> $type, fract_gl -> $type] [yx -> $type: [1, 0]];
        }

        constructors! {
            ['b] $type {
                fn from_angle(angle: $float) -> Self = formula { Vector::from_angle(angle) };
            }
        }
    )*};
}

plane! {
    Vec2: f32, Vec3, as_dvec2 -> DVec2;
    DVec2: f64, DVec3, as_vec2 -> Vec2;
}

macro_rules! space {
    ($($type:ident: $float:ty, $mask:ident, $plane:ident, $longer:ident, $($cast:ident -> $other:ident),*;)*) => {$(
        vectors! {
            $type: [$float; 3] $mask, (x with_x 0, y with_y 1, z with_z 2) {
                fn extend(a, w: $float) -> $longer = a.resized::<4>(w);
                fn to_homogeneous(a) -> $longer = a.resized::<4>(c(1.0));
                fn cross(a, b: $type) -> $type = a.cross(b);
                fn angle_between(a, b: $type) -> $float = a.arc(b).length();
                fn angle_to(a, b: $type, axis: $type) -> $float = a.cross(b).dot(axis).atan2(a.dot(b));
                fn rotate_x(a, angle: $float) -> $type = a.turned([1, 2], angle);
                fn rotate_y(a, angle: $float) -> $type = a.turned([2, 0], angle);
                fn rotate_z(a, angle: $float) -> $type = a.turned([0, 1], angle);
                fn rotate_axis(a, axis: $type, angle: $float) -> $type = Quaternion::from_axis_angle(axis, angle) * a;
                fn slerp(a, b: $type, t: $float) -> $type = a.slerp(b, t);
                fn any_orthogonal_vector(a) -> $type = a.any_orthogonal();
                fn any_orthonormal_vector(a) -> $type = a.any_orthonormal_pair().1;
                fn any_orthonormal_pair(a) -> ($type, $type) = a.any_orthonormal_pair();
            } [$($cast -> $other,)* fract -> $type, fract_gl -> $type] [
                truncate -> $plane: [0, 1], xy -> $plane: [0, 1], xz -> $plane: [0, 2], yx -> $plane: [1, 0],
                yz -> $plane: [1, 2], zx -> $plane: [2, 0], zy -> $plane: [2, 1],
                xzy -> $type: [0, 2, 1], yxz -> $type: [1, 0, 2], yzx -> $type: [1, 2, 0],
                zxy -> $type: [2, 0, 1], zyx -> $type: [2, 1, 0]
            ];
        }

        by_path!($type: cross(b: $type) -> $type, angle_between(b: $type) -> $float);

        constructors! {
            ['b] $type {
                fn from_homogeneous(v: $longer) -> Self = formula { v.resized::<3>(c(0.0)) / v.0[3] };
            }
        }
    )*};
}

space! {
    Vec3: f32, BVec3, Vec2, Vec4, as_dvec3 -> DVec3, to_vec3a -> Vec3A;
    Vec3A: f32, BVec3A, Vec2, Vec4, as_dvec3 -> DVec3, to_vec3 -> Vec3;
    DVec3: f64, BVec3, DVec2, DVec4, as_vec3 -> Vec3, as_vec3a -> Vec3A;
}

macro_rules! homogeneous {
    ($($type:ident: $float:ty, $mask:ident, $plane:ident, $space:ident, $cast:ident -> $other:ident;)*) => {$(
        vectors! {
            $type: [$float; 4] $mask, (x with_x 0, y with_y 1, z with_z 2, w with_w 3) {
                fn project(a) -> $space = a.resized::<3>(c(0.0)) / a.0[3];
            } [$cast -> $other, fract -> $type, fract_gl -> $type] [
                truncate -> $space: [0, 1, 2], xyz -> $space: [0, 1, 2], yzw -> $space: [1, 2, 3],
                xy -> $plane: [0, 1], xz -> $plane: [0, 2], yz -> $plane: [1, 2], zw -> $plane: [2, 3]
            ];
        }
    )*};
}

homogeneous! {
    Vec4: f32, BVec4A, Vec2, Vec3, as_dvec4 -> DVec4;
    DVec4: f64, BVec4, DVec2, DVec3, as_vec4 -> Vec4;
}

super::traits!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4);
