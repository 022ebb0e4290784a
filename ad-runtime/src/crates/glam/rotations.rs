//! The methods of quaternions.

use super::lifted::{Matrix, Quaternion, Vector, c};
use super::{by_path, rules_of};
use crate::formula::constructors;
use crate::iteration::Positional;
use crate::rules::parts::{copy, gather, taken};
use ad_macros::rules;
use glam::*;

macro_rules! quaternions {
    ($($type:ident: $float:ident, $plane:ident $space:ident $four:ident $matrix:ident $homogeneous:ident $affine:ident,
        $cast:ident -> $other:ident { $($own:tt)* })*) => {$(
        rules_of!(#[rules($type)] cx $type {
            fn xyz(q) -> $space = q.parts().0;
            fn conjugate(q) -> $type = q.conjugate();
            fn inverse(q) -> $type = q.conjugate();
            fn dot(a, b: $type) -> $float = a.0.dot(b.0);
            fn length(q) -> $float = q.0.length();
            fn length_squared(q) -> $float = q.0.dot(q.0);
            fn length_recip(q) -> $float = q.0.norm().recip();
            fn normalize(q) -> $type = q.normalize();
            fn mul_vec3(q, v: $space) -> $space = q * v;
            fn mul_quat(a, b: $type) -> $type = a * b;
            fn to_axis_angle(q) -> ($space, $float) = q.to_axis_angle();
            fn to_scaled_axis(q) -> $space = q.to_scaled_axis();
            fn to_euler(q, order: EulerRot) -> ($float, $float, $float) = q.to_matrix().to_euler(order, $float::EPSILON.into());
            fn angle_between(a, b: $type) -> $float = a.angle_between(b, $float::EPSILON.into());
            fn lerp(a, b: $type, t: $float) -> $type = a.0.lerp(nearer!($type, a, b).0, t).normalize();
            fn slerp(a, b: $type, t: $float) -> $type = a.slerp(nearer!($type, a, b), t, $float::EPSILON.into());
            fn slerp_long(a, b: $type, t: $float) -> $type = a.slerp(b, t, $float::EPSILON.into());
            $($own)*
        } {
            fn to_array(&self, [this]: Sources) -> [$float; 4] {
                (self.to_array(), taken(this))
            }

            fn $cast(&self, [this]: Sources) -> $other {
                (self.$cast(), taken(this))
            }
        } []);

        by_path!($type: normalize() -> $type, inverse() -> $type, dot(b: $type) -> $float,
            mul_vec3(v: $space) -> $space, lerp(b: $type, t: $float) -> $type, slerp(b: $type, t: $float) -> $type);

        constructors! {
            ['b] $type {
                fn from_xyzw(x: $float, y: $float, z: $float, w: $float) -> Self = {
                    |cx, parts| gather(cx, [parts[0], parts[1], parts[2], parts[3]])
                };
                fn from_array(parts: [$float; 4]) -> Self = { |_, sources| sources[0] };
                fn from_vec4(parts: $four) -> Self = { |_, sources| sources[0] };
                fn from_slice[A: ?Sized + Positional + AsRef<[$float]>](parts: &'a A) -> Self = pair {
                    |cx, sources| ($type::from_slice(parts.as_ref()), copy(cx, sources[0], 4))
                };
                fn from_axis_angle(axis: $space, angle: $float) -> Self = formula { Quaternion::from_axis_angle(axis, angle) };
                fn from_scaled_axis(v: $space) -> Self = formula { Quaternion::from_scaled_axis(v) };
                fn from_rotation_x(angle: $float) -> Self = formula { Quaternion::from_axis_angle(Vector::axis(0), angle) };
                fn from_rotation_y(angle: $float) -> Self = formula { Quaternion::from_axis_angle(Vector::axis(1), angle) };
                fn from_rotation_z(angle: $float) -> Self = formula { Quaternion::from_axis_angle(Vector::axis(2), angle) };
                fn from_euler(order: EulerRot, first: $float, second: $float, third: $float) -> Self =
                    formula { Quaternion::from_euler(order, [first, second, third]) };
                fn from_rotation_axes(x: $space, y: $space, z: $space) -> Self = formula { Quaternion::from_matrix(Matrix([x, y, z])) };
                fn from_mat3(m: &'a $matrix) -> Self = formula { Quaternion::from_matrix(m) };
                fn from_mat4(m: &'a $homogeneous) -> Self = formula { Quaternion::from_matrix(m.resized()) };
                fn from_affine3(map: &'a $affine) -> Self = formula { Quaternion::from_matrix(map.0) };
                fn from_rotation_arc(from: $space, to: $space) -> Self = formula {
                    Quaternion::from_arc(from, to, are_opposite!($space $float, from, to).then(|| from.any_orthonormal_pair().1))
                };
                fn from_rotation_arc_colinear(from: $space, to: $space) -> Self = formula {{
                    let is_behind = $space::from_array(from.plain()).dot($space::from_array(to.plain())) < 0.0;
                    Quaternion::from_arc(from, if is_behind { -to } else { to }, None)
                }};
                fn from_rotation_arc_2d(from: $plane, to: $plane) -> Self = formula {
                    Quaternion::from_arc(from.resized(c(0.0)), to.resized(c(0.0)), are_opposite!($plane $float, from, to).then(|| Vector::axis(2)))
                };
            }
        }
    )*};
}

// These maps jump, so their branches follow glam's own rounding.

/// The second quaternion or its negative, whichever is nearer to the first.
macro_rules! nearer {
    ($type:ident, $a:ident, $b:ident) => {
        if $type::from_array($a.0.plain()).dot($type::from_array($b.0.plain())) < 0.0 {
            -$b
        } else {
            $b
        }
    };
}

macro_rules! are_opposite {
    ($type:ident $float:ident, $a:ident, $b:ident) => {
        ($type::from_array($a.plain()).dot($type::from_array($b.plain()))
            < 2.0 * $float::EPSILON - 1.0)
    };
}

quaternions! {
    Quat: f32, Vec2 Vec3 Vec4 Mat3 Mat4 Affine3, as_dquat -> DQuat {
        fn mul_vec3a(q, v: Vec3A) -> Vec3A = q * v;
    }
    DQuat: f64, DVec2 DVec3 DVec4 DMat3 DMat4 DAffine3, as_quat -> Quat {}
}

constructors! {
    ['b] Quat {
        fn from_mat3a(m: &'a Mat3A) -> Self = formula { Quaternion::from_matrix(m) };
        fn from_affine3a(map: &'a Affine3A) -> Self = formula { Quaternion::from_matrix(map.0) };
    }
}

super::traits!(Quat DQuat);
