//! The calling convention on erased shadows, which rules and closures have.
//!
//! The derivative of `fn f(a: A, b: B) -> R` is `fn(a: A, b: B, Call<2>) -> Outcome<R, P>`, where
//! `P` is a `Pullback<2>`: it turns the result's cotangent into those of the two arguments. These
//! cotangents matter for floats alone. Those of parts accumulate in blocks.

use crate::array::array;
use crate::mode::Mode;
use crate::number::Number;
use crate::shadow::{Adjoint, Cx, Link, Shadow, Source};
use crate::tape::Mark;

/// The last argument of a derivative: the shadows of the others.
#[derive(Clone, Copy)]
pub struct Call<'t, M: Mode, const N: usize> {
    pub cx: Cx<'t, M>,
    pub shadows: [Shadow<'t, M>; N],
}

/// Hides the lifetime of a `Call` from the elision rules, so the user's signature keeps its meaning.
pub trait Is<T> {
    fn itself(self) -> T;
}

impl<T> Is<T> for T {
    #[inline]
    fn itself(self) -> T {
        self
    }
}

/// Lets an `impl Trait` hold a lifetime without having to outlive it.
///
/// The bounds of one type differ in `N`, or the compiler would take their lifetimes for the same.
pub trait Captures<'t, const N: usize = 0> {}

impl<T: ?Sized, const N: usize> Captures<'_, N> for T {}

pub type Outcome<'t, M, R, P> = (R, Shadow<'t, M>, P);

pub trait Pullback<'t, M: Mode, const N: usize>: Copy + 't {
    /// The lifetime of `cx` is not `'t`. That would tie all that a backward sweep captures together,
    /// and the borrow checker takes cubic time over such ties.
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; N];
}

/// The pullback of a constant.
#[derive(Clone, Copy)]
pub struct Zero;

impl<'t, M: Mode, const N: usize> Pullback<'t, M, N> for Zero {
    #[inline]
    fn pull(self, _: Cx<'_, M>, _: M::Bar) -> [M::Bar; N] {
        [M::Bar::ZERO; N]
    }
}

/// A pullback that is a closure.
#[derive(Clone, Copy)]
pub struct Code<F>(pub(crate) F);

/// A pullback of any type. Functions that may be recursive return these.
#[derive(Clone, Copy)]
pub struct Erased<'t, M: Mode, const N: usize>(Option<&'t &'t Sweeper<'t, M, N>>);

type Sweeper<'t, M, const N: usize> =
    dyn Fn(Cx<'_, M>, <M as Mode>::Bar) -> [<M as Mode>::Bar; N] + 't;

impl<'t, M: Mode, const N: usize> Pullback<'t, M, N> for Erased<'t, M, N> {
    #[inline]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; N] {
        self.0.map_or([M::Bar::ZERO; N], |code| code(cx, bar))
    }
}

/// A stretch of a long backward sweep, which changes the adjoints `A`.
#[derive(Clone, Copy)]
pub struct Segment<'t, M: Mode, A>(Option<&'t Stretch<'t, M, A>>);

type Stretch<'t, M, A> = dyn Fn(Cx<'_, M>, A) -> A + 't;

impl<M: Mode, A> Segment<'_, M, A> {
    #[inline]
    pub fn undo(self, cx: Cx<'_, M>, adjoints: A) -> A {
        let Some(code) = self.0 else { return adjoints };
        code(cx, adjoints)
    }
}

/// The pullback of a function that returns a closure or an iterator.
#[derive(Clone, Copy)]
pub struct Retyped<P>(pub P);

impl<'t, M: Mode, const N: usize, P: Pullback<'t, M, N>> Pullback<'t, M, N> for Retyped<P> {
    #[inline]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; N] {
        self.0.pull(cx, bar)
    }
}

/// The pullback of a function without `self` that has a skipped parameter.
#[derive(Clone, Copy)]
pub struct Skipping<P>(pub P);

impl<'t, M: Mode, const N: usize, P: Pullback<'t, M, N>> Pullback<'t, M, N> for Skipping<P> {
    #[inline]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; N] {
        self.0.pull(cx, bar)
    }
}

/// The pullback of a rule that works on `Source`s and leaves events.
#[derive(Clone, Copy)]
pub struct Deferred<'t, M: Mode, const N: usize> {
    arguments: [Adjoint<'t, M>; N],
    result: Adjoint<'t, M>,
    mark: Mark,
}

impl<'t, M: Mode, const N: usize> Pullback<'t, M, N> for Deferred<'t, M, N> {
    #[inline]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; N] {
        self.result.give(bar);
        cx.unwind(self.mark);
        take_each(self.arguments)
    }
}

