//! The `?` operator, whose traits are not stable.

use std::convert::Infallible;
use std::ops::ControlFlow;

pub trait Attempt {
    type Output;
    type Failure;

    fn split(self) -> ControlFlow<Self::Failure, Self::Output>;
}

pub trait Failed<Failure> {
    fn failed(failure: Failure) -> Self;
}

impl<T> Attempt for Option<T> {
    type Output = T;
    type Failure = Option<Infallible>;

    #[inline(always)]
    fn split(self) -> ControlFlow<Self::Failure, T> {
        self.map_or(ControlFlow::Break(None), ControlFlow::Continue)
    }
}

impl<T, E> Attempt for Result<T, E> {
    type Output = T;
    type Failure = Result<Infallible, E>;

    #[inline(always)]
    fn split(self) -> ControlFlow<Self::Failure, T> {
        self.map_or_else(|error| ControlFlow::Break(Err(error)), ControlFlow::Continue)
    }
}

impl<T> Failed<Option<Infallible>> for Option<T> {
    #[inline(always)]
    fn failed(_: Option<Infallible>) -> Self {
        None
    }
}

impl<T, E, F: From<E>> Failed<Result<Infallible, E>> for Result<T, F> {
    #[inline(always)]
    fn failed(Err(error): Result<Infallible, E>) -> Self {
        Err(error.into())
    }
}
