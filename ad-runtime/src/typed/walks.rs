//! The items of the sequences that `for` loops walk.
//!
//! An item's position follows from the number of its turn, so a turn's record holds no address for a
//! float. Any other iterator gives the source of each item beside it.

use super::Policy;
use super::convert::{Converted, Spilled, load, unload, window};
use super::logs::Turn;
use super::register::{Cotangent, Typed};
use super::writes::MarkIf;
use super::{Back, Cotangents, Given, Pull, Signature, Signed};
use crate::dispatch::{Probe, answers};
use crate::flag::{And, Flag, Kept, No, Not, Or, Yes};
use crate::iteration::Access;
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Cx, Link, Scalar, Shadow, Slot, Source, Tie};
use crate::shape::Shape;
use crate::tape::Row;
use std::collections::VecDeque;
use std::iter::{Enumerate, Map};
use std::marker::PhantomData;

/// A container, or a reference to one, whose items come in the order of their slots.
pub trait Walked: IntoIterator {
    /// What a slot holds, or a `&mut` to that.
    type Element;
    const ACCESS: Access;

    fn length(&self) -> usize;

    /// How many slots apart its items start, if they are pieces of a slice.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&self) -> Option<usize> {
        None
    }
}

/// What a walk needs to know of a `Walked`.
#[derive(Clone, Copy)]
pub struct Extent {
    access: Access,
    len: usize,
    step: Option<usize>,
}

impl Extent {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn source<'t, M: Mode>(self, first: Slot<'t, M>, index: usize) -> Source<'t, M> {
        let Some(step) = self.step else { return self.access.source(first.offset(index)) };
        let tie = if let Access::Exclusive = self.access { Tie::ViewMut } else { Tie::View };
        Source::linked(Link::new(tie, first.offset(index.wrapping_mul(step))))
    }
}

/// `[generics] Container => Element`, for a container that has a `len`.
macro_rules! sequences {
    ($([$($generics:tt)*] $container:ty => $element:ty),* $(,)?) => {$(
        $crate::typed::sequences!(@one ['a, $($generics)*] &'a $container => $element, Shared);
        $crate::typed::sequences!(@one ['a, $($generics)*] &'a mut $container => &'a mut $element, Exclusive);

        impl<$($generics)*> $crate::typed::Walkable for $container {}
    )*};
    (@one [$($generics:tt)*] $type:ty => $element:ty, $access:ident) => {
        impl<$($generics)*> $crate::typed::Walked for $type {
            type Element = $element;
            const ACCESS: $crate::iteration::Access = $crate::iteration::Access::$access;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn length(&self) -> usize {
                self.len()
            }
        }
    };
}
pub(crate) use sequences;

/// A container whose `iter` and `iter_mut` give what a reference to it gives.
pub trait Walkable {}

sequences!([T] [T] => T, [T] Vec<T> => T, [T, const N: usize] [T; N] => T, [T] VecDeque<T> => T);
sequences!(@one [T] Vec<T> => T, Owned);
sequences!(@one [T, const N: usize] [T; N] => T, Owned);

/// Whether a loop walks a `T`.
pub struct Walking<W, T> {
    pub is_walked: W,
    iterable: PhantomData<fn(T)>,
}

impl<W: Flag, T> Default for Walking<W, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn default() -> Self {
        Walking { is_walked: W::default(), iterable: PhantomData }
    }
}

answers! { walking:
    0 [T: Walked] T => Walking<Yes, T>;
    1 [T] T => Walking<No, T>;
}

impl<T: Walked> Walking<Yes, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn extent(self, sequence: &T) -> (Yes, Extent) {
        (Yes, Extent { access: T::ACCESS, len: sequence.length(), step: sequence.step() })
    }

    /// Each item, and its position.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn items<I>(self, sequence: T, _: impl FnOnce(T) -> I) -> Enumerate<T::IntoIter> {
        sequence.into_iter().enumerate()
    }

    pub fn element(self) -> Probe<T::Element> {
        Probe::default()
    }
}

impl<T> Walking<No, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn extent(self, _: &T) -> (No, Extent) {
        (No, Extent { access: Access::Owned, len: 0, step: None })
    }

    /// Each item, and its source.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn items<I: Iterator<Item = (A, S)>, A, S>(
        self,
        iterable: T,
        pairs: impl FnOnce(T) -> I,
    ) -> Map<I, impl FnMut((A, S)) -> (S, A)> {
        pairs(iterable).map(|(item, source)| (source, item))
    }

    pub fn element(self) -> Probe<()> {
        Probe::default()
    }
}

/// The receiver of a method such as `iter` whose result a loop is about to walk. It gives itself.
pub struct Lent<T>(pub T);

/// The pullback of a call that gives its first argument's shadow.
#[derive(Clone, Copy)]
pub struct Forwarded<'t, M: Mode, S: Signature, L: Flag, K: Shape>(
    Converted<'t, M, S::Live, S::Shape, L, K>,
);