/// What a rule written with `Call::defer` returns.
pub type Ruled<'t, M, R, const N: usize> = Outcome<'t, M, R, Deferred<'t, M, N>>;

impl<'t, M: Mode, const N: usize> Call<'t, M, N> {
    /// Gives each argument an adjoint of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sources(self) -> [Source<'t, M>; N] {
        self.cx.sources(self.shadows)
    }

    /// Runs a rule that only says how the result's shadow follows from the arguments'.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn defer<R>(
        self,
        rule: impl FnOnce(Cx<'t, M>, [Source<'t, M>; N]) -> (R, Source<'t, M>),
    ) -> Ruled<'t, M, R, N> {
        let (mark, sources) = (self.cx.mark(), self.sources());
        let (value, result) = rule(self.cx, sources);
        (value, result.shadow, Deferred::new(mark, sources, result))
    }
}

impl<'t, M: Mode, const N: usize> Deferred<'t, M, N> {
    #[inline]
    pub fn new(mark: Mark, arguments: [Source<'t, M>; N], result: Source<'t, M>) -> Self {
        Deferred { arguments: adjoints(arguments), result: Adjoint(result.scalar), mark }
    }

    /// The same for a call that has the last argument first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn rotated(self) -> Self {
        Deferred {
            arguments: array!(Adjoint(None); |index| self.arguments[(index + N - 1) % N]),
            ..self
        }
    }
}

// These stand apart so that they are compiled once for each mode and length, not for each call.

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn adjoints<M: Mode, const N: usize>(
    sources: [Source<'_, M>; N],
) -> [Adjoint<'_, M>; N] {
    array!(Adjoint(None); |index| Adjoint(sources[index].scalar))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn shadows<M: Mode, const N: usize>(sources: [Source<'_, M>; N]) -> [Shadow<'_, M>; N] {
    array!(Shadow::CONSTANT; |index| sources[index].shadow)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn take_each<M: Mode, const N: usize>(adjoints: [Adjoint<'_, M>; N]) -> [M::Bar; N] {
    array!(M::Bar::ZERO; |index| adjoints[index].take())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn give_each<M: Mode, const N: usize>(adjoints: [Adjoint<'_, M>; N], bars: [M::Bar; N]) {
    for index in 0..N {
        adjoints[index].give(bars[index]);
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    #[inline]
    pub fn call<const N: usize>(self, shadows: [Shadow<'t, M>; N]) -> Call<'t, M, N> {
        Call { cx: self, shadows }
    }

    #[inline(always)]
    pub fn constant(self) -> Shadow<'t, M> {
        Shadow::CONSTANT
    }

    #[inline]
    pub fn opaque(self) -> Shadow<'t, M> {
        Shadow::OPAQUE
    }

    #[inline]
    pub fn closed_unless(self, captures_vary: bool) -> Shadow<'t, M> {
        Shadow::linked(if captures_vary { Link::OPAQUE } else { Link::CLOSED })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn erase<const N: usize>(self, pullback: impl Pullback<'t, M, N>) -> Erased<'t, M, N> {
        if !M::REVERSE {
            return Erased(None);
        }
        let code: &Sweeper<M, N> =
            self.tape().put(move |cx: Cx<'_, M>, bar| pullback.pull(cx, bar));
        Erased(Some(self.tape().put(code)))
    }

    #[inline]
    pub fn segment<A, F>(self, code: F) -> Segment<'t, M, A>
    where
        F: Fn(Cx<'_, M>, A) -> A + Copy + 't,
    {
        Segment(if M::REVERSE { Some(self.tape().put(code)) } else { None })
    }

    /// Calls a derivative on `Source`s, and leaves its pullback as an event.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn follow<const N: usize, R, P: Pullback<'t, M, N>>(
        self,
        arguments: [Source<'t, M>; N],
        derivative: impl FnOnce(Call<'t, M, N>) -> Outcome<'t, M, R, P>,
    ) -> (R, Source<'t, M>) {
        let (value, shadow, pullback) = derivative(self.call(shadows(arguments)));
        (value, self.conclude(arguments, shadow, pullback))
    }

    /// Leaves a pullback as an event, and returns the result whose cotangent it will read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn conclude<const N: usize>(
        self,
        arguments: [Source<'t, M>; N],
        shadow: Shadow<'t, M>,
        pullback: impl Pullback<'t, M, N>,
    ) -> Source<'t, M> {
        let result = self.source(shadow);
        let (from, to) = (Adjoint(result.scalar), adjoints(arguments));
        self.event(move || give_each(to, pullback.pull(self, from.take())));
        result
    }
}
