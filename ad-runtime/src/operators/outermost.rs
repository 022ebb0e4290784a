//! Operators in plain code. The macros expand the body in place, between a `Run`'s start and end.

use super::arguments::{Abscissa, Direction, Objective};
use super::body::Frame;
use super::point::{BodyCall, BodyOutcome, BodyPull, Point, each_tangent};
use crate::flag::Flag;
use crate::mode::{Forward, Mode, Reverse};
use crate::number::{CurvatureOnly, Number};
use crate::order::{Base, First};
use crate::seeds::fill;
use crate::shadow::Source;
use crate::shape::Shape;
use crate::tangent::Tangent;
use crate::tangent::private::{check_shape, flat_len};
use crate::tape::Row;
use crate::typed::Hint;

/// One operator call. `G` is a zero of the point's tangent, where one is needed.
pub struct Run<'t, M: Mode, K: Shape, G> {
    point: Point<'t, M, K>,
    gradient: G,
}

impl<'t, M: Mode, K: Shape, G> Run<'t, M, K, G> {
    /// The hints are those of the point and of the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call<R: Shape>(&self, hints: (Hint<K>, Hint<R>)) -> BodyCall<'t, M, K, R> {
        self.point.call(hints)
    }
}

/// Turns a negative zero, which only shows the order of some sums, into a positive one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn tidy(slope: f64) -> f64 {
    slope + 0.0
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
fn along<'t, M: Mode<Order = First>, K: Shape, G>(
    frame: &'t Frame<'t, M, 1>,
    at: &impl Tangent,
    direction: &(impl Tangent + ?Sized),
    gradient: G,
) -> Run<'t, M, K, G> {
    check_shape("the direction", at, direction);
    let floats = frame.cx().tape().floats(direction, Source::<Forward<Base>>::CONSTANT);
    let mut floats = floats.iter();
    let point = Point::new(
        frame,
        at,
        #[cfg_attr(not(debug_assertions), inline(always))]
        || ((), [floats.next().expect("the shapes agree").0]),
    );
    Run { point, gradient }
}

type Swept = Reverse<Base>;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_gradient<'t, K: Shape, X: Tangent>(
    frame: &'t Frame<'t, Swept, 1>,
    at: &X,
) -> Run<'t, Swept, K, X::Tangent> {
    Run { point: Point::new(frame, at, || ()), gradient: at.zero_tangent() }
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_gradient_into<'t, 'g, K: Shape, X: Tangent, G: Direction<X::Tangent> + ?Sized>(
    frame: &'t Frame<'t, Swept, 1>,
    at: &X,
    buffer: &'g mut G,
) -> Run<'t, Swept, K, &'g mut G> {
    check_shape("the gradient buffer", at, buffer);
    Run { point: Point::new(frame, at, || ()), gradient: buffer }
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_jvp<'t, K: Shape, X: Tangent>(
    frame: &'t Frame<'t, Forward<First>, 1>,
    at: &X,
    direction: &(impl Direction<X::Tangent> + ?Sized),
) -> Run<'t, Forward<First>, K, ()> {
    along(frame, at, direction, ())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_derivative<'t, K: Shape, X: Abscissa>(
    frame: &'t Frame<'t, Forward<First>, 1>,
    at: &X,
) -> Run<'t, Forward<First>, K, ()> {
    along(frame, at, &X::one(), ())
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_hvp<'t, K: Shape, X: Tangent>(
    frame: &'t Frame<'t, Reverse<First>, 1>,
    at: &X,
    direction: &(impl Direction<X::Tangent> + ?Sized),
) -> Run<'t, Reverse<First>, K, (X::Tangent, CurvatureOnly)> {
    along(frame, at, direction, (at.zero_tangent(), CurvatureOnly::begin()))
}

impl<'t, K: Shape, G: Tangent> Run<'t, Swept, K, G> {
    /// Runs the backward sweep of an objective.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend<Y: Objective, R: Shape>(
        mut self,
        (value, shadow, pullback): BodyOutcome<'t, Swept, Y, R, impl BodyPull<'t, Swept, K, R>>,
    ) -> (Y, G) {
        let bar = self.point.descending(&value, shadow);
        self.point.sweep(&pullback, bar).read_into(&mut self.gradient, tidy);
        (value, self.gradient)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gradient<Y: Objective, R: Shape>(
        self,
        outcome: BodyOutcome<'t, Swept, Y, R, impl BodyPull<'t, Swept, K, R>>,
    ) -> Y::Gradient<G> {
        let (value, gradient) = self.descend(outcome);
        value.gradient(gradient)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value_and_gradient<Y: Objective, R: Shape>(
        self,
        outcome: BodyOutcome<'t, Swept, Y, R, impl BodyPull<'t, Swept, K, R>>,
    ) -> Y::Both<G> {
        let (value, gradient) = self.descend(outcome);
        value.both(gradient)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gradient_into<Y: Objective, R: Shape>(
        self,
        outcome: BodyOutcome<'t, Swept, Y, R, impl BodyPull<'t, Swept, K, R>>,
    ) -> Y {
        self.descend(outcome).0
    }

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn vjp<Y: Tangent, R: Shape>(
        mut self,
        (value, shadow, pullback): BodyOutcome<'t, Swept, Y, R, impl BodyPull<'t, Swept, K, R>>,
        cotangent: &(impl Direction<Y::Tangent> + ?Sized),
    ) -> (Y, G) {
        check_shape("the cotangent", &value, cotangent);
        let weights =
            self.point.frame.cx().tape().floats(cotangent, Source::<Forward<Base>>::CONSTANT);
        let bar = self.point.weighted(
            (&value, shadow),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index| weights[index].0,
        );
        self.point.sweep(&pullback, bar).read_into(&mut self.gradient, tidy);
        (value, self.gradient)
    }
}

impl<'t, K: Shape> Run<'t, Forward<First>, K, ()> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn jvp<Y: Tangent, R: Shape, P>(
        self,
        (value, shadow, _): BodyOutcome<'t, Forward<First>, Y, R, P>,
    ) -> (Y, Y::Tangent) {
        let (mut tangent, mut row) = (value.zero_tangent(), R::Floats::filled(0.0));
        let slopes = match R::Flat::IS_SET {
            true => row.items_mut(),
            false => self.point.frame.cx().tape().fill(flat_len(&value), |_| 0.0),
        };
        each_tangent(
            (&value, shadow),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index, number| slopes[index] = tidy(number.lane(0)),
        );
        fill(&mut tangent, slopes.iter().copied());
        (value, tangent)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn derivative<Y: Tangent, R: Shape, P>(
        self,
        outcome: BodyOutcome<'t, Forward<First>, Y, R, P>,
    ) -> Y::Tangent {
        self.jvp(outcome).1
    }
}

impl<'t, K: Shape, G: Tangent> Run<'t, Reverse<First>, K, (G, CurvatureOnly)> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hvp<Y: Objective, R: Shape>(
        mut self,
        (value, shadow, pullback): BodyOutcome<
            't,
            Reverse<First>,
            Y,
            R,
            impl BodyPull<'t, Reverse<First>, K, R>,
        >,
    ) -> Y::Gradient<G> {
        let bar = self.point.descending(&value, shadow);
        self.point.sweep(&pullback, bar).read_into(&mut self.gradient.0, |bar| tidy(bar.lane(0)));
        value.gradient(self.gradient.0)
    }
}
