//! `f32` and `f64`: their rules, and code that is generic over them.

pub mod arithmetic;
pub mod methods;
pub mod numeral;
mod powers;
pub mod slopes;

use crate::dispatch::{Additive, Operand};
use crate::flag::Yes;
use crate::shape::{Float, Shaped};
use crate::structure::Carrier;
use crate::tangent::Tangent;
use methods::FloatValues;
use std::fmt::{Debug, Display, LowerExp};
use std::iter::{Product, Sum};
use std::ops::{AddAssign, DivAssign, MulAssign, RemAssign, SubAssign};

/// `f32` or `f64`. A derivative adds this bound to a type parameter that is bounded by `Float`, so
/// its own methods have names that cannot clash.
#[diagnostic::on_unimplemented(
    message = "only `f32` and `f64` can be differentiated, not `{Self}`",
    note = "if `{Self}` is a type parameter, bound it by `ad_runtime::Real`"
)]
pub trait Primitive:
    Operand<Float = Yes>
    + FloatValues
    + numeral::Numeral
    + numeral::Widening
    + Tangent<Tangent = Self, Active = Yes>
    + Carrier
    + Shaped<Shape = Float>
    + Additive
    + AddAssign
    + MulAssign
    + for<'a> AddAssign<&'a Self>
    + for<'a> MulAssign<&'a Self>
    + Debug
    + PartialOrd
    + Send
    + Sync
    + 'static
{
    /// The literal `narrow` or `wide`, whichever has this type.
    fn __ad_literal(narrow: f32, wide: f64) -> Self;
}

impl Additive for f32 {}
impl Additive for f64 {}

impl Primitive for f32 {
    #[inline(always)]
    fn __ad_literal(narrow: f32, _: f64) -> f32 {
        narrow
    }
}

impl Primitive for f64 {
    #[inline(always)]
    fn __ad_literal(_: f32, wide: f64) -> f64 {
        wide
    }
}

/// `f32` or `f64`, for functions that are generic over both.
///
/// It has what [`num_traits::Float`] has, the assigning operators, `Sum` and `Product`. A project's
/// own scalar trait needs either `#[differentiate]` or `Real` as a supertrait.
///
/// ```
/// use ad_runtime::prelude::*;
///
/// #[differentiate]
/// fn softplus<T: Real>(x: T) -> T {
///     (T::from_f64(1.0) + x.exp()).ln()
/// }
///
/// assert_eq!(gradient!(softplus, 0.0_f32), 0.5);
/// ```
pub trait Real:
    Primitive
    + num_traits::Float
    + SubAssign
    + DivAssign
    + RemAssign
    + Sum
    + for<'a> Sum<&'a Self>
    + Product
    + for<'a> Product<&'a Self>
    + Default
    + Display
    + LowerExp
{
    /// The nearest value of this type.
    ///
    /// ```
    /// # use ad_runtime::prelude::*;
    /// assert_eq!(f32::from_f64(0.1), 0.1_f32);
    /// ```
    #[inline]
    fn from_f64(value: f64) -> Self {
        Self::__ad_literal(value as f32, value)
    }
}

impl Real for f32 {}
impl Real for f64 {}

/// Marks a constant as a float of the type that the context asks for.
#[inline]
pub fn __ad_float<T: Primitive>(value: f64) -> T {
    T::__ad_literal(value as f32, value)
}
