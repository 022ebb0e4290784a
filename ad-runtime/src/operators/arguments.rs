//! The types that operators accept.

use crate::mode::Mode;
use crate::number::Number;
use crate::real::Primitive;
use crate::shadow::Source;
use crate::tangent::Tangent;

/// What may be given where a tangent of type `T` is expected.
#[diagnostic::on_unimplemented(message = "expected a tangent of type `{T}`, found `{Self}`")]
pub trait Direction<T>: Tangent {}

#[diagnostic::do_not_recommend]
impl<T: Tangent> Direction<T> for T {}
#[diagnostic::do_not_recommend]
impl<T: Tangent> Direction<Vec<T>> for [T] {}
#[diagnostic::do_not_recommend]
impl<T: Tangent, const N: usize> Direction<Vec<T>> for [T; N] {}

#[diagnostic::on_unimplemented(
    message = "`derivative!` needs a float as its point, not `{Self}`",
    note = "use `jvp!` for a derivative along a direction, or `gradient!` for all of them"
)]
pub trait Abscissa: Tangent<Tangent = Self> + Copy {
    fn one() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Primitive> Abscissa for T {
    fn one() -> T {
        T::__ad_literal(1.0, 1.0)
    }
}

/// What a body returns if it has a gradient.
#[diagnostic::on_unimplemented(
    message = "a gradient needs a body that returns a float, not `{Self}`",
    label = "this returns `{Self}`",
    note = "reduce the result to one float, or use `vjp!` or `jvp!`"
)]
pub trait Objective {
    /// `G`, in the wrapper of a fallible body.
    type Gradient<G>;
    /// The value and `G`, in the wrapper of a fallible body.
    type Both<G>;

    /// The float to differentiate. After a failure it is a constant.
    fn loss<'t, M: Mode>(&self, source: Source<'t, M>) -> Source<'t, M>;
    /// The value of that float.
    fn level(&self) -> Option<f64>;
    fn gradient<G>(self, gradient: G) -> Self::Gradient<G>;
    fn both<G>(self, gradient: G) -> Self::Both<G>;
}

/// Starts the backward sweep of an objective.
#[inline]
pub(super) fn descend<M: Mode>(value: &impl Objective, source: Source<'_, M>) {
    value.loss(source).add(Number::constant(1.0));
}

macro_rules! infallible {
    ($([$($generics:tt)*] $type:ty, |$value:ident, $source:ident| $float:expr, $loss:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Objective for $type {
            type Gradient<G> = G;
            type Both<G> = (Self, G);

            fn loss<'t, M: Mode>(&self, $source: Source<'t, M>) -> Source<'t, M> {
                $loss
            }

            fn level(&self) -> Option<f64> {
                let $value = self;
                Some($float.number())
            }

            fn gradient<G>(self, gradient: G) -> G {
                gradient
            }

            fn both<G>(self, gradient: G) -> (Self, G) {
                (self, gradient)
            }
        }
    )*};
}

infallible! {
    [T: Primitive] T, |value, source| value, source;
    [T: Primitive, Extra] (T, Extra), |value, source| value.0, source.part(0);
}

macro_rules! fallible {
    ($($wrapper:ident $(<$error:ident>)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Y: Objective $(, $error)?> Objective for $wrapper<Y $(, $error)?> {
            type Gradient<G> = $wrapper<Y::Gradient<G> $(, $error)?>;
            type Both<G> = $wrapper<Y::Both<G> $(, $error)?>;

            fn loss<'t, M: Mode>(&self, source: Source<'t, M>) -> Source<'t, M> {
                self.iter().next().map_or(Source::CONSTANT, |value| value.loss(source.part(0)))
            }

            fn level(&self) -> Option<f64> {
                self.iter().next()?.level()
            }

            fn gradient<G>(self, gradient: G) -> Self::Gradient<G> {
                self.map(|value| value.gradient(gradient))
            }

            fn both<G>(self, gradient: G) -> Self::Both<G> {
                self.map(|value| value.both(gradient))
            }
        }
    )*};
}
fallible!(Option, Result<E>);

#[diagnostic::on_unimplemented(
    message = "the point of this operator has to be `Clone`, and `{Self}` is not",
    note = "the body runs several times: pass a shared reference, such as `&x`"
)]
pub trait Repeatable: Tangent + Clone {}

#[diagnostic::do_not_recommend]
impl<T: Tangent + Clone> Repeatable for T {}

/// What a body returns if it has a Hessian.
#[diagnostic::on_unimplemented(
    message = "a Hessian needs a body that returns a float, not `{Self}`",
    note = "reduce the result to one float, or unwrap it"
)]
#[cfg(feature = "nalgebra")]
pub trait Infallible: Objective {}

#[cfg(feature = "nalgebra")]
#[diagnostic::do_not_recommend]
impl<Y: Objective<Gradient<()> = ()>> Infallible for Y {}
