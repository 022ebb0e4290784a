//! What the rules of containers share: reading, building and rewriting the slots of parts.

use crate::iteration::Pair;
use crate::mode::Mode;
use crate::number::Number;
use crate::pullback::{adjoints, shadows};
use crate::shadow::{Block, Cx, Link, Shadow, Slot, Source, Tie};
use std::any::type_name;
use std::cell::Cell;

#[inline]
pub fn is_reference<T>() -> bool {
    type_name::<T>().starts_with("&")
}

/// A value that carries no derivative.
#[inline]
pub fn constant<'t, M: Mode, T>(value: T) -> Pair<'t, M, T> {
    (value, Source::CONSTANT)
}

/// A `&` to this value.
#[inline]
pub fn lent<M: Mode>(source: Source<'_, M>) -> Source<'_, M> {
    source.resolved().map(Shadow::borrowed)
}

/// A `&` to a part.
#[inline]
pub fn element<M: Mode>(whole: Source<'_, M>, index: usize) -> Source<'_, M> {
    lent(whole.part(index))
}

/// One of several copies of this value.
#[inline]
pub fn shared<M: Mode>(source: Source<'_, M>) -> Source<'_, M> {
    source.map(Shadow::duplicated_element)
}

/// A clone of the `T` that this refers to.
#[inline]
pub fn cloned<T, M: Mode>(reference: Source<'_, M>) -> Source<'_, M> {
    if is_reference::<T>() { lent(reference) } else { reference.resolved().map(Shadow::duplicated) }
}

/// A `self` that has parts. Auto-deref may have copied it from behind a reference.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn taken<M: Mode>(receiver: Source<'_, M>) -> Source<'_, M> {
    match receiver.shadow.link.get() {
        None | Some((Tie::Own, _)) => receiver,
        Some(_) => receiver.resolved().map(Shadow::duplicated),
    }
}

/// What is moved out of a `Some`, an `Ok` or an `Err`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn payload<M: Mode>(variant: Source<'_, M>) -> Source<'_, M> {
    taken(variant).part(0)
}

/// A tuple or a variant with these parts.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn gather<'t, M: Mode, const N: usize>(
    cx: Cx<'t, M>,
    parts: [Source<'t, M>; N],
) -> Source<'t, M> {
    if parts.iter().all(|part| part.scalar.is_none() && part.shadow.link.is_none()) {
        return Source::CONSTANT;
    }
    let (block, scalars) = cx.block(shadows(parts));
    let origins = adjoints(parts);
    cx.event(move || (0..N).for_each(|i| _ = origins[i].give(scalars[i].take())));
    Source::linked(Link::owning(block))
}

/// An `Option`, whose payload's source is asked for only if there is one.
#[inline]
pub fn optional<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    value: Option<T>,
    payload: impl FnOnce() -> Source<'t, M>,
) -> Pair<'t, M, Option<T>> {
    let source = if value.is_some() { gather(cx, [payload()]) } else { Source::CONSTANT };
    (value, source)
}

/// Turns an optional pair into the pair of an `Option`.
#[inline]
pub fn packed<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    pair: Option<Pair<'t, M, T>>,
) -> Pair<'t, M, Option<T>> {
    pair.map_or(constant(None), |(value, source)| (Some(value), gather(cx, [source])))
}

/// The inverse of `packed`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unpacked<M: Mode, T>((value, source): Pair<'_, M, Option<T>>) -> Option<Pair<'_, M, T>> {
    Some((value?, payload(source)))
}

/// Calls a closure on an item.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn apply<'t, M: Mode, T, R>(
    cx: Cx<'t, M>,
    (item, source): Pair<'t, M, T>,
    f: impl FnOnce(T) -> R,
) -> Pair<'t, M, R> {
    cx.invoke([source], || f(item))
}

/// Calls a closure on a `&` to an item, for a result that carries no derivative.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn ask<'t, M: Mode, T, R>(
    cx: Cx<'t, M>,
    (item, source): &Pair<'t, M, T>,
    f: impl FnOnce(&T) -> R,
) -> R {
    cx.invoke([lent(*source)], || f(item)).0
}

/// A `&mut` to this slot.
#[inline]
pub fn place<M: Mode>(slot: Option<Slot<'_, M>>) -> Source<'_, M> {
    slot.map_or(Source::CONSTANT, |slot| Source::linked(slot.place()))
}

#[inline]
pub fn load<M: Mode>(slot: Option<Slot<'_, M>>) -> Source<'_, M> {
    slot.map_or(Source::CONSTANT, Slot::read)
}

#[inline]
pub fn store<'t, M: Mode>(cx: Cx<'t, M>, slot: Option<Slot<'t, M>>, value: Source<'t, M>) {
    if let Some(slot) = slot {
        cx.assign(slot, value);
    }
}

/// Writes a slot, and returns what it held.
#[inline]
pub fn exchange<'t, M: Mode>(
    cx: Cx<'t, M>,
    slot: Option<Slot<'t, M>>,
    value: Source<'t, M>,
) -> Source<'t, M> {
    let old = cx.detach(load(slot));
    store(cx, slot, value);
    old
}

