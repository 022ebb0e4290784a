//! The `?` operator, whose own traits are not stable.

use crate::mode::Mode;
use crate::shadow::Shadow;
use std::any::type_name;
use std::convert::Infallible;

pub trait Fallible {
    type Output;
    type Failure;

    fn branch(self) -> Result<Self::Output, Self::Failure>;
}

pub trait FromFailure<F> {
    fn from_failure(failure: F) -> Self;

    /// The failure's shadow, where no conversion has changed its type.
    fn shadow<'t, M: Mode>(&self, shadow: Shadow<'t, M>) -> Shadow<'t, M>;
}

impl<T> Fallible for Option<T> {
    type Output = T;
    type Failure = Option<Infallible>;

    #[inline]
    fn branch(self) -> Result<T, Option<Infallible>> {
        self.ok_or(None)
    }
}

impl<T> FromFailure<Option<Infallible>> for Option<T> {
    #[inline]
    fn from_failure(_: Option<Infallible>) -> Self {
        None
    }

    fn shadow<'t, M: Mode>(&self, _: Shadow<'t, M>) -> Shadow<'t, M> {
        Shadow::CONSTANT
    }
}

impl<T, E> Fallible for Result<T, E> {
    type Output = T;
    type Failure = Result<Infallible, E>;

    #[inline]
    fn branch(self) -> Result<T, Result<Infallible, E>> {
        self.map_err(Err)
    }
}

impl<T, E, F: From<E>> FromFailure<Result<Infallible, E>> for Result<T, F> {
    #[inline]
    fn from_failure(Err(error): Result<Infallible, E>) -> Self {
        Err(error.into())
    }

    fn shadow<'t, M: Mode>(&self, shadow: Shadow<'t, M>) -> Shadow<'t, M> {
        if type_name::<E>() == type_name::<F>() { shadow } else { Shadow::CONSTANT }
    }
}

/// The value that `?` returns with, and its shadow.
#[inline]
pub fn fail<'t, M: Mode, F, R: FromFailure<F>>(
    failure: F,
    shadow: Shadow<'t, M>,
) -> (R, Shadow<'t, M>) {
    let value = R::from_failure(failure);
    let shadow = value.shadow(shadow);
    (value, shadow)
}
