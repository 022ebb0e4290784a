//! The methods of matrices and of affine maps.

use super::lifted::{Affine, Matrix, Quaternion, Vector, c};
use super::rules_of;
use crate::formula::{Lifted, constructors};
use crate::iteration::Positional;
use crate::mode::Mode;
use crate::rules::parts::{Elements, constant, copy, gather, shared, taken};
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use glam::*;
use std::array::from_fn;

/// The shadow of a matrix, from that of a list of its entries by column.
fn from_entries<'t, M: Mode, const D: usize>(
    cx: Cx<'t, M>,
    entries: Source<'t, M>,
) -> Source<'t, M> {
    gather::<M, D>(cx, from_fn(|j| copy(cx, entries.suffix(j * D), D)))
}

/// What every matrix has. `$column` is the type of its columns, and `$vector` its plain twin.
macro_rules! matrices {
    ($type:ident: [$float:ty; $len:literal] $column:ident $vector:ident, ($($axis:ident $index:literal),*),
        $cast:ident -> $other:ident, [$mul:ident $add:ident $sub:ident $apply:ident $apply_transposed:ident] { $($own:tt)* }) => {
        rules_of!(#[rules($type)] cx $type {
            fn determinant(m) -> $float = m.determinant();
            fn inverse(m) -> $type = m.inverse();
            fn try_inverse(m) -> Option<$type> = Some(m.inverse());
            fn inverse_or_zero(m) -> $type = match $type::from_cols_array_2d(&m.0.map(Vector::plain)).try_inverse() {
                Some(_) => m.inverse(),
                None => m.map(|_| c(0.0)),
            };
            fn $mul(a, b: &$type) -> $type = a * b;
            fn $add(a, b: &$type) -> $type = a + b;
            fn $sub(a, b: &$type) -> $type = a - b;
            fn $apply(m, v: $vector) -> $vector = m * v;
            fn $apply_transposed(m, v: $vector) -> $vector = m.transpose() * v;
            fn mul_scalar(m, factor: $float) -> $type = m * factor;
            fn div_scalar(m, divisor: $float) -> $type = m / divisor;
            fn mul_diagonal_scale(m, factors: $vector) -> $type = m.scale_columns(factors);
            fn abs(m) -> $type = m.map(Lifted::abs);
            fn recip(m) -> $type = m.map(Lifted::recip);
            $($own)*
        } {
            fn transpose(&self, [this]: Sources) -> $type {
                let row = |i| gather::<M, $len>(cx, from_fn(|j| this.part(j).part(i)));
                (self.transpose(), gather::<M, $len>(cx, from_fn(row)))
            }

            fn diagonal(&self, [this]: Sources) -> $column {
                (self.diagonal(), gather::<M, $len>(cx, from_fn(|i| this.part(i).part(i))))
            }

            fn row(&self, index: usize, [this, _]: Sources) -> $column {
                (self.row(index), gather::<M, $len>(cx, from_fn(|j| this.part(j).part(index))))
            }

            fn col(&self, index: usize, [this, _]: Sources) -> $column {
                (self.col(index), shared(this.part(index)))
            }

            fn col_mut(&mut self, index: usize, [this, _]: Sources) -> &mut $column {
                (self.col_mut(index), Elements::open(cx, this, $len).place(index))
            }

            fn set_row(&mut self, index: usize, row: $column, [this, _, new]: Sources) {
                self.set_row(index, row);
                let columns = Elements::open(cx, this, $len);
                (0..$len).for_each(|j| Elements::open(cx, columns.place(j), $len).set(index, new.part(j)));
                constant(())
            }

            fn to_cols_array(&self, [this]: Sources) -> [$float; $len * $len] {
                let entries = Elements::build(cx, $len * $len, |index| this.part(index / $len).part(index % $len));
                (self.to_cols_array(), entries.owner())
            }

            fn to_cols_array_2d(&self, [this]: Sources) -> [[$float; $len]; $len] {
                (self.to_cols_array_2d(), taken(this))
            }

            fn $cast(&self, [this]: Sources) -> $other {
                (self.$cast(), taken(this))
            }
        } []);

        constructors! {
            ['b] $type {
                fn from_cols($($axis: $column),*) -> Self = { |cx, columns| gather(cx, [$(columns[$index]),*]) };
                fn from_rows($($axis: $column),*) -> Self = formula { Matrix([$($axis),*]).transpose() };
                fn from_diagonal(diagonal: $vector) -> Self = formula { Matrix::from_diagonal(diagonal) };
                fn from_cols_array_2d(columns: &'a [[$float; $len]; $len]) -> Self = { |cx, sources| copy(cx, sources[0], $len) };
                fn from_cols_array(entries: &'a [$float; $len * $len]) -> Self = { |cx, sources| from_entries::<M, $len>(cx, sources[0]) };
                fn from_cols_slice[A: ?Sized + Positional + AsRef<[$float]>](entries: &'a A) -> Self = pair {
                    |cx, sources| ($type::from_cols_slice(entries.as_ref()), from_entries::<M, $len>(cx, sources[0]))
                };
            }
        }
    };
}

/// The constructors of maps of the plane. `$finish` makes the type out of an `Affine`.
macro_rules! plane_maps {
    ($type:ident: $float:ty, $vector:ident $matrix:ident, $finish:expr) => {
        constructors! {
            ['b] $type {
                fn from_translation(shift: $vector) -> Self = formula { $finish(Affine::shift(shift)) };
                fn from_angle(angle: $float) -> Self = formula { $finish(Affine::linear(Matrix::<_, 2>::turn([0, 1], angle))) };
                fn from_scale(scale: $vector) -> Self = formula { $finish(Affine::linear(Matrix::from_diagonal(scale))) };
                fn from_mat2(m: $matrix) -> Self = formula { $finish(Affine::linear(m)) };
                fn from_scale_angle_translation(scale: $vector, angle: $float, shift: $vector) -> Self =
                    formula { $finish(Affine(Matrix::turn([0, 1], angle).scale_columns(scale), shift)) };
            }
        }
    };
}

/// The constructors of rotations of space. `$finish` makes the type out of a `Matrix`.
macro_rules! space_turns {
    ($type:ident: $float:ty, $vector:ident $quaternion:ident, $finish:expr) => {
        constructors! {
            ['b] $type {
                fn from_quat(q: $quaternion) -> Self = formula { $finish(q.to_matrix()) };
                fn from_axis_angle(axis: $vector, angle: $float) -> Self = formula { $finish(Matrix::from_axis_angle(axis, angle)) };
                fn from_rotation_x(angle: $float) -> Self = formula { $finish(Matrix::<_, 3>::turn([1, 2], angle)) };
                fn from_rotation_y(angle: $float) -> Self = formula { $finish(Matrix::<_, 3>::turn([2, 0], angle)) };
                fn from_rotation_z(angle: $float) -> Self = formula { $finish(Matrix::<_, 3>::turn([0, 1], angle)) };
            }
        }
    };
}

/// The constructors of maps of space. `$finish` makes the type out of an `Affine`.
macro_rules! space_maps {
    ($type:ident: $float:ty, $vector:ident $quaternion:ident $matrix:ident, $finish:expr) => {
        space_turns!($type: $float, $vector $quaternion, (|m| $finish(Affine::linear(m))));
        constructors! {
            ['b] $type {
                fn from_translation(shift: $vector) -> Self = formula { $finish(Affine::shift(shift)) };
                fn from_scale(scale: $vector) -> Self = formula { $finish(Affine::linear(Matrix::from_diagonal(scale))) };
                fn from_mat3(m: $matrix) -> Self = formula { $finish(Affine::linear(m)) };
                fn from_mat3_translation(m: $matrix, shift: $vector) -> Self = formula { $finish(Affine(m, shift)) };
                fn from_rotation_translation(q: $quaternion, shift: $vector) -> Self = formula { $finish(Affine(q.to_matrix(), shift)) };
                fn from_scale_rotation_translation(scale: $vector, q: $quaternion, shift: $vector) -> Self =
                    formula { $finish(Affine(q.to_matrix().scale_columns(scale), shift)) };
            }
        }
    };
}

macro_rules! two_by_two {
    ($($type:ident: $float:ty, $vector:ident $larger:ident, $cast:ident -> $other:ident;)*) => {$(
        matrices!($type: [$float; 2] $vector $vector, (x 0, y 1), $cast -> $other,
            [mul_mat2 add_mat2 sub_mat2 mul_vec2 transpose_mul_vec2] {});
        constructors! {
            ['b] $type {
                fn from_angle(angle: $float) -> Self = formula { Matrix::<_, 2>::turn([0, 1], angle) };
                fn from_scale_angle(scale: $vector, angle: $float) -> Self = formula { Matrix::turn([0, 1], angle).scale_columns(scale) };
                fn from_mat3(m: $larger) -> Self = formula { m.resized::<2>() };
            }
        }
    )*};
}

two_by_two! {
    Mat2: f32, Vec2 Mat3, as_dmat2 -> DMat2;
    DMat2: f64, DVec2 DMat3, as_mat2 -> Mat2;
}

macro_rules! three_by_three {
    ($($type:ident: $float:ident, $column:ident $vector:ident $plane:ident $quaternion:ident $smaller:ident $larger:ident,
        $cast:ident -> $other:ident { $($own:tt)* })*) => {$(
        matrices!($type: [$float; 3] $column $vector, (x 0, y 1, z 2), $cast -> $other,
            [mul_mat3 add_mat3 sub_mat3 mul_vec3 transpose_mul_vec3] {
            fn transform_point2(m, p: $plane) -> $plane = m.affine().transform_point(p);
            fn transform_vector2(m, v: $plane) -> $plane = m.resized::<2>() * v;
            fn to_euler(m, order: EulerRot) -> ($float, $float, $float) = m.to_euler(order, $float::EPSILON.into());
            $($own)*
        });
        plane_maps!($type: $float, $plane $smaller, Affine::homogeneous::<3>);
        space_turns!($type: $float, $vector $quaternion, std::convert::identity);
        constructors! {
            ['b] $type {
                fn from_mat4(m: $larger) -> Self = formula { m.resized::<3>() };
                fn from_euler(order: EulerRot, first: $float, second: $float, third: $float) -> Self =
                    formula { Quaternion::from_euler(order, [first, second, third]).to_matrix() };
            }
        }
    )*};
}

three_by_three! {
    Mat3: f32, Vec3 Vec3 Vec2 Quat Mat2 Mat4, as_dmat3 -> DMat3 { fn mul_vec3a(m, v: Vec3A) -> Vec3A = m * v; }
    Mat3A: f32, Vec3A Vec3 Vec2 Quat Mat2 Mat4, as_dmat3 -> DMat3 { fn mul_vec3a(m, v: Vec3A) -> Vec3A = m * v; }
    DMat3: f64, DVec3 DVec3 DVec2 DQuat DMat2 DMat4, as_mat3 -> Mat3 {}
}

macro_rules! four_by_four {
    ($($type:ident: $float:ident, $column:ident $space:ident $quaternion:ident $smaller:ident,
        $cast:ident -> $other:ident { $($own:tt)* })*) => {$(
        matrices!($type: [$float; 4] $column $column, (x 0, y 1, z 2, w 3), $cast -> $other,
            [mul_mat4 add_mat4 sub_mat4 mul_vec4 transpose_mul_vec4] {
            fn transform_point3(m, p: $space) -> $space = m.affine().transform_point(p);
            fn transform_vector3(m, v: $space) -> $space = m.resized::<3>() * v;
            fn project_point3(m, p: $space) -> $space = m.affine().transform_point(p) / m.row(3).dot(p.resized(c(1.0)));
            fn to_euler(m, order: EulerRot) -> ($float, $float, $float) = m.resized().to_euler(order, $float::EPSILON.into());
            fn to_scale_rotation_translation(m) -> ($space, $quaternion, $space) = {
                let guide = $type::from_cols_array_2d(&m.0.map(Vector::plain)).to_scale_rotation_translation().1;
                m.affine().decompose(guide.to_array().map(f64::from))
            };
            $($own)*
        });
        space_maps!($type: $float, $space $quaternion $smaller, Affine::homogeneous::<4>);
        constructors! {
            ['b] $type {
                fn from_euler(order: EulerRot, first: $float, second: $float, third: $float) -> Self =
                    formula { Quaternion::from_euler(order, [first, second, third]).to_matrix().resized::<4>() };
            }
        }
    )*};
}

four_by_four! {
    Mat4: f32, Vec4 Vec3 Quat Mat3, as_dmat4 -> DMat4 {
        fn transform_point3a(m, p: Vec3A) -> Vec3A = m.affine().transform_point(p);
        fn transform_vector3a(m, v: Vec3A) -> Vec3A = m.resized::<3>() * v;
    }
    DMat4: f64, DVec4 DVec3 DQuat DMat3, as_mat4 -> Mat4 {}
}

macro_rules! plane_affine {
    ($($type:ident: $float:ty, $vector:ident $matrix:ident $larger:ident;)*) => {$(
        rules_of!(#[rules($type)] cx $type {
            fn transform_point2(map, p: $vector) -> $vector = map.transform_point(p);
            fn transform_vector2(map, v: $vector) -> $vector = map.0 * v;
            fn inverse(map) -> $type = map.inverse();
            fn to_scale_angle_translation(map) -> ($vector, $float, $vector) =
                (map.0.scales(), (-map.0.at(0, 1)).atan2(map.0.at(1, 1)), map.1);
        } {} []);
        plane_maps!($type: $float, $vector $matrix, std::convert::identity);
        constructors! {
            ['b] $type {
                fn from_cols(x: $vector, y: $vector, shift: $vector) -> Self = formula { Affine(Matrix([x, y]), shift) };
                fn from_mat2_translation(m: $matrix, shift: $vector) -> Self = formula { Affine(m, shift) };
                fn from_angle_translation(angle: $float, shift: $vector) -> Self = formula { Affine(Matrix::turn([0, 1], angle), shift) };
                fn from_mat3(m: $larger) -> Self = formula { m.affine::<2>() };
            }
        }
    )*};
}

