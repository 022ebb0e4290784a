//! What the code of `#[derive(Tangent)]` calls.

use super::{Tangent, flat, shape::check_shape};
use crate::flag::{No, Yes};

/// Lets a tangent type mention parameters that none of its fields needs.
pub trait Mention {
    /// Just `T`.
    type Beside<T>;
}

impl<Unused: ?Sized> Mention for Unused {
    type Beside<T> = T;
}

/// The zero of a field of a `#[tangent(self)]` type, which must be active and its own tangent.
pub fn zero_of_own_tangent<T: Tangent<Tangent = T, Active = Yes>>(field: &T) -> T {
    field.zero_tangent()
}

/// The zero of a field that was taken for inactive by its spelling. The bound refuses an active
/// type of the same name, whose derivatives would otherwise be lost.
pub fn zero_of_inactive<T: Tangent<Active = No> + ?Sized>(field: &T) -> T::Tangent {
    field.zero_tangent()
}

/// `left + sign * right`.
#[track_caller]
pub fn add_tangents<T: Tangent>(mut left: T, right: &T, sign: f64) -> T {
    check_shape("the right operand", &left, right);
    flat::add_scaled(&mut left, &right.to_flat(), sign);
    left
}

/// `tangent * factor`.
pub fn scale_tangent<T: Tangent>(mut tangent: T, factor: f64) -> T {
    flat::scale(&mut tangent, factor);
    tangent
}
