//! Their flat shapes, and the laws of the commonest operations.

use super::laws::*;
use crate::real::arithmetic::{Add, Div, Mul, Neg, Sub};
use crate::shape::{End, Fields, Float, Record, Repeated, shaped};
use crate::small::*;
use crate::typed::positioned;
use glam::*;

type Row<const LEN: usize> = Record<Repeated<Float, LEN>>;
type Square<const LEN: usize> = Record<Repeated<Row<LEN>, LEN>>;
type Map<const LEN: usize> = Record<Fields<Square<LEN>, Fields<Row<LEN>, End>>>;

/// `Type => Shape: the method that lists its floats;`
macro_rules! flat {
    ($($type:ident => $shape:ty: $floats:ident;)*) => {$(
        shaped!([] $type => $shape);

        impl crate::dispatch::Additive for $type {}
        overloads!([] $type);

        impl Small for $type {
            type Core = Self;
            type Shape = $shape;

            #[inline(always)]
            fn spell(&self, floats: &mut [f64]) {
                spell_all(&self.$floats(), floats);
            }
        }
    )*};
}

/// What vectors, quaternions and matrices share. They have `rows` by `columns` floats.
macro_rules! linear {
    ($type:ident: $rows:literal $columns:literal) => {
        laws! {
            [] $type, Add, Self => Sums<Plus<$rows, $columns>>;
            [] $type, Sub, Self => Sums<Minus<$rows, $columns>>;
            [] $type, Neg, () => Sums<Negated<$rows, $columns>>;
            [] $type, Mul, f64 => Products<Scaled<$rows, $columns>>;
            [] $type, Div, f64 => Quotients<$rows, $columns>;
            [] f64, Mul, $type => Products<Scaling<$rows, $columns>>;
        }
    };
}

/// What vectors and quaternions share.
macro_rules! euclidean {
    ($type:ident: [$float:ty; $len:literal]) => {
        flat!($type => Row<$len>: to_array;);
        linear!($type: $len 1);
        method_laws! {
            [] $type {
                fn dot($type) -> $float = Products<Dot<$len, 1>>;
                fn length() -> $float = Length<$len>;
                fn length_squared() -> $float = Squares<$len, 1>;
                fn normalize() -> $type = Direction<$len>;
                fn to_array() -> [$float; $len] = Sums<Unchanged<$len, 1>>;
            }
        }
        flat_constructors! {
            [] $type {
                fn from_array(parts: [$float; $len]) = Sums<Unchanged<$len, 1>>;
            }
        }
    };
}

macro_rules! vectors {
    ($($type:ident: [$float:ty; $len:literal] ($($fields:tt)*) { $($own:tt)* })*) => {$(
        euclidean!($type: [$float; $len]);
        positioned!([] $type);
        listing!([] $type: new($float: $($fields)*) $len;);
        laws!([] $type, Mul, Self => Products<Entrywise<$len, 1>>;);
        method_laws! {
            [] $type {
                fn distance($type) -> $float = Length<$len, $len>;
                fn distance_squared($type) -> $float = Smooth<SquaredDistance, $len, $len, 1>;
                fn length_recip() -> $float = Smooth<InverseLength, $len, 0, 1>;
                fn normalize_or_zero() -> $type = Smooth<DirectionOrZero<$type>, $len, 0, $len>;
                fn project_onto($type) -> $type = Smooth<Projection<false>, $len, $len, $len>;
                fn reject_from($type) -> $type = Smooth<Projection<true>, $len, $len, $len>;
                $($own)*
            }
        }
        impl Directed<$len> for $type {
            #[inline]
            fn has_direction(parts: [f64; $len]) -> bool {
                Self::from_array(parts.map(|part| part as $float)).try_normalize().is_some()
            }
        }
        flat_constructors! {
            [] $type {
                fn splat(value: $float) = Sums<Splat<$len>>;
            }
        }
    )*};
}

macro_rules! matrices {
    ($($type:ident: [$column:ident; $len:literal] ($($columns:tt)*) [$($vector:ident)*] { $($own:tt)* })*) => {$(
        flat!($type => Square<$len>: to_cols_array;);
        linear!($type: $len $len);
        listing!([] $type: from_cols($column: $($columns)*) $len;);
        laws! {
            [] $type, Mul, Self => Products<Product<$len, $len, $len>>;
            $([] $type, Mul, $vector => Products<Product<$len, $len, 1>>;)*
        }
        method_laws! {
            [] $type {
                fn transpose() -> $type = Sums<Transposed<$len, $len>>;
                $($own)*
            }
        }
    )*};
}