plane_affine! {
    Affine2: f32, Vec2 Mat2 Mat3;
    DAffine2: f64, DVec2 DMat2 DMat3;
}

macro_rules! space_affine {
    ($($type:ident: $float:ty, $column:ident $vector:ident $quaternion:ident $matrix:ident $larger:ident { $($own:tt)* })*) => {$(
        rules_of!(#[rules($type)] cx $type {
            fn transform_point3(map, p: $vector) -> $vector = map.transform_point(p);
            fn transform_vector3(map, v: $vector) -> $vector = map.0 * v;
            fn inverse(map) -> $type = map.inverse();
            fn to_scale_rotation_translation(map) -> ($vector, $quaternion, $vector) = {
                let plain = $type::from_mat3($matrix::from_cols_array_2d(&map.0.0.map(Vector::plain)));
                map.decompose(plain.to_scale_rotation_translation().1.to_array().map(f64::from))
            };
            $($own)*
        } {} []);
        space_maps!($type: $float, $vector $quaternion $matrix, std::convert::identity);
        constructors! {
            ['b] $type {
                fn from_cols(x: $column, y: $column, z: $column, shift: $column) -> Self = formula { Affine(Matrix([x, y, z]), shift) };
                fn from_mat4(m: $larger) -> Self = formula { m.affine::<3>() };
            }
        }
    )*};
}

space_affine! {
    Affine3: f32, Vec3 Vec3 Quat Mat3 Mat4 {}
    Affine3A: f32, Vec3A Vec3 Quat Mat3 Mat4 {
        fn transform_point3a(map, p: Vec3A) -> Vec3A = map.transform_point(p);
        fn transform_vector3a(map, v: Vec3A) -> Vec3A = map.0 * v;
    }
    DAffine3: f64, DVec3 DVec3 DQuat DMat3 DMat4 {}
}

super::traits!(Mat2 Mat3 Mat3A Mat4 DMat2 DMat3 DMat4 Affine2 Affine3 Affine3A DAffine2 DAffine3);
