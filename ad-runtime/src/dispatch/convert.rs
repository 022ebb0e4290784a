//! `from`, `into` and their kin. The target type is often inferred late, so a trait picks the rule.

use crate::flag::{Flag, No, Yes};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::shadow::{Cx, Source};

/// The derivative of a conversion from `A`, which `plain` performs.
#[diagnostic::on_unimplemented(
    message = "the conversion from `{A}` to `{Self}` has no derivative",
    label = "an active value is converted here",
    note = "put `#[differentiate]` on the `From` impl, or wrap the value in `stop_gradient(..)`"
)]
pub trait Conversion<A>: Sized {
    fn convert<'t, M: Mode>(
        value: A,
        plain: impl FnOnce(A) -> Self,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> (Self, Source<'t, M>);
}

/// The same from the other side, which a derivative asks of a parameter that is `Into<R>`.
pub trait ConversionInto<R>: Sized {
    fn __ad_convert<'t, M: Mode>(
        self,
        plain: impl FnOnce(Self) -> R,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> (R, Source<'t, M>);
}

impl<A, R: Conversion<A>> ConversionInto<R> for A {
    #[inline]
    fn __ad_convert<'t, M: Mode>(
        self,
        plain: impl FnOnce(A) -> R,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> (R, Source<'t, M>) {
        R::convert(self, plain, cx, source)
    }
}

/// The derivative of a user's `Into<R>`. An impl of `Conversion` has no `self` for its body.
pub trait OwnInto<R>: Sized {
    fn own_into<'t, M: Mode>(self, cx: Cx<'t, M>, source: Source<'t, M>) -> (R, Source<'t, M>);
}

/// The derivative of a user's `TryFrom<A>`.
#[diagnostic::on_unimplemented(
    message = "the conversion from `{A}` to `{Self}` has no derivative",
    label = "an active value is converted here",
    note = "put `#[differentiate]` on the `TryFrom` impl, or wrap the value in `stop_gradient(..)`"
)]
pub trait TryConversion<A>: TryFrom<A> {
    fn try_convert<'t, M: Mode>(
        value: A,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> (Result<Self, Self::Error>, Source<'t, M>);
}

impl<A, T: TryConversion<A, Error = E>, E> Conversion<A> for Result<T, E> {
    #[inline]
    fn convert<'t, M: Mode>(
        value: A,
        _: impl FnOnce(A) -> Self,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> (Self, Source<'t, M>) {
        T::try_convert(value, cx, source)
    }
}

/// An `Option` or a `Result`.
#[diagnostic::on_unimplemented(
    message = "this method of `{Self}` is named like one of anyhow, but is another",
    note = "rename it, and put `#[differentiate]` on it"
)]
pub trait Wrapping<T> {}

impl<T> Wrapping<T> for Option<T> {}
impl<T, E> Wrapping<T> for Result<T, E> {}

/// A method such as anyhow's `context`, which keeps a payload and makes a new error.
#[inline]
pub fn rewrap<'t, M: Mode, A: Wrapping<T>, T, E>(
    _is_active: impl Flag,
    value: A,
    plain: impl FnOnce(A) -> Result<T, E>,
    call: Call<'t, M, 1>,
) -> Ruled<'t, M, Result<T, E>, 1> {
    call.defer(|_, [source]| match plain(value) {
        Ok(payload) => (Ok(payload), source),
        failure => (failure, Source::CONSTANT),
    })
}

/// Needs a rule only if the flag says that the argument is active.
pub trait Converts<A, R> {
    fn convert<'t, M: Mode>(
        value: A,
        plain: impl FnOnce(A) -> R,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> (R, Source<'t, M>);
}

impl<A: ConversionInto<R>, R> Converts<A, R> for Yes {
    #[inline]
    fn convert<'t, M: Mode>(
        value: A,
        plain: impl FnOnce(A) -> R,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> (R, Source<'t, M>) {
        value.__ad_convert(plain, cx, source)
    }
}

impl<A, R> Converts<A, R> for No {
    #[inline]
    fn convert<'t, M: Mode>(
        value: A,
        plain: impl FnOnce(A) -> R,
        _: Cx<'t, M>,
        _: Source<'t, M>,
    ) -> (R, Source<'t, M>) {
        (plain(value), Source::CONSTANT)
    }
}

#[inline]
pub fn convert<'t, M: Mode, F: Converts<A, R>, A, R>(
    _is_active: F,
    value: A,
    plain: impl FnOnce(A) -> R,
    call: Call<'t, M, 1>,
) -> Ruled<'t, M, R, 1> {
    call.defer(|cx, [source]| F::convert(value, plain, cx, source))
}
