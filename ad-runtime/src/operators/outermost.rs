//! Operators in plain code. The macros expand the body in place, between a `Run`'s start and end.

use super::arguments::{Abscissa, Direction, Objective, descend};
use super::body::{Frame, Inputs};
use crate::mode::{Forward, Mode, Reverse, Tail};
use crate::number::{CurvatureOnly, Number};
use crate::order::{Base, First};
use crate::pullback::{Call, Outcome, Pullback};
use crate::seeds::{Seeded, each_float, tangent_with};
use crate::shadow::Source;
use crate::tangent::Tangent;
use crate::tangent::private::check_shape;

/// One operator call. `G` is a zero of the point's tangent, where one is needed.
pub struct Run<'t, M: Mode, G> {
    inputs: Inputs<'t, M, 1>,
    frame: &'t Frame<'t, M, 1>,
    point: Seeded<'t, M>,
    gradient: G,
}

impl<'t, M: Mode, G> Run<'t, M, G> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(
        frame: &'t Frame<'t, M, 1>,
        at: &impl Tangent,
        gradient: G,
        tails: impl FnMut() -> Tail<M>,
    ) -> Self {
        let (start, point) = (frame.cx().mark(), frame.seed(at, tails));
        Run { inputs: Inputs::new(frame.cx(), start, [point.source]), frame, point, gradient }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call(&self) -> Call<'t, M, 1> {
        self.inputs.call()
    }

    /// Runs the backward sweep of an objective.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn descend<Y: Objective>(&self, outcome: Outcome<'t, M, Y, impl Pullback<'t, M, 1>>) -> Y {
        self.inputs.sweep_now(&self.frame.result, outcome, descend).0
    }
}

/// Turns a negative zero, which only shows the order of some sums, into a positive one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn tidy(slope: f64) -> f64 {
    slope + 0.0
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
fn along<'t, M: Mode<Order = First>, X: Tangent, G>(
    frame: &'t Frame<'t, M, 1>,
    at: &X,
    direction: &(impl Tangent + ?Sized),
    gradient: G,
) -> Run<'t, M, G> {
    check_shape("the direction", at, direction);
    let floats = frame.cx().tape().floats(direction, Source::<Forward<Base>>::CONSTANT);
    let mut floats = floats.iter();
    Run::new(
        frame,
        at,
        gradient,
        #[cfg_attr(not(debug_assertions), inline(always))]
        || ((), [floats.next().expect("the shapes agree").0]),
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_gradient<'t, X: Tangent>(
    frame: &'t Frame<'t, Reverse<Base>, 1>,
    at: &X,
) -> Run<'t, Reverse<Base>, X::Tangent> {
    Run::new(frame, at, at.zero_tangent(), || ())
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_gradient_into<'t, 'g, X: Tangent, G: Direction<X::Tangent> + ?Sized>(
    frame: &'t Frame<'t, Reverse<Base>, 1>,
    at: &X,
    buffer: &'g mut G,
) -> Run<'t, Reverse<Base>, &'g mut G> {
    check_shape("the gradient buffer", at, buffer);
    Run::new(frame, at, buffer, || ())
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_jvp<'t, X: Tangent>(
    frame: &'t Frame<'t, Forward<First>, 1>,
    at: &X,
    direction: &(impl Direction<X::Tangent> + ?Sized),
) -> Run<'t, Forward<First>, ()> {
    along(frame, at, direction, ())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_derivative<'t, X: Abscissa>(
    frame: &'t Frame<'t, Forward<First>, 1>,
    at: &X,
) -> Run<'t, Forward<First>, ()> {
    along(frame, at, &X::one(), ())
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn start_hvp<'t, X: Tangent>(
    frame: &'t Frame<'t, Reverse<First>, 1>,
    at: &X,
    direction: &(impl Direction<X::Tangent> + ?Sized),
) -> Run<'t, Reverse<First>, (X::Tangent, CurvatureOnly)> {
    along(frame, at, direction, (at.zero_tangent(), CurvatureOnly::begin()))
}

type Swept<'t, Y, P> = Outcome<'t, Reverse<Base>, Y, P>;

impl<'t, G: Tangent> Run<'t, Reverse<Base>, G> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn adjoints(mut self) -> G {
        self.point.read_into(&mut self.gradient, tidy);
        self.gradient
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gradient<Y: Objective>(
        self,
        outcome: Swept<'t, Y, impl Pullback<'t, Reverse<Base>, 1>>,
    ) -> Y::Gradient<G> {
        self.descend(outcome).gradient(self.adjoints())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value_and_gradient<Y: Objective>(
        self,
        outcome: Swept<'t, Y, impl Pullback<'t, Reverse<Base>, 1>>,
    ) -> Y::Both<G> {
        self.descend(outcome).both(self.adjoints())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gradient_into<Y: Objective>(
        self,
        outcome: Swept<'t, Y, impl Pullback<'t, Reverse<Base>, 1>>,
    ) -> Y {
        let value = self.descend(outcome);
        self.adjoints();
        value
    }

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn vjp<Y: Tangent>(
        self,
        outcome: Swept<'t, Y, impl Pullback<'t, Reverse<Base>, 1>>,
        cotangent: &(impl Direction<Y::Tangent> + ?Sized),
    ) -> (Y, G) {
        check_shape("the cotangent", &outcome.0, cotangent);
        let weights = self.frame.cx().tape().floats(cotangent, Source::<Forward<Base>>::CONSTANT);
        let mut weights = weights.iter().map(|weight| weight.0);
        let (value, _) = self.inputs.sweep_now(
            &self.frame.result,
            outcome,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |value, source| {
                each_float(value, source, |_, float| {
                    float.add(weights.next().expect("the shapes agree"))
                });
            },
        );
        (value, self.adjoints())
    }
}

impl<'t> Run<'t, Forward<First>, ()> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn jvp<Y: Tangent, P>(
        self,
        (value, shadow, _): Outcome<'t, Forward<First>, Y, P>,
    ) -> (Y, Y::Tangent) {
        let floats = self.frame.cx().tape().floats(&value, shadow.source());
        let tangent = tangent_with(&value, floats.iter().map(|float| float.0.lane(0)));
        (value, tangent)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn derivative<Y: Tangent, P>(
        self,
        outcome: Outcome<'t, Forward<First>, Y, P>,
    ) -> Y::Tangent {
        self.jvp(outcome).1
    }
}

impl<'t, G: Tangent> Run<'t, Reverse<First>, (G, CurvatureOnly)> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hvp<Y: Objective>(
        mut self,
        outcome: Outcome<'t, Reverse<First>, Y, impl Pullback<'t, Reverse<First>, 1>>,
    ) -> Y::Gradient<G> {
        let value = self.descend(outcome);
        self.point.read_into(&mut self.gradient.0, |bar| tidy(bar.lane(0)));
        value.gradient(self.gradient.0)
    }
}
