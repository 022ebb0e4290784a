//! Changing shadows in blocks. A place that is written is named by the link of a `&mut` to it;
//! `Link::NONE` names a place that drops what is written, such as a skipped field.

use super::block::{Block, Link, Scalar, Slot, Tie};
use super::context::Cx;
use super::read::{Shadow, Source};
use crate::cold::apart;
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use std::cell::Cell;
use std::hint::cold_path;

/// Where a value's adjoint is, if it is in memory.
#[derive(Clone, Copy)]
pub struct Adjoint<'t, M: Mode>(pub Option<&'t Scalar<M>>);

impl<M: Mode> Adjoint<'_, M> {
    #[inline]
    pub fn take(self) -> M::Bar {
        self.0.map_or(M::Bar::ZERO, Scalar::take)
    }

    /// Adds to the adjoint, or hands the cotangent back if there is none.
    #[inline]
    pub fn give(self, bar: M::Bar) -> M::Bar {
        let Some(scalar) = self.0 else { return bar };
        scalar.add(bar);
        M::Bar::ZERO
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The first `len` scalars from `first` on, which are about to be written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scalars_mut(self, first: Slot<'t, M>, len: usize) -> &'t [Scalar<M>] {
        let (block, range) = (first.block, first.index..first.index.wrapping_add(len));
        block.forget_copies();
        match block.scalars.get().get(range) {
            Some(scalars) => scalars,
            None => &apart(move || self.grown(first, len))[..len],
        }
    }

    /// The same for one scalar.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn scalar_mut(self, slot: Slot<'t, M>) -> &'t Scalar<M> {
        slot.block.forget_copies();
        match slot.block.scalars.get().get(slot.index) {
            Some(scalar) => scalar,
            None => apart(move || &self.grown(slot, 1)[0]),
        }
    }

    /// The scalars from `first` on, once there are at least `len`.
    fn grown(self, first: Slot<'t, M>, len: usize) -> &'t [Scalar<M>] {
        self.grow(first.block, first.index + len);
        &first.block.scalars.get()[first.index..]
    }

    #[cold]
    pub fn grow(self, block: &'t Block<'t, M>, len: usize) {
        block
            .scalars
            .set(self.copy_scalars(block.scalars.get(), len.max(2 * block.scalars.get().len())));
    }

    /// `len` new scalars, which start as copies of `old` and hand their adjoints back to them.
    pub fn copy_scalars(self, old: &'t [Scalar<M>], len: usize) -> &'t [Scalar<M>] {
        let tail = |i| old.get(i).map_or(M::Order::NO_TAIL, |old: &Scalar<M>| old.tail.get());
        let new = &*self.tape().fill(len, |i| Scalar::new(tail(i)));
        if !old.is_empty() {
            self.event(move || old.iter().zip(new).for_each(|(old, new)| old.add(new.take())));
        }
        new
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_link(self, slot: Slot<'t, M>, link: Link<'t, M>) {
        match slot.block.links.get().get(slot.index) {
            Some(cell) => cell.set(link),
            None if link.is_none() => {}
            None => apart(move || self.grow_links(slot)[slot.index].set(link)),
        }
    }

    fn grow_links(self, slot: Slot<'t, M>) -> &'t [Cell<Link<'t, M>>] {
        let old = slot.block.links.get();
        let len = (slot.index + 1).max(2 * old.len()).max(slot.block.scalars.get().len());
        let new = self.tape().fill(len, |i| Cell::new(old.get(i).map_or(Link::NONE, Cell::get)));
        slot.block.links.set(new);
        slot.block.links.get()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write(self, slot: Slot<'t, M>, shadow: Shadow<'t, M>) -> &'t Scalar<M> {
        let scalar = self.scalar_mut(slot);
        scalar.tail.set(shadow.tail);
        self.set_link(slot, shadow.link);
        scalar
    }

    /// Writes a slot, and leaves the pullback as an event.
    #[inline]
    pub fn assign(self, slot: Slot<'t, M>, value: Source<'t, M>) {
        let (scalar, origin) = (self.write(slot, value.shadow), Adjoint(value.scalar));
        self.event(move || {
            origin.give(scalar.take());
        });
    }

    /// The slot of the first part of the value at `place`, for writing. A constant gets a block of
    /// `len` parts, and a value that shares its block gets a copy.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(self, place: Link<'t, M>, len: usize) -> Option<Slot<'t, M>> {
        self.open_within(place, len, usize::MAX)
    }

    /// The same for a sequence that has `len` elements and no more, whose copy can leave out the
    /// slots that it once had.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open_sequence(self, place: Link<'t, M>, len: usize) -> Option<Slot<'t, M>> {
        self.open_within(place, len, len)
    }

    /// The same, where a new block gets `len` slots and a copy keeps `most`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn open_within(
        self,
        place: Link<'t, M>,
        len: usize,
        most: usize,
    ) -> Option<Slot<'t, M>> {
        let Some(slot) = place.slot() else {
            cold_path();
            return None;
        };
        if !place.is_place() {
            return Some(slot);
        }
        if let Some(link) = slot.block.links.get().get(slot.index).map(Cell::get)
            && let Some(first) = link.slot()
            && !link.is_lent()
            && !first.block.is_shared.get()
        {
            return Some(first);
        }
        cold_path();
        Some(apart(move || self.open_further(slot, len, most)))
    }

    /// The same for a slot that holds another `&mut`, a constant or a shared value.
    fn open_further(self, slot: Slot<'t, M>, len: usize, most: usize) -> Slot<'t, M> {
        let owner = slot.innermost();
        match owner.stored_link().get() {
            Some((Tie::ViewMut, first)) => first,
            Some((Tie::Own, first)) if !first.block.is_shared.get() => first,
            _ => self.unshare(owner, len, most),
        }
    }

    fn unshare(self, owner: Slot<'t, M>, len: usize, most: usize) -> Slot<'t, M> {
        let first = match owner.link().get() {
            None => Slot { block: self.zeros(len), index: 0 },
            Some((_, old)) if most < old.block.extent() / 4 => {
                Slot { block: self.copy(old, most), index: 0 }
            }
            Some((_, old)) => {
                let block = self.copy(Slot { index: 0, ..old }, old.block.extent());
                if let Some(keys) = old.block.keys.get() {
                    self.set_keys(block, keys.get().borrow().clone());
                }
                Slot { block, ..old }
            }
        };
        self.set_link(owner, Link::new(Tie::Own, first));
        first
    }

    /// A block with clones of `len` parts.
    pub fn copy(self, first: Slot<'t, M>, len: usize) -> &'t Block<'t, M> {
        let window = |total: usize| first.index.min(total)..(first.index + len).min(total);
        let (scalars, links) = (first.block.scalars.get(), first.block.links.get());
        let links = &links[window(links.len())];
        links.iter().for_each(|link| link.get().share());
        let links = self.tape().fill(links.len(), |i| links[i].clone());
        let scalars = self.copy_scalars(&scalars[window(scalars.len())], len);
        self.tape().put(Block::new(scalars, links))
    }

    /// The place of a field or an element of the value at `place`, which has `len` parts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part_mut(self, place: Link<'t, M>, index: usize, len: usize) -> Link<'t, M> {
        Link::to_part(self.open(place, len), index)
    }

    /// The place of the slice from element `start` on.
    #[inline]
    pub fn suffix_mut(self, place: Link<'t, M>, start: usize, len: usize) -> Link<'t, M> {
        let view = |first: Slot<'t, M>| Link::new(Tie::ViewMut, first.offset(start));
        self.open(place, len).map_or(Link::NONE, view)
    }

    /// The link of a `&mut`, which gets a slot of its own if it has been a constant so far.
    #[inline]
    pub fn exclusive(self, link: Link<'t, M>) -> Link<'t, M> {
        if link.is_exclusive() {
            link
        } else {
            Link::new(Tie::Place, self.home(Shadow::linked(link)))
        }
    }
}

impl<'t, M: Mode> Link<'t, M> {
    /// The slot that this `&mut T` points to, past any layers that a coercion has removed. Where
    /// `T` is or boxes a reference, the next layer is its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slot_of<T>(self) -> Option<Slot<'t, M>> {
        let (Tie::Place, slot) = self.get()? else { return None };
        if may_be_pointer::<T>() { Some(slot) } else { self.last_slot() }
    }

    /// The slot that this `&mut` points to, past every further `&mut`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn last_slot(self) -> Option<Slot<'t, M>> {
        let (Tie::Place, slot) = self.get()? else { return None };
        Some(slot.innermost())
    }
}

/// True of every reference and `Box`, whose layout the language guarantees, and of no float.
#[inline]
pub const fn may_be_pointer<T>() -> bool {
    size_of::<T>() <= 2 * size_of::<usize>() && size_of::<Option<T>>() == size_of::<T>()
}
