//! The operators that need one pass.

use super::pass::{Pass, Results, Task, run};
use crate::number::{CurvatureOnly, Dual, Number};
use crate::operators::{Abscissa, Direction, Objective};
use crate::tangent::Tangent;
use crate::tangent::private::{WalkerMut, check_shape, flat_len};
use crate::typed::mode::{Forward, Mode, Reverse, Tangents};
use crate::typed::shape::Shaped;

pub(super) type Gradient = Reverse<f64>;
pub(super) type Along = Forward<Dual<f64, 1>>;
pub(super) type Curvature = Reverse<Dual<f64, 1>>;

/// Overwrites a tangent's floats.
#[inline]
fn fill(tangent: &mut (impl Tangent + ?Sized), floats: &[f64]) {
    struct Writer<'f>(&'f [f64]);

    impl WalkerMut for Writer<'_> {
        #[inline]
        fn float(&mut self, _: f64) -> f64 {
            *self.0.split_off_first().expect("a tangent has its value's shape")
        }

        #[inline]
        fn floats(&mut self, values: &mut [f64]) {
            let given = self.0.split_off(..values.len()).expect("a tangent has its value's shape");
            values.copy_from_slice(given);
        }
    }

    tangent.walk_mut(&mut Writer(floats));
}

/// A negative zero only shows the order of some sums.
#[inline(always)]
pub(super) fn unsigned_zero(slope: f64) -> f64 {
    slope + 0.0
}

/// Sweeps backwards into `buffer`, from these cotangents of the value's first floats. With a
/// direction, the buffer gets the derivative along that.
pub struct Backwards<'b, B: ?Sized> {
    cotangents: &'b [f64],
    direction: &'b [f64],
    buffer: &'b mut B,
}

impl<'b, B: Tangent + ?Sized> Backwards<'b, B> {
    /// An objective's float comes first in its flat order.
    #[inline(always)]
    fn descent(buffer: &'b mut B) -> Self {
        Backwards { cotangents: &[1.0], direction: &[], buffer }
    }

    #[inline(always)]
    fn sweep<M: Mode>(&mut self, results: &impl Results<M>, part: impl Fn(M::Number) -> f64) {
        let slopes = results.scratch(results.inputs());
        results.sweep(
            |index| self.cotangents.get(index).copied().unwrap_or(0.0),
            |index, bar| slopes[index] = unsigned_zero(part(bar)),
        );
        fill(self.buffer, slopes);
    }
}

impl<B: Tangent + ?Sized, Y> Task<Gradient, Y> for Backwards<'_, B> {
    #[inline(always)]
    fn tangents(&self, _: usize) {}

    #[inline(always)]
    fn finish(&mut self, _: &Y, results: &impl Results<Gradient>) {
        self.sweep(results, |bar| bar);
    }
}

impl<B: Tangent + ?Sized, Y> Task<Curvature, Y> for Backwards<'_, B> {
    #[inline(always)]
    fn tangents(&self, index: usize) -> Tangents<Curvature> {
        ((), [self.direction[index]])
    }

    #[inline(always)]
    fn finish(&mut self, _: &Y, results: &impl Results<Curvature>) {
        self.sweep(results, |bar| bar.lane(0));
    }
}

/// Gives the derivative of the value along a direction.
pub struct Forwards<'d, T> {
    direction: &'d [f64],
    tangent: Option<T>,
}

impl<T: Tangent, Y: Tangent<Tangent = T>> Task<Along, Y> for Forwards<'_, T> {
    #[inline(always)]
    fn tangents(&self, index: usize) -> Tangents<Along> {
        ((), [self.direction[index]])
    }

    #[inline(always)]
    fn finish(&mut self, value: &Y, results: &impl Results<Along>) {
        let slopes = results.scratch(flat_len(value));
        results.tangents(|index, ((), [slope])| slopes[index] = unsigned_zero(slope));
        fill(self.tangent.insert(value.zero_tangent()), slopes);
    }
}

#[inline(always)]
pub fn value_and_gradient<X: Shaped + Tangent, Y: Objective>(
    point: X,
    body: impl FnOnce(X, Pass<Gradient, X, Backwards<X::Tangent>>) -> Y,
) -> Y::Both<X::Tangent> {
    let mut gradient = point.zero_tangent();
    run(point, &mut Backwards::descent(&mut gradient), body).both(gradient)
}

#[inline(always)]
pub fn gradient<X: Shaped + Tangent, Y: Objective>(
    point: X,
    body: impl FnOnce(X, Pass<Gradient, X, Backwards<X::Tangent>>) -> Y,
) -> Y::Gradient<X::Tangent> {
    let mut gradient = point.zero_tangent();
    run(point, &mut Backwards::descent(&mut gradient), body).gradient(gradient)
}

#[track_caller]
#[inline(always)]
pub fn gradient_into<X: Shaped + Tangent, Y: Objective, B: Direction<X::Tangent> + ?Sized>(
    point: X,
    buffer: &mut B,
    body: impl FnOnce(X, Pass<Gradient, X, Backwards<B>>) -> Y,
) -> Y {
    check_shape("the gradient buffer", &point, buffer);
    run(point, &mut Backwards::descent(buffer), body)
}

#[track_caller]
#[inline(always)]
pub fn vjp<X: Shaped + Tangent, Y: Tangent>(
    point: X,
    cotangent: &(impl Direction<Y::Tangent> + ?Sized),
    body: impl FnOnce(X, Pass<Gradient, X, Backwards<X::Tangent>>) -> Y,
) -> (Y, X::Tangent) {
    let (mut gradient, cotangents) = (point.zero_tangent(), &cotangent.to_flat());
    let value =
        run(point, &mut Backwards { cotangents, ..Backwards::descent(&mut gradient) }, body);
    check_shape("the cotangent", &value, cotangent);
    (value, gradient)
}

#[track_caller]
#[inline(always)]
pub fn hvp<X: Shaped + Tangent, Y: Objective>(
    point: X,
    direction: &(impl Direction<X::Tangent> + ?Sized),
    body: impl FnOnce(X, Pass<Curvature, X, Backwards<X::Tangent>>) -> Y,
) -> Y::Gradient<X::Tangent> {
    check_shape("the direction", &point, direction);
    let (mut product, direction) = (point.zero_tangent(), &direction.to_flat());
    let _curvature = CurvatureOnly::begin();
    run(point, &mut Backwards { direction, ..Backwards::descent(&mut product) }, body)
        .gradient(product)
}

#[inline(always)]
fn along<X: Shaped, Y: Tangent>(
    point: X,
    direction: &[f64],
    body: impl FnOnce(X, Pass<Along, X, Forwards<Y::Tangent>>) -> Y,
) -> (Y, Y::Tangent) {
    let mut task = Forwards { direction, tangent: None };
    let value = run(point, &mut task, body);
    (value, task.tangent.expect("a body ends its pass"))
}

#[track_caller]
#[inline(always)]
pub fn jvp<X: Shaped + Tangent, Y: Tangent<Tangent = T>, T>(
    point: X,
    direction: &(impl Direction<X::Tangent> + ?Sized),
    body: impl FnOnce(X, Pass<Along, X, Forwards<T>>) -> Y,
) -> (Y, T) {
    check_shape("the direction", &point, direction);
    along(point, &direction.to_flat(), body)
}

#[inline(always)]
pub fn derivative<X: Shaped + Abscissa, Y: Tangent<Tangent = T>, T>(
    point: X,
    body: impl FnOnce(X, Pass<Along, X, Forwards<T>>) -> Y,
) -> T {
    along(point, &[1.0], body).1
}
