//! The memory that mirrors a struct, a tuple, a sequence or a variable.

use super::keys::Keys;
use crate::mode::{Mode, Tail};
use crate::number::Number;
use crate::order::Order;
use crate::tape::Owned;
use std::cell::{Cell, RefCell};

/// The tangents and the adjoint of one float in memory.
pub struct Scalar<M: Mode> {
    pub tail: Cell<Tail<M>>,
    pub bar: Cell<M::Bar>,
}

impl<M: Mode> Scalar<M> {
    #[inline]
    pub fn new(tail: Tail<M>) -> Self {
        // Positive, so that a run of them is cleared by `memset`.
        Scalar { tail: Cell::new(tail), bar: Cell::new(-M::Bar::ZERO) }
    }

    #[inline]
    pub fn zero() -> Self {
        Scalar::new(M::Order::NO_TAIL)
    }

    /// The same at any index. Unlike a closure, it lets all who fill a slice with zeros share that code.
    #[inline]
    pub fn zero_at(_: usize) -> Self {
        Scalar::zero()
    }

    #[inline]
    pub fn zeros<const N: usize>() -> [Self; N] {
        [const { Scalar { tail: Cell::new(M::Order::NO_TAIL), bar: Cell::new(M::Bar::ZERO) } }; N]
    }

    #[inline]
    pub fn add(&self, bar: M::Bar) {
        self.bar.set(self.bar.get() + bar);
    }

    /// Reads and clears the adjoint, which undoes a write.
    #[inline]
    pub fn take(&self) -> M::Bar {
        self.bar.replace(-M::Bar::ZERO)
    }
}

/// A copy of the user's floats, slot by slot, for the backward sweep. It is filled as they are read.
pub struct Snapshot<'t, M: Mode> {
    /// The slot of the first value.
    pub start: usize,
    pub values: &'t [Cell<M::Bar>],
    /// The start and the end of the slots that are known to be filled.
    pub filled: Cell<(usize, usize)>,
    pub epoch: usize,
}

/// Slots past the end of either slice hold constants, so a block need not know its value's length.
pub struct Block<'t, M: Mode> {
    pub scalars: Cell<&'t [Scalar<M>]>,
    pub links: Cell<&'t [Cell<Link<'t, M>>]>,
    /// Cleared by every write.
    pub snapshot: Cell<Option<&'t Snapshot<'t, M>>>,
    /// How many floats have been copied without a snapshot since the last write.
    pub copied: Cell<u32>,
    /// Gives each key of a map its slot.
    pub keys: Cell<Option<&'t Owned<'t, RefCell<Keys>>>>,
    /// Whether two values may own it, so that a writer has to copy it first.
    pub is_shared: Cell<bool>,
    /// With a gap at the end, a new block is written by overlapping stores, which stall its first reads.
    _filler: [u8; 3],
}

impl<'t, M: Mode> Block<'t, M> {
    #[inline]
    pub fn new(scalars: &'t [Scalar<M>], links: &'t [Cell<Link<'t, M>>]) -> Self {
        Block {
            scalars: Cell::new(scalars),
            links: Cell::new(links),
            snapshot: Cell::new(None),
            copied: Cell::new(0),
            keys: Cell::new(None),
            is_shared: Cell::new(false),
            _filler: [0; 3],
        }
    }

    /// Notes that its floats are about to change. It seldom stores, since a processor may hold back
    /// every later load until it knows the address of a store.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn forget_copies(&self) {
        if self.snapshot.get().is_some() || self.copied.get() != 0 {
            std::hint::cold_path();
            self.snapshot.set(None);
            self.copied.set(0);
        }
    }

    /// How many slots may hold something.
    #[inline]
    pub fn extent(&self) -> usize {
        self.scalars.get().len().max(self.links.get().len())
    }
}

/// A part of a value: one slot of a block.
#[derive(Clone, Copy)]
pub struct Slot<'t, M: Mode> {
    pub block: &'t Block<'t, M>,
    pub index: usize,
}

impl<'t, M: Mode> Slot<'t, M> {
    /// The slot `count` further on.
    #[inline]
    pub fn offset(self, count: usize) -> Self {
        Slot { index: self.index.wrapping_add(count), ..self }
    }

    /// The scalars from this slot on. Those that are missing are constants.
    #[inline(always)]
    pub fn scalars_from(first: Option<Self>) -> &'t [Scalar<M>] {
        let Some(Slot { block, index }) = first else { return &[] };
        block.scalars.get().get(index..).unwrap_or_default()
    }

    /// The link of a `&mut` to this slot's value.
    #[inline]
    pub fn place(self) -> Link<'t, M> {
        Link::new(Tie::Place, self)
    }

    #[inline]
    pub(crate) fn stored_link(self) -> Link<'t, M> {
        self.block.links.get().get(self.index).map_or(Link::NONE, Cell::get)
    }

    /// The slot that the `&mut`s in this one lead to, or else itself.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn innermost(self) -> Self {
        // The optimiser merges the reads of one value only if they hold no loop.
        match self.block.links.get().get(self.index) {
            Some(link) if link.get().is_place() => self.innermost_of_many(),
            _ => self,
        }
    }

    #[cold]
    #[inline]
    fn innermost_of_many(mut self) -> Self {
        while let Some((Tie::Place, next)) = self.stored_link().get() {
            self = next;
        }
        self
    }

    /// The parts of a shared value are shared too. What a `&mut` points to never is.
    #[inline]
    pub fn link(self) -> Link<'t, M> {
        let Some(link) = self.block.links.get().get(self.index).map(Cell::get) else {
            return Link::NONE;
        };
        if self.block.is_shared.get() {
            link.share();
        }
        link
    }
}

