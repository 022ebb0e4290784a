//! A user's own `Iterator` and `IntoIterator`. Either becomes a `Traced`, which has std's rules.

use super::{Detour, Direct, detours};
use crate::dispatch::{ByValue, Probe, answers};
use crate::flag::{No, Yes};
use crate::iteration::{Pair, Positional, Traced};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::rules::collect::Extensible;
use crate::rules::parts::unpacked;
use crate::shadow::{Cx, Link, Shadow, Source};

/// The derivative of `Iterator::next`.
pub trait Stepping: Iterator {
    fn step<'t, M: Mode>(
        &mut self,
        cx: Cx<'t, M>,
        this: Source<'t, M>,
    ) -> Pair<'t, M, Option<Self::Item>>;
}

/// The derivative of `DoubleEndedIterator::next_back`.
#[diagnostic::on_unimplemented(
    message = "`next_back` has no derivative for `{Self}`",
    note = "put `#[differentiate]` on its `DoubleEndedIterator` impl"
)]
pub trait SteppingBack: Iterator {
    fn step_back<'t, M: Mode>(
        &mut self,
        cx: Cx<'t, M>,
        this: Source<'t, M>,
    ) -> Pair<'t, M, Option<Self::Item>>;
}

macro_rules! through_references {
    ($($trait:ident $method:ident),*) => {$(
        impl<I: $trait> $trait for &mut I {
            #[inline]
            fn $method<'t, M: Mode>(&mut self, cx: Cx<'t, M>, this: Source<'t, M>)
                -> Pair<'t, M, Option<I::Item>>
            {
                I::$method(self, cx, this)
            }
        }
    )*};
}
through_references!(Stepping step, SteppingBack step_back);

/// The items of such an iterator, each with its source.
pub struct Steps<'t, M: Mode, I> {
    cx: Cx<'t, M>,
    iterator: I,
    /// The link of a `&mut` to the iterator.
    place: Link<'t, M>,
}

impl<'t, M: Mode, I> Steps<'t, M, I> {
    #[inline]
    fn new(cx: Cx<'t, M>, iterator: I, shadow: Shadow<'t, M>) -> Self {
        Steps { cx, iterator, place: cx.home(shadow).place().collapsed() }
    }
}

impl<'t, M: Mode, I: Stepping> Iterator for Steps<'t, M, I> {
    type Item = Pair<'t, M, I::Item>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        unpacked(self.iterator.step(self.cx, Source::linked(self.place)))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iterator.size_hint()
    }
}

impl<M: Mode, I: Stepping + SteppingBack> DoubleEndedIterator for Steps<'_, M, I> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        unpacked(self.iterator.step_back(self.cx, Source::linked(self.place)))
    }
}

impl<M: Mode, I: Stepping + ExactSizeIterator> ExactSizeIterator for Steps<'_, M, I> {}

/// The derivative of `IntoIterator::into_iter`.
pub trait OwnItems: IntoIterator {
    fn own_items<'t, M: Mode>(
        self,
        cx: Cx<'t, M>,
        this: Source<'t, M>,
    ) -> impl Iterator<Item = Pair<'t, M, Self::Item>>;
}

/// The flag `known` of what an annotated `into_iter` returns.
#[diagnostic::on_unimplemented(
    message = "this `into_iter` returns an iterator that has no derivative",
    note = "put `#[differentiate]` on its `Iterator` impl"
)]
pub trait HasItems {}

impl HasItems for Yes {}

pub fn require_items(_: impl HasItems) {}

/// How a `for` loop starts on an `I: Stepping`, and on a `C: OwnItems`.
#[derive(Clone, Copy, Default)]
pub struct BySteps {
    pub known: Yes,
}

#[derive(Clone, Copy, Default)]
pub struct ByOwnItems {
    pub known: Yes,
}

answers! { iteration:
    2 [I: Stepping] I => BySteps;
    3 [C: OwnItems] C => ByOwnItems;
}