/// A map's matrix times some columns. Its translation, whose floats start at `FROM`, is added at `TO`.
type Affinely<const LEN: usize, const COLUMNS: usize, const FROM: usize, const TO: usize> =
    Added<Products<Product<LEN, LEN, COLUMNS>>, Sums<Moved<LEN, FROM, TO>>>;

macro_rules! maps {
    ($($type:ident: [$vector:ident; $len:literal] $point:ident $direction:ident;)*) => {$(
        flat!($type => Map<$len>: to_cols_array;);
        laws!([] $type, Mul, Self => Affinely<$len, { $len + 1 }, { $len * $len }, { $len * $len }>;);
        method_laws! {
            [] $type {
                fn $point($vector) -> $vector = Affinely<$len, 1, { $len * $len }, 0>;
                fn $direction($vector) -> $vector = Products<Product<$len, $len, 1>>;
            }
        }
    )*};
}

/// The types of one precision. Those in brackets are of space, with and without padding.
macro_rules! precision {
    ($float:ty: $plane:ident $space:ident $four:ident $quaternion:ident $two:ident $homogeneous:ident
        $planar:ident [$($vector:ident $three:ident $map:ident),*]) => {
        vectors! {
            $plane: [$float; 2] (x 0 y 1) {
                fn perp_dot($plane) -> $float = Products<Wedge>;
                fn extend($float) -> $space = Sums<Extended<2>>;
            }
            $($vector: [$float; 3] (x 0 y 1 z 2) {
                fn cross($vector) -> $vector = Products<Cross>;
                fn extend($float) -> $four = Sums<Extended<3>>;
                fn truncate() -> $plane = Sums<Unchanged<2, 1>>;
            })*
            $four: [$float; 4] (x 0 y 1 z 2 w 3) {
                fn truncate() -> $space = Sums<Unchanged<3, 1>>;
            }
        }
        matrices! {
            $two: [$plane; 2] (x 0 y 1) [$plane] {
                fn determinant() -> $float = Smooth<Area, 4, 0, 1>;
            }
            $($three: [$vector; 3] (x 0 y 1 z 2) [$vector] {
                fn determinant() -> $float = Volume;
                fn mul_vec3($space) -> $space = Products<Product<3, 3, 1>>;
            })*
            $homogeneous: [$four; 4] (x 0 y 1 z 2 w 3) [$four] {
                fn transform_point3($space) -> $space = Added<Products<Corner<3, 4>>, Sums<Moved<3, 12, 0>>>;
                fn transform_vector3($space) -> $space = Products<Corner<3, 4>>;
            }
        }
        maps! {
            $planar: [$plane; 2] transform_point2 transform_vector2;
            $($map: [$space; 3] transform_point3 transform_vector3;)*
        }

        euclidean!($quaternion: [$float; 4]);
        listing!([] $quaternion: from_xyzw($float: x 0 y 1 z 2 w 3) 4;);
        laws! {
            [] $quaternion, Mul, Self => Products<QuaternionProduct>;
            $([] $quaternion, Mul, $vector => Smooth<Rotated, 4, 3, 3>;)*
        }
        method_laws! {
            [] $quaternion {
                fn conjugate() -> $quaternion = Sums<Conjugate<4, 3>>;
                fn inverse() -> $quaternion = Sums<Conjugate<4, 3>>;
                fn mul_quat($quaternion) -> $quaternion = Products<QuaternionProduct>;
                fn mul_vec3($space) -> $space = Smooth<Rotated, 4, 3, 3>;
            }
        }
        flat_constructors! {
            [] $quaternion {
                fn from_axis_angle(axis: $space, angle: $float) = Smooth<AxisAngle, 3, 1, 4>;
                fn from_rotation_x(angle: $float) = Smooth<About<0>, 1, 0, 4>;
                fn from_rotation_y(angle: $float) = Smooth<About<1>, 1, 0, 4>;
                fn from_rotation_z(angle: $float) = Smooth<About<2>, 1, 0, 4>;
                fn from_scaled_axis(v: $space) = Smooth<ScaledAxis, 3, 0, 4>;
            }
            $([] $three {
                fn from_quat(q: $quaternion) = Smooth<Placed, 4, 0, 9>;
            }
            [] $map {
                fn from_rotation_translation(q: $quaternion, shift: $space) = Smooth<Placed, 4, 3, 12>;
            })*
        }
    };
}

precision!(f32: Vec2 Vec3 Vec4 Quat Mat2 Mat4 Affine2 [Vec3 Mat3 Affine3, Vec3A Mat3A Affine3A]);
precision!(f64: DVec2 DVec3 DVec4 DQuat DMat2 DMat4 DAffine2 [DVec3 DMat3 DAffine3]);