/// How a value refers to the slots of its parts. With these bits, lending a link and asking whether it
/// has to be followed are one instruction each, and the optimiser sees that they are independent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// It owns the block.
    Own = 0b000,
    /// It is a `&` to the parts from this slot on.
    View = 0b001,
    /// It is a `&mut` to the slice from this slot on.
    ViewMut = 0b011,
    /// It is a `&mut` to the value in this slot.
    Place = 0b111,
}

const LENT: usize = 0b001;
const EXCLUSIVE: usize = 0b010;
const INDIRECT: usize = 0b100;
const TIE_BITS: u32 = 3;

/// A slot and a `Tie`, packed into two words so that it travels in registers.
#[derive(Clone, Copy)]
pub struct Link<'t, M: Mode> {
    block: Option<&'t Block<'t, M>>,
    index_and_tie: usize,
}

impl<'t, M: Mode> Link<'t, M> {
    /// The link of a float or a constant.
    pub const NONE: Self = Link { block: None, index_and_tie: 0 };

    /// The link of a closure or an iterator, which holds its shadows itself.
    pub const OPAQUE: Self = Link { block: None, index_and_tie: 1 << TIE_BITS };

    /// The same for a closure that is *closed*: it captures only constants, and can be sampled.
    pub const CLOSED: Self = Link { block: None, index_and_tie: 2 << TIE_BITS };

    #[inline]
    pub fn new(tie: Tie, slot: Slot<'t, M>) -> Self {
        Link { block: Some(slot.block), index_and_tie: slot.index << TIE_BITS | tie as usize }
    }

    #[inline]
    pub fn owning(block: &'t Block<'t, M>) -> Self {
        Link::new(Tie::Own, Slot { block, index: 0 })
    }

    #[inline]
    pub fn get(self) -> Option<(Tie, Slot<'t, M>)> {
        let tie = match self.index_and_tie {
            bits if bits & INDIRECT != 0 => Tie::Place,
            bits if bits & EXCLUSIVE != 0 => Tie::ViewMut,
            bits if bits & LENT != 0 => Tie::View,
            _ => Tie::Own,
        };
        Some((tie, Slot { block: self.block?, index: self.index_and_tie >> TIE_BITS }))
    }

    /// The slot that it names, whatever its tie.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn slot(self) -> Option<Slot<'t, M>> {
        Some(Slot { block: self.block?, index: self.index_and_tie >> TIE_BITS })
    }

    /// The slot of the value's first part, if that is the first of its block and no `&mut` lies in between.
    /// Nearly every struct is so, and the optimiser then knows the index.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn at_start(self) -> Option<Slot<'t, M>> {
        (self.index_and_tie < INDIRECT).then_some(Slot { block: self.block?, index: 0 })
    }

    /// The link of a `&mut` to a part, given the slot of the first unless writes are dropped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn to_part(first: Option<Slot<'t, M>>, index: usize) -> Self {
        let Some(first) = first else {
            std::hint::cold_path();
            return Link::NONE;
        };
        first.offset(index).place()
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self.block.is_none() && self.index_and_tie <= LENT
    }

    #[inline]
    pub fn is_closed(self) -> bool {
        self.block.is_none() && self.index_and_tie == Self::CLOSED.index_and_tie
    }

    /// Whether it is the link of a `&` or a `&mut`.
    #[inline]
    pub(crate) fn is_lent(self) -> bool {
        self.index_and_tie & LENT != 0
    }

    /// Whether it has to be followed to reach the value's parts.
    #[inline]
    pub fn is_place(self) -> bool {
        self.index_and_tie & INDIRECT != 0
    }

    /// Whether it is the link of a `&mut`.
    #[inline]
    pub fn is_exclusive(self) -> bool {
        self.index_and_tie & EXCLUSIVE != 0
    }

    /// The link of a `&` to the value.
    #[inline]
    pub fn lent(self) -> Self {
        Link { index_and_tie: self.index_and_tie | LENT, ..self }
    }

    /// The slot that it points to, if it is a `Place`.
    #[inline]
    pub(crate) fn target(self) -> Option<Slot<'t, M>> {
        self.is_place()
            .then_some(Slot { block: self.block?, index: self.index_and_tie >> TIE_BITS })
    }

    /// The same link, which is no `Place`. Once the optimiser sees that, it drops later tests.
    #[inline]
    pub(crate) fn direct(self) -> Self {
        Link { index_and_tie: self.index_and_tie & !INDIRECT, ..self }
    }

    /// Records that the value now has two owners.
    #[inline]
    pub fn share(self) {
        if let Some((Tie::Own, slot)) = self.get() {
            slot.block.is_shared.set(true);
        }
    }

    /// Follows every `&mut`, as auto-deref does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn resolved(self) -> Self {
        if !self.is_place() {
            return self;
        }
        let link = self.target().map_or(Link::NONE, Slot::stored_link);
        link.target().map_or(link, |next| next.innermost_of_many().stored_link()).direct()
    }

    /// The slot of the value's first part, for reading.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn first(self) -> Option<Slot<'t, M>> {
        self.resolved().get().map(|(_, slot)| slot)
    }

    /// Turns a `&mut &mut T` into the `&mut T` that it coerces to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn collapsed(self) -> Self {
        let Some(slot) = self.target() else { return self };
        match slot.block.links.get().get(slot.index) {
            Some(link) if link.get().is_exclusive() => link.get().collapsed_further(),
            _ => self,
        }
    }

    #[cold]
    #[inline]
    fn collapsed_further(mut self) -> Self {
        while let Some((Tie::Place, slot)) = self.get()
            && slot.stored_link().is_exclusive()
        {
            self = slot.stored_link();
        }
        self
    }
}