pub type ForwardedFor<'t, M, C> =
    Back<Forwarded<'t, M, <C as Signed>::Inputs, <C as Signed>::Live, <C as Signed>::Shape>>;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn forward<'t, M: Mode, C: Given<'t, M>, T>(
    value: T,
    call: C,
) -> (T, C::Result, ForwardedFor<'t, M, C>) {
    let call = call.typed();
    let (shadow, converted) = call.reshaped(call.shadows.split().0);
    (value, C::result(shadow), Back(Forwarded(converted)))
}

impl<'t, M: Mode, S: Signature, L: Flag, K: Shape> Pull<'t, M> for Forwarded<'t, M, S, L, K> {
    type Inputs = S;
    type Live = L;
    type Shape = K;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: Cotangent<M, L, K>) -> Cotangents<M, S> {
        Cotangents::join(self.0.back(cx, bar), Cotangents::zeros())
    }
}

impl<T> Lent<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_iter<'t, M: Mode, C: Given<'t, M>>(
        self,
        call: C,
    ) -> (T, C::Result, ForwardedFor<'t, M, C>) {
        forward(self.0, call)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_iter_mut<'t, M: Mode, C: Given<'t, M>>(
        self,
        call: C,
    ) -> (T, C::Result, ForwardedFor<'t, M, C>) {
        forward(self.0, call)
    }
}

/// Where a walk finds its items.
pub trait Course: Copy + 'static {
    type Live: Flag;
    type Whole: Shape;
    type Item: Shape;
    /// In the row of a flat sequence.
    type InRow: Flag;
    /// In a run of floats in memory.
    type InRun: Flag;
    /// In slots, or beside each item.
    type Elsewhere: Flag;
}

/// The route to the items of a `K`, which is a sequence if `W` is set, and one of floats if `F` is.
#[derive(Clone, Copy)]
pub struct Chosen<L, K, P, W, F>(PhantomData<(L, K, P, W, F)>);

type IsInline<K, P, W> = And<W, And<<K as Shape>::Flat, <<P as Policy>::Inline as Shape>::Flat>>;

impl<L: Flag, K: Shape, P: Policy, W: Flag, F: Flag> Course for Chosen<L, K, P, W, F> {
    type Live = L;
    type Whole = K;
    type Item = P::Shape<IsInline<K, P, W>>;
    type InRow = And<L, IsInline<K, P, W>>;
    type InRun = And<And<L, F>, Not<IsInline<K, P, W>>>;
    type Elsewhere = And<L, Not<Or<F, IsInline<K, P, W>>>>;
}

type InMemory<R> = Or<<R as Course>::InRun, <R as Course>::Elsewhere>;
type WholeBar<M, R> = Cotangent<M, <R as Course>::Live, <R as Course>::Whole>;

#[derive(Clone, Copy)]
pub struct Walk<'t, M: Mode, R: Course> {
    whole: Typed<'t, M, R::Live, R::Whole>,
    erased: Shadow<'t, M>,
    first: Option<Slot<'t, M>>,
    extent: Extent,
    run: &'t [Scalar<M>],
}

/// What the backward sweep keeps of a walk.
#[derive(Clone, Copy)]
pub struct Trail<'t, M: Mode, R: Course> {
    run: Kept<R::InRun, &'t [Scalar<M>]>,
    spilled: Spilled<'t, M, InMemory<R>, R::Whole>,
    mark: MarkIf<InMemory<R>>,
}

/// What it keeps of an item.
#[derive(Clone, Copy)]
pub struct Footprint<'t, M: Mode, R: Course, Shuffled: Flag> {
    sites: Kept<R::Elsewhere, <R::Item as Shape>::Sites<'t, M>>,
    position: Kept<IsKept<R, Shuffled>, usize>,
}

/// Whether the backward sweep needs an item's position, and cannot tell it from the turn.
type IsKept<R, Shuffled> = And<Shuffled, Or<<R as Course>::InRow, <R as Course>::InRun>>;

/// What an iterator gives beside an item: its position in a sequence, or else its source.
pub trait Token<'t, M: Mode>: Copy {
    fn source(self) -> Option<Source<'t, M>>;
    fn position(self) -> usize;
}

impl<'t, M: Mode> Token<'t, M> for usize {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn source(self) -> Option<Source<'t, M>> {
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn position(self) -> usize {
        self
    }
}