impl BySteps {
    #[inline]
    pub fn start<'t, M: Mode, I: Stepping>(
        self,
        iterator: I,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, Steps<'t, M, I>, 1> {
        call.defer(|cx, [this]| (Steps::new(cx, iterator, this.shadow), Source::CONSTANT))
    }
}

impl ByOwnItems {
    #[inline]
    pub fn start<'t, M: Mode, C: OwnItems>(
        self,
        container: C,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, impl Iterator<Item = Pair<'t, M, C::Item>>, 1> {
        call.defer(|cx, [this]| (container.own_items(cx, this), Source::CONSTANT))
    }
}

#[derive(Default)]
pub struct AsIterator;
pub struct AsContainer;

answers! { is_stepping:
    0 [I: Stepping] I => Yes;
    1 [T: ?Sized] T => No;
}

answers! { as_iterator:
    0 [I: Stepping] I => AsIterator;
    1 [C: OwnItems] C => Detour<AsContainer, C>;
    2 [T: ?Sized] T => Direct;
}

impl AsIterator {
    pub fn how<H>(&self, found: H) -> H {
        found
    }

    #[inline]
    pub fn wrap<'t, M: Mode, I: Stepping, const N: usize>(
        self,
        this: I,
        mut call: Call<'t, M, N>,
    ) -> (Traced<'t, M, Steps<'t, M, I>>, Call<'t, M, N>) {
        let (cx, shadow) = (call.cx, std::mem::replace(&mut call.shadows[0], Shadow::OPAQUE));
        (Traced { cx, pairs: Steps::new(cx, this, shadow) }, call)
    }
}

pub struct Container<C>(C);

detours! {
    [C] AsContainer, C => ByValue<Yes>, |this: C| -> Container<C> { Container(this) }
}

impl<C: OwnItems> Container<C> {
    #[inline]
    pub fn __ad_into_iter<'t, M: Mode>(
        self,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, Traced<'t, M, impl Iterator<Item = Pair<'t, M, C::Item>>>, 1> {
        call.defer(|cx, [this]| cx.trace(self.0.own_items(cx, this)))
    }
}

// How the argument of a method such as `zip` or `extend` reaches its rule, which knows only std's types.
answers! { as_argument:
    0 [T: Positional] T => AsItIs;
    1 [I: Stepping] I => Started<BySteps>;
    2 [C: OwnItems] C => Started<ByOwnItems>;
    3 [T: ?Sized] T => AsItIs;
}

answers! { is_extensible:
    0 [T: Extensible] T => Yes;
    1 [T: ?Sized] T => No;
}

#[derive(Default)]
pub struct AsItIs;

#[derive(Default)]
pub struct Started<Way>(Way);

/// Starts an argument, whose shadow it has taken out of the call.
pub struct Starter<'t, M: Mode, Way>(Cx<'t, M>, Shadow<'t, M>, Way);

impl AsItIs {
    #[inline(always)]
    pub fn prepare<C>(self, call: C) -> (Self, C) {
        (self, call)
    }

    /// Through an identity, an argument is still coerced and reborrowed.
    #[inline(always)]
    pub fn pass<T>(self, argument: T) -> T {
        argument
    }
}

impl<Way> Started<Way> {
    #[inline]
    pub fn prepare<M: Mode>(
        self,
        mut call: Call<'_, M, 2>,
    ) -> (Starter<'_, M, Way>, Call<'_, M, 2>) {
        let shadow = std::mem::replace(&mut call.shadows[1], Shadow::OPAQUE);
        (Starter(call.cx, shadow, self.0), call)
    }
}

impl<'t, M: Mode> Starter<'t, M, BySteps> {
    #[inline]
    pub fn pass<I: Stepping>(self, iterator: I) -> Traced<'t, M, Steps<'t, M, I>> {
        self.0.trace(Steps::new(self.0, iterator, self.1)).0
    }
}

impl<'t, M: Mode> Starter<'t, M, ByOwnItems> {
    #[inline]
    pub fn pass<C: OwnItems>(
        self,
        container: C,
    ) -> Traced<'t, M, impl Iterator<Item = Pair<'t, M, C::Item>>> {
        self.0.trace(container.own_items(self.0, self.1.source())).0
    }
}
