//! The `Tangent` trait.

#[allow(missing_docs, reason = "it is exported by `__private` alone")]
mod activity;
mod derived;
mod flat;
mod impls;
mod locate;
mod objects;
mod shape;
mod walk;

pub(crate) use impls::inactive;

pub(crate) use impls::functions::FunctionPointer;

use crate::stack::with_room;
use activity::Activity;
use std::fmt::Debug;
use walk::{Walker, WalkerMut};

pub(crate) mod private {
    pub use super::activity::*;
    pub use super::derived::*;
    pub use super::flat::{check_writable, flat_len, is_writable};
    pub use super::impls::NoTangent;
    pub use super::locate::float_path;
    pub use super::objects::{Parts, Rewriter, rewrite_object, unbounded};
    pub use super::shape::check_shape;
    pub use super::walk::*;
}

/// The type of the derivatives of a `T`.
///
/// ```
/// # use ad_runtime::prelude::*;
/// let slopes: TangentOf<&[f32]> = gradient!(|x: &[f32]| x[0] * x[1], &[2.0, 5.0]);
/// assert_eq!(slopes, vec![5.0, 2.0]);
/// ```
pub type TangentOf<T> = <T as Tangent>::Tangent;

/// A type that derivatives can be taken of, and with respect to.
///
/// Floats, and whatever holds them, are *active*. Integers, strings and the like are *inactive*:
/// they take no space in a tangent, and these methods pass over them. Implement the trait with
/// `#[derive(Tangent)]`.
///
/// ```
/// use ad_runtime::prelude::*;
///
/// #[derive(Tangent)]
/// struct Line { slope: f64, offset: f64, label: String }
///
/// let mut line = Line { slope: 2.0, offset: 1.0, label: "fit".into() };
/// let mut direction = line.zero_tangent();
/// direction.slope = 1.0;
/// line.move_along(&direction, 0.5);
/// assert_eq!(line.to_flat(), [2.5, 1.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `Tangent`",
    label = "derive `Tangent` for this type, or make it a constant with `#[tangent(skip)]`"
)]
pub trait Tangent {
    /// The type of its derivatives.
    type Tangent: Tangent<Tangent = Self::Tangent, Active = Self::Active>
        + Clone
        + Debug
        + PartialEq;

    /// Whether it can hold an active float.
    #[doc(hidden)]
    type Active: Activity;

    /// Whether it is `f32` or `f64`, whose shadow has no block.
    #[doc(hidden)]
    const IS_FLOAT: bool = false;

    /// Whether the type alone settles its lengths, variants and keys.
    #[doc(hidden)]
    const IS_FIXED: bool = Self::IS_FLOAT;

    /// A zero of this value's shape. Set its fields to make a direction.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// assert_eq!((1.5, vec![2.0, 3.0]).zero_tangent(), (0.0, vec![0.0, 0.0]));
    /// ```
    fn zero_tangent(&self) -> Self::Tangent;

    /// Adds `step * direction` to the active floats.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let mut x = [1.0, 2.0];
    /// x.move_along(&[10.0, 0.0], 0.5);
    /// assert_eq!(x, [6.0, 2.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// Before anything is written, if `direction` differs from this value in a length, a variant
    /// or a key, or if an active float is behind a `&`, or an `Rc` or `Arc` that is shared.
    #[track_caller]
    fn move_along(&mut self, direction: &Self::Tangent, step: f64) {
        shape::check_shape("the direction", self, direction);
        flat::check_writable("move_along", self);
        flat::add_scaled(self, &direction.to_flat(), step);
    }

    /// The active floats in field order, with matrices by column and maps by sorted key.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// assert_eq!((1.5, "label", [2.0, 3.0]).to_flat(), [1.5, 2.0, 3.0]);
    /// ```
    fn to_flat(&self) -> Vec<f64> {
        flat::gather(self)
    }

    /// Overwrites the active floats, in the order of [`to_flat`](Self::to_flat).
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// let mut x = (1.5, "label", [2.0, 3.0]);
    /// x.set_flat(&[4.0, 5.0, 6.0]);
    /// assert_eq!(x, (4.0, "label", [5.0, 6.0]));
    /// ```
    ///
    /// # Panics
    ///
    /// Before anything is written, if `values` has the wrong length, or if an active float is
    /// behind a `&`, or an `Rc` or `Arc` that is shared.
    #[track_caller]
    fn set_flat(&mut self, values: &[f64]) {
        let (given, needed) = (values.len(), flat::flat_len(self));
        assert!(
            given == needed,
            "the slice given to `set_flat` has length {given}, but {needed} is needed"
        );
        flat::check_writable("set_flat", self);
        flat::overwrite(self, values);
    }

    /// Shows the walker this value's parts, in flat order.
    #[doc(hidden)]
    fn walk(&self, walker: &mut impl Walker);

    /// Lets the walker change this value's active floats, in flat order.
    #[doc(hidden)]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut);

    /// Its length, if it is just a sequence of floats.
    #[doc(hidden)]
    #[inline]
    fn sequence_len(&self) -> Option<usize> {
        None
    }

    // The slice hooks stand in for specialisation: `f64` overrides them to work in bulk.

    #[doc(hidden)]
    fn zero_tangents(items: &[Self]) -> Vec<Self::Tangent>
    where
        Self: Sized,
    {
        with_room(|| items.iter().map(Self::zero_tangent).collect())
    }

    #[doc(hidden)]
    fn walk_slice(items: &[Self], walker: &mut impl Walker)
    where
        Self: Sized,
    {
        with_room(|| walker.items(items.iter()));
    }

    #[doc(hidden)]
    fn walk_slice_mut(items: &mut [Self], walker: &mut impl WalkerMut)
    where
        Self: Sized,
    {
        with_room(|| items.iter_mut().for_each(|item| item.walk_mut(walker)));
    }
}