/// A new sequence with clones of the first `len` elements.
pub fn copy<'t, M: Mode>(cx: Cx<'t, M>, whole: Source<'t, M>, len: usize) -> Source<'t, M> {
    let copy = whole.shadow.link.first().map(|first| cx.copy(first, len));
    Source::linked(copy.map_or(Link::NONE, Link::owning))
}

/// The slots of a sequence, open for writing. There are none where writes are dropped.
#[derive(Clone, Copy)]
pub struct Elements<'t, M: Mode> {
    pub cx: Cx<'t, M>,
    pub first: Option<Slot<'t, M>>,
}

impl<'t, M: Mode> Elements<'t, M> {
    /// Those of the sequence that a `&mut` points to.
    #[inline]
    pub fn open(cx: Cx<'t, M>, place: Source<'t, M>, len: usize) -> Self {
        Elements { cx, first: cx.open(place.shadow.link, len) }
    }

    /// Those of a new sequence.
    #[inline]
    pub fn new(cx: Cx<'t, M>, len: usize) -> Self {
        Elements { cx, first: Some(Slot { block: cx.zeros(len), index: 0 }) }
    }

    /// A new sequence of these elements.
    pub fn build(cx: Cx<'t, M>, len: usize, element: impl FnMut(usize) -> Source<'t, M>) -> Self {
        let elements = Elements::new(cx, len);
        elements.write(len, element);
        elements
    }

    #[inline]
    pub fn slot(self, index: usize) -> Option<Slot<'t, M>> {
        self.first.map(|first| first.offset(index))
    }

    #[inline]
    pub fn skip(self, count: usize) -> Self {
        Elements { first: self.slot(count), ..self }
    }

    #[inline]
    pub fn tied(self, tie: Tie) -> Source<'t, M> {
        Source::linked(self.first.map_or(Link::NONE, |first| Link::new(tie, first)))
    }

    /// The sequence that owns these slots.
    #[inline]
    pub fn owner(self) -> Source<'t, M> {
        self.tied(Tie::Own)
    }

    /// A `&mut` to the slice from `start` on.
    #[inline]
    pub fn suffix(self, start: usize) -> Source<'t, M> {
        self.skip(start).tied(Tie::ViewMut)
    }

    /// A `&mut` to an element.
    #[inline]
    pub fn place(self, index: usize) -> Source<'t, M> {
        place(self.slot(index))
    }

    #[inline]
    pub fn get(self, index: usize) -> Source<'t, M> {
        load(self.slot(index))
    }

    #[inline]
    pub fn set(self, index: usize, value: Source<'t, M>) {
        store(self.cx, self.slot(index), value);
    }

    #[inline]
    pub fn swap(self, a: usize, b: usize) {
        self.set(b, exchange(self.cx, self.slot(a), self.get(b)));
    }

    /// Writes the first `len` slots at once, so the values may be read from these same slots.
    pub fn write(self, len: usize, mut value: impl FnMut(usize) -> Source<'t, M>) {
        let (cx, Some(first), 1..) = (self.cx, self.first, len) else { return };
        Self::move_in(cx, first, cx.tape().fill(len, |i| (value(i), Cell::new(M::Bar::ZERO))));
    }

    /// Writes these values, each of which has room for its cotangent.
    #[inline]
    fn move_in(cx: Cx<'t, M>, first: Slot<'t, M>, moves: &'t [(Source<'t, M>, Cell<M::Bar>)]) {
        let scalars = cx.scalars_mut(first, moves.len());
        for (i, (scalar, (value, _))) in scalars.iter().zip(moves).enumerate() {
            scalar.tail.set(value.shadow.tail);
            cx.set_link(first.offset(i), value.shadow.link);
        }
        cx.event(move || {
            scalars.iter().zip(moves).for_each(|(scalar, (_, bar))| bar.set(scalar.take()));
            moves.iter().for_each(|(value, bar)| value.add(bar.get()));
        });
    }

    /// Overwrites `len` slots with those of another block, which has that many scalars.
    pub fn adopt(self, block: &'t Block<'t, M>, len: usize) {
        let Some(first) = self.first else { return };
        let (targets, origins) = (self.cx.scalars_mut(first, len), block.scalars.get());
        for (index, (target, origin)) in targets.iter().zip(origins).enumerate() {
            target.tail.set(origin.tail.get());
            self.cx.set_link(first.offset(index), Slot { block, index }.link());
        }
        self.cx.event(move || {
            origins.iter().zip(targets).for_each(|(origin, target)| origin.add(target.take()))
        });
    }
}
