//! `from`, `into` and their kin. The target type is often inferred late, so a trait picks the rule.

use crate::flag::{No, Yes};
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

/// Needs a rule only if the flag says that the argument is active.
pub trait Converts<A, R> {
    fn convert<'t, M: Mode>(
        value: A,
        plain: impl FnOnce(A) -> R,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> (R, Source<'t, M>);
}

impl<A, R: Conversion<A>> Converts<A, R> for Yes {
    #[inline]
    fn convert<'t, M: Mode>(
        value: A,
        plain: impl FnOnce(A) -> R,
        cx: Cx<'t, M>,
        source: Source<'t, M>,
    ) -> (R, Source<'t, M>) {
        R::convert(value, plain, cx, source)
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
