//! The `?` operator, whose own traits are not stable, and a `return` inside a macro.

use super::probe::{Probe, answers};
use crate::flag::{Flag, No, Settled, Yes};
use crate::mode::Mode;
use crate::shadow::Shadow;
use crate::tangent::Tangent;
use std::any::type_name;
use std::convert::Infallible;
use std::ops::ControlFlow;
use std::task::{Context, Poll, Waker};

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

impl<B, C> Fallible for ControlFlow<B, C> {
    type Output = C;
    type Failure = ControlFlow<B, Infallible>;

    #[inline]
    fn branch(self) -> Result<C, Self::Failure> {
        match self {
            ControlFlow::Continue(value) => Ok(value),
            ControlFlow::Break(value) => Err(ControlFlow::Break(value)),
        }
    }
}

impl<B, C> FromFailure<ControlFlow<B, Infallible>> for ControlFlow<B, C> {
    #[inline]
    fn from_failure(ControlFlow::Break(value): ControlFlow<B, Infallible>) -> Self {
        ControlFlow::Break(value)
    }

    fn shadow<'t, M: Mode>(&self, shadow: Shadow<'t, M>) -> Shadow<'t, M> {
        shadow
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

/// What a statement gives to `return`, if it does. Unlike a closure, an `async` block can stop
/// without a value of that type.
#[doc(hidden)]
#[macro_export]
macro_rules! __ad_returned {
    ($($statement:tt)*) => {
        $crate::__private::poll_once(async {
            $($statement)*;
            ::core::future::pending().await
        })
    };
}
pub use crate::__ad_returned as returned;

#[inline]
pub fn poll_once<R>(future: impl Future<Output = R>) -> Option<R> {
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

// Whether what such a macro returns is a failure that keeps no derivative, if it is one at all.
answers! { is_plain_failure:
    0 [T, E: Tangent<Active: Settled>] Option<Result<T, E>> => <E::Active as Flag>::Not;
    1 [T, E: Tangent] Option<Result<T, E>> => No;
    2 [T, E] Option<Result<T, E>> => Yes;
    3 [T] Option<Option<T>> => Yes;
    4 [T] T => No;
}

/// Checks what a `bail!` returns, if the flag says that it has read an active value.
pub trait Failing<R> {
    #[track_caller]
    fn only_failure(self, returned: Option<R>) -> Option<R>;
}

impl<R> Failing<R> for No {
    #[inline]
    fn only_failure(self, returned: Option<R>) -> Option<R> {
        returned
    }
}

const NOT_A_FAILURE: &str = "a derivative cannot flow through a `bail!` or an `ensure!` that \
    returns a value: put `#[differentiate]` on that macro";

impl<T, E> Failing<Result<T, E>> for Yes {
    #[inline]
    fn only_failure(self, returned: Option<Result<T, E>>) -> Option<Result<T, E>> {
        assert!(!matches!(returned, Some(Ok(_))), "{NOT_A_FAILURE}");
        returned
    }
}

impl<T> Failing<Option<T>> for Yes {
    #[inline]
    fn only_failure(self, returned: Option<Option<T>>) -> Option<Option<T>> {
        assert!(!matches!(returned, Some(Some(_))), "{NOT_A_FAILURE}");
        returned
    }
}
