//! Operators in plain code. The macros expand the body in place, between a `Run`'s start and end.

use super::arguments::{Abscissa, Direction, Objective};
use crate::mode::{Forward, Mode, Reverse};
use crate::number::{Dual, Number};
use crate::order::{Base, First, Order};
use crate::pullback::{Call, Outcome, Pullback};
use crate::seeds::{Seeded, each_float, tangent_with};
use crate::shadow::{Cx, Source};
use crate::tangent::Tangent;
use crate::tangent::private::check_shape;
use crate::tape::{Mark, Tape};

/// One operator call. `G` is a zero of the point's tangent, where one is needed.
pub struct Run<'t, M: Mode, G> {
    cx: Cx<'t, M>,
    start: Mark,
    point: Seeded<'t, M>,
    gradient: G,
}

impl<'t, M: Mode, G> Run<'t, M, G> {
    #[inline]
    fn new(tape: &'t Tape, gradient: G, seed: impl FnOnce(Cx<'t, M>) -> Seeded<'t, M>) -> Self {
        let cx = Cx::new(tape);
        Run { cx, start: cx.mark(), point: seed(cx), gradient }
    }

    #[inline]
    pub fn call(&self) -> Call<'t, M, 1> {
        self.cx.call([self.point.source.shadow])
    }

    #[inline]
    fn conclude<Y>(
        &self,
        (value, shadow, pullback): Outcome<'t, M, Y, impl Pullback<'t, M, 1>>,
    ) -> (Y, Source<'t, M>) {
        (value, self.cx.conclude([self.point.source], shadow, pullback))
    }
}

impl<'t, O: Order, G> Run<'t, Reverse<O>, G> {
    #[inline]
    fn sweep(&self) {
        self.cx.unwind(self.start);
    }

    /// Runs the backward sweep of an objective.
    #[inline]
    fn descend<Y: Objective>(
        &self,
        outcome: Outcome<'t, Reverse<O>, Y, impl Pullback<'t, Reverse<O>, 1>>,
    ) -> Y {
        let (value, source) = self.conclude(outcome);
        value.loss(source).add(Number::constant(1.0));
        self.sweep();
        value
    }
}

/// Turns a negative zero, which only shows the order of some sums, into a positive one.
#[inline]
fn tidy(slope: f64) -> f64 {
    slope + 0.0
}

#[track_caller]
#[inline]
fn along<'t, M: Mode<Order = First>, X: Tangent, G>(
    tape: &'t Tape,
    at: &X,
    direction: &(impl Tangent + ?Sized),
    gradient: G,
) -> Run<'t, M, G> {
    check_shape("the direction", at, direction);
    let floats = tape.floats(direction, Source::<Forward<Base>>::CONSTANT);
    let numbers = floats.iter().map(|&(tangent, _)| Dual(0.0, [tangent]));
    Run::new(tape, gradient, |cx| Seeded::with(cx, at, numbers))
}

#[inline]
pub fn start_gradient<'t, X: Tangent>(
    tape: &'t Tape,
    at: &X,
) -> Run<'t, Reverse<Base>, X::Tangent> {
    Run::new(tape, at.zero_tangent(), |cx| Seeded::new(cx, at, || ()))
}

#[track_caller]
#[inline]
pub fn start_gradient_into<'t, 'g, X: Tangent, G: Direction<X::Tangent> + ?Sized>(
    tape: &'t Tape,
    at: &X,
    buffer: &'g mut G,
) -> Run<'t, Reverse<Base>, &'g mut G> {
    check_shape("the gradient buffer", at, buffer);
    Run::new(tape, buffer, |cx| Seeded::new(cx, at, || ()))
}

#[track_caller]
#[inline]
pub fn start_jvp<'t, X: Tangent>(
    tape: &'t Tape,
    at: &X,
    direction: &(impl Direction<X::Tangent> + ?Sized),
) -> Run<'t, Forward<First>, ()> {
    along(tape, at, direction, ())
}

#[inline]
pub fn start_derivative<'t, X: Abscissa>(tape: &'t Tape, at: &X) -> Run<'t, Forward<First>, ()> {
    along(tape, at, &X::one(), ())
}

#[track_caller]
#[inline]
pub fn start_hvp<'t, X: Tangent>(
    tape: &'t Tape,
    at: &X,
    direction: &(impl Direction<X::Tangent> + ?Sized),
) -> Run<'t, Reverse<First>, X::Tangent> {
    along(tape, at, direction, at.zero_tangent())
}

type Swept<'t, Y, P> = Outcome<'t, Reverse<Base>, Y, P>;

impl<'t, G: Tangent> Run<'t, Reverse<Base>, G> {
    #[inline]
    fn adjoints(mut self) -> G {
        self.point.read_into(&mut self.gradient, tidy);
        self.gradient
    }

    #[inline]
    pub fn gradient<Y: Objective>(
        self,
        outcome: Swept<'t, Y, impl Pullback<'t, Reverse<Base>, 1>>,
    ) -> Y::Gradient<G> {
        self.descend(outcome).gradient(self.adjoints())
    }

    #[inline]
    pub fn value_and_gradient<Y: Objective>(
        self,
        outcome: Swept<'t, Y, impl Pullback<'t, Reverse<Base>, 1>>,
    ) -> Y::Both<G> {
        self.descend(outcome).both(self.adjoints())
    }

    #[inline]
    pub fn gradient_into<Y: Objective>(
        self,
        outcome: Swept<'t, Y, impl Pullback<'t, Reverse<Base>, 1>>,
    ) -> Y {
        let value = self.descend(outcome);
        self.adjoints();
        value
    }

    #[track_caller]
    #[inline]
    pub fn vjp<Y: Tangent>(
        self,
        outcome: Swept<'t, Y, impl Pullback<'t, Reverse<Base>, 1>>,
        cotangent: &(impl Direction<Y::Tangent> + ?Sized),
    ) -> (Y, G) {
        let (value, source) = self.conclude(outcome);
        check_shape("the cotangent", &value, cotangent);
        let weights = self.cx.tape().floats(cotangent, Source::<Forward<Base>>::CONSTANT);
        let mut weights = weights.iter().map(|weight| weight.0);
        each_float(&value, source, |_, float| float.add(weights.next().expect("the shapes agree")));
        self.sweep();
        (value, self.adjoints())
    }
}

impl<'t> Run<'t, Forward<First>, ()> {
    #[inline]
    pub fn jvp<Y: Tangent, P>(
        self,
        (value, shadow, _): Outcome<'t, Forward<First>, Y, P>,
    ) -> (Y, Y::Tangent) {
        let floats = self.cx.tape().floats(&value, shadow.source());
        let tangent = tangent_with(&value, floats.iter().map(|float| float.0.lane(0)));
        (value, tangent)
    }

    #[inline]
    pub fn derivative<Y: Tangent, P>(
        self,
        outcome: Outcome<'t, Forward<First>, Y, P>,
    ) -> Y::Tangent {
        self.jvp(outcome).1
    }
}

impl<'t, G: Tangent> Run<'t, Reverse<First>, G> {
    #[inline]
    pub fn hvp<Y: Objective>(
        mut self,
        outcome: Outcome<'t, Reverse<First>, Y, impl Pullback<'t, Reverse<First>, 1>>,
    ) -> Y::Gradient<G> {
        let value = self.descend(outcome);
        self.point.read_into(&mut self.gradient, |bar| tidy(bar.lane(0)));
        value.gradient(self.gradient)
    }
}
