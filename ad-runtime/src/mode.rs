//! The type parameter of generated code: which sweeps run, and at what order.

use crate::flag::{Flag, No, Yes};
use crate::number::{Dual, Number, Void};
use crate::order::{AnyOrder, ByOrder, NumberOf, Order};
use std::marker::PhantomData;

/// For how many inputs one run of a formula finds slopes.
pub const SLOPES: usize = 4;

pub trait Mode: Copy + 'static {
    type Order: Order;
    /// A cotangent, or anything else that only the backward sweep needs.
    type Bar: Number;
    /// How a forward-mode operator runs inside this mode.
    type Along: Embedding<Self>;
    /// How a reverse-mode operator runs inside this mode.
    type Against: Embedding<Self>;
    /// What a formula runs at: a `Jet`, with a level for slopes if the backward sweep needs them.
    type Sloped: Number;
    type IsReverse: Flag;
    const REVERSE: bool = Self::IsReverse::IS_SET;

    fn any<F: ByMode>(value: F::At<Self>) -> AnySweep<F>;

    /// A formula's input, whose slopes go to `lane`.
    fn sloped(number: Jet<Self>, lane: Option<usize>) -> Self::Sloped;
    fn slopes(number: Self::Sloped) -> (Jet<Self>, [Self::Bar; SLOPES]);
    fn keep(number: Jet<Self>) -> Self::Bar;
    fn recall(bar: Self::Bar) -> Jet<Self>;
}

/// A float with all its tangents.
pub type Jet<M> = NumberOf<<M as Mode>::Order>;
pub type Tail<M> = <<M as Mode>::Order as Order>::Tail;

/// The forward sweep alone. It records nothing.
#[derive(Clone, Copy)]
pub struct Forward<O>(PhantomData<O>);

/// The forward sweep, and then the backward sweep.
#[derive(Clone, Copy)]
pub struct Reverse<O>(PhantomData<O>);

impl<O: Order> Mode for Forward<O> {
    type Order = O;
    type Bar = Void;
    type Along = Raised<Forward<O::Next>>;
    type Against = Level<Reverse<O>>;
    type Sloped = O::Number;
    type IsReverse = No;

    #[inline]
    fn any<F: ByMode>(value: F::At<Self>) -> AnySweep<F> {
        AnySweep::Forward(O::any(value))
    }

    #[inline]
    fn sloped(number: O::Number, _: Option<usize>) -> O::Number {
        number
    }

    #[inline]
    fn slopes(number: O::Number) -> (O::Number, [Void; SLOPES]) {
        (number, [Void; SLOPES])
    }

    #[inline]
    fn keep(_: O::Number) -> Void {
        Void
    }

    #[inline]
    fn recall(_: Void) -> O::Number {
        Number::ZERO
    }
}

impl<O: Order> Mode for Reverse<O> {
    type Order = O;
    type Bar = O::Number;
    type Along = Raised<Reverse<O::Next>>;
    type Against = Raised<Reverse<O::Next>>;
    type Sloped = Dual<O::Number, SLOPES>;
    type IsReverse = Yes;

    #[inline]
    fn any<F: ByMode>(value: F::At<Self>) -> AnySweep<F> {
        AnySweep::Reverse(O::any(value))
    }

    #[inline]
    fn sloped(number: O::Number, lane: Option<usize>) -> Self::Sloped {
        Number::from_lanes(number, |other| Number::constant(f64::from(lane == Some(other))))
    }

    #[inline]
    fn slopes(Dual(number, slopes): Self::Sloped) -> (O::Number, [O::Number; SLOPES]) {
        (number, slopes)
    }

    #[inline(always)]
    fn keep(number: O::Number) -> O::Number {
        number
    }

    #[inline(always)]
    fn recall(bar: O::Number) -> O::Number {
        bar
    }
}

/// A type for each mode.
pub trait ByMode {
    type At<M: Mode>;
}

/// One of those, for code that cannot be generic.
pub enum AnySweep<F: ByMode> {
    Forward(AnyOrder<Forward<F>>),
    Reverse(AnyOrder<Reverse<F>>),
}

impl<F: ByMode> ByOrder for Forward<F> {
    type At<O: Order> = F::At<Forward<O>>;
}

impl<F: ByMode> ByOrder for Reverse<F> {
    type At<O: Order> = F::At<Reverse<O>>;
}

/// Carries the numbers of mode `M` into the mode of an operator inside it, and back.
pub trait Embedding<M: Mode> {
    type Inner: Mode;

    /// `value + ε tangent`.
    fn lift(value: Jet<M>, tangent: Jet<M>) -> Jet<Self::Inner>;
    fn split(number: Jet<Self::Inner>) -> (Jet<M>, Jet<M>);
}

/// The inner mode has one level more.
pub struct Raised<I>(PhantomData<I>);

/// The inner mode has the same order, so ε is zero.
pub struct Level<I>(PhantomData<I>);

impl<M: Mode, I: Mode<Order = <M::Order as Order>::Next>> Embedding<M> for Raised<I> {
    type Inner = I;

    #[inline]
    fn lift(value: Jet<M>, tangent: Jet<M>) -> Jet<I> {
        M::Order::raise(value, tangent)
    }

    #[inline]
    fn split(number: Jet<I>) -> (Jet<M>, Jet<M>) {
        M::Order::unraise(number)
    }
}

impl<M: Mode, I: Mode<Order = M::Order>> Embedding<M> for Level<I> {
    type Inner = I;

    #[inline]
    fn lift(value: Jet<M>, _: Jet<M>) -> Jet<I> {
        value
    }

    #[inline]
    fn split(number: Jet<I>) -> (Jet<M>, Jet<M>) {
        (number, Number::ZERO)
    }
}

pub trait ForwardMode: Mode {}
pub trait ReverseMode: Mode {}

impl<O: Order> ForwardMode for Forward<O> {}
impl<O: Order> ReverseMode for Reverse<O> {}

/// A mode that `#[differentiate(forward)]` serves. `F` names the function in the error.
#[diagnostic::on_unimplemented(
    message = "`{F}` has no reverse version",
    label = "this needs reverse mode",
    note = "`{F}` is marked `#[differentiate(forward)]`: remove `forward`, or use only forward \
        mode here, such as `jacobian!(.., mode = forward)`"
)]
pub trait ForwardOnly<F: ?Sized>: ForwardMode {}

#[diagnostic::do_not_recommend]
impl<M: ForwardMode, F: ?Sized> ForwardOnly<F> for M {}

/// A mode that `#[differentiate(reverse)]` serves. `F` names the function in the error.
#[diagnostic::on_unimplemented(
    message = "`{F}` has no forward version",
    label = "this needs forward mode",
    note = "`{F}` is marked `#[differentiate(reverse)]`: remove `reverse`, or use only reverse \
        mode here, such as `jacobian!(.., mode = reverse)`"
)]
pub trait ReverseOnly<F: ?Sized>: ReverseMode {}

#[diagnostic::do_not_recommend]
impl<M: ReverseMode, F: ?Sized> ReverseOnly<F> for M {}