impl<'t, M: Mode> Token<'t, M> for Source<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn source(self) -> Option<Source<'t, M>> {
        Some(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn position(self) -> usize {
        0
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn walk<L: Flag, K: Shape, P: Policy, W: Flag, F: Flag>(
        self,
        (_, _): (P, F),
        whole: Typed<'t, M, L, K>,
        (_, extent): (W, Extent),
    ) -> (Walk<'t, M, Chosen<L, K, P, W, F>>, Trail<'t, M, Chosen<L, K, P, W, F>>) {
        self.start_walk(whole, W::IS_SET, extent)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start_walk<R: Course>(
        self,
        whole: Typed<'t, M, R::Live, R::Whole>,
        is_walked: bool,
        extent @ Extent { access, len, .. }: Extent,
    ) -> (Walk<'t, M, R>, Trail<'t, M, R>) {
        let ((erased, spilled), mark) =
            (Spilled::new(self, whole), self.mark_if(Default::default()));
        let (mut first, mut run) = (None, &[][..]);
        if const { R::InRun::IS_SET } {
            if let Some(first) = self.reserve(erased.source(), len) {
                run = &first.block.scalars.get()[first.index..][..len];
            }
        } else if R::Elsewhere::IS_SET && is_walked {
            first = match access {
                Access::Exclusive => self.open(erased.link, len),
                _ => erased.link.first(),
            };
        }
        (
            Walk { whole, erased, first, extent, run },
            Trail { run: R::InRun::keep(run), spilled, mark },
        )
    }
}

impl<'t, M: Mode, R: Course> Walk<'t, M, R> {
    /// The shadow of an iterable that is no sequence.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn erased(self) -> Shadow<'t, M> {
        self.erased
    }

    /// The flag is set if an adapter such as `rev` changes the order of the items.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn item<Shuffled: Flag>(
        self,
        token: impl Token<'t, M>,
        _: Shuffled,
    ) -> (Typed<'t, M, R::Live, R::Item>, Footprint<'t, M, R, Shuffled>) {
        let (mut tails, index) = (Row::filled(M::Order::NO_TAIL), token.position());
        let position = IsKept::<R, Shuffled>::keep(index);
        if const { R::Elsewhere::IS_SET } {
            let source = match (token.source(), self.first) {
                (Some(source), _) => source,
                (None, Some(first)) => self.extent.source(first, index),
                (None, None) => Source::CONSTANT,
            };
            let (item, sites) = load(source);
            return (item, Footprint { sites: R::Elsewhere::keep(sites), position });
        } else if const { R::InRow::IS_SET && is_followed::<R>() } {
            let start = index * const { R::Item::LAYOUT.len };
            tails = window::<_, R::Whole, R::Item>(&self.whole.tails(), start, M::Order::NO_TAIL);
        } else if const { R::InRun::IS_SET && M::Order::LEVELS > 0 }
            && let Some(scalar) = self.run.get(index)
        {
            tails = Row::filled(scalar.tail.get());
        }
        (
            Typed::new(tails, Link::NONE),
            Footprint { sites: R::Elsewhere::absent(PhantomData), position },
        )
    }
}

/// The shape of a constant has no floats for its items.
const fn is_followed<R: Course>() -> bool {
    R::Whole::LAYOUT.len > 0
}

impl<'t, M: Mode, R: Course> Trail<'t, M, R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unitem<Shuffled: Flag>(
        self,
        (step, mut turn): (Footprint<'t, M, R, Shuffled>, Turn),
        whole: &mut WholeBar<M, R>,
        bar: Cotangent<M, R::Live, R::Item>,
    ) {
        if const { IsKept::<R, Shuffled>::IS_SET } {
            turn = Turn::of_unknown_count(IsKept::<R, Shuffled>::open(step.position));
        }
        if const { R::Elsewhere::IS_SET } {
            unload::<M, R::Item>(R::Elsewhere::open(step.sites), bar.bars());
        } else if const { R::InRow::IS_SET } {
            whole.add_at::<R::Item>(turn.number * const { R::Item::LAYOUT.len }, bar.bars());
        } else if const { R::InRun::IS_SET } {
            // Unlike a test of each index, these move out of the loop, which can then be vectorised.
            let run = R::InRun::open(self.run);
            if !run.is_empty() {
                assert!(turn.count <= run.len());
                run[turn.number].add(bar.scalar());
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn undo(self, cx: Cx<'_, M>, whole: &mut WholeBar<M, R>) {
        self.mark.unwind(cx);
        self.spilled.undo(whole, M::Bar::ZERO);
    }
}

/// Numbers the turns of a loop. If `E` is set, it marks the events that each `next` leaves.
pub struct Paced<'t, M: Mode, E: Flag, I> {
    cx: Cx<'t, M>,
    items: I,
    turns: usize,
    /// The mark before the `next` that gave nothing.
    end: Option<MarkIf<E>>,
}

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn paced<E: Flag, I: Iterator>(self, _: E, items: I) -> Paced<'t, M, E, I> {
        Paced { cx: self, items, turns: 0, end: None }
    }
}

impl<M: Mode, E: Flag, I: Iterator> Paced<'_, M, E, I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn advance(&mut self) -> Option<(Turn, MarkIf<E>, I::Item)> {
        let mark = self.cx.mark_if(E::default());
        let Some(item) = self.items.next() else {
            self.end = Some(mark);
            return None;
        };
        let turn = Turn::of_unknown_count(self.turns);
        self.turns = self.turns.wrapping_add(1);
        Some((turn, mark, item))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn items(&self) -> &I {
        &self.items
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(self) -> MarkIf<E> {
        self.end.unwrap_or(self.cx.mark_if(E::default()))
    }
}
