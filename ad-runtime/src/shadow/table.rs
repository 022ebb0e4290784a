//! The shadow of a map: a block with a slot for each entry, and the `Keys` that find it. A block
//! without `Keys` has its slots in the order of the map's iterators.

use super::block::{Block, Link, Slot};
use super::context::Cx;
use super::keys::{Keys, Name, names_of};
use super::read::Source;
use crate::mode::Mode;
use crate::tangent::private::AnyMap;
use crate::tape::Unnamed;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone)]
pub struct Table<'t, M: Mode> {
    first: Slot<'t, M>,
    pub keys: Rc<RefCell<Keys>>,
    /// Present if it is open for writing.
    writer: Option<Cx<'t, M>>,
}

impl<'t, M: Mode> Table<'t, M> {
    /// The slot of a key that the map has. One that plain code has inserted is a constant, and gets
    /// a slot only to be written.
    pub fn named(&self, name: Name) -> Option<Slot<'t, M>> {
        if let Some(index) = self.keys.borrow().slot(name) {
            return Some(self.first.offset(index));
        }
        let slot = self.spare();
        self.writer?.assign(slot, Source::CONSTANT);
        self.keys.borrow_mut().add(name);
        Some(slot)
    }

    pub fn slot<C: AnyMap>(&self, map: &C, entry: (&C::Key, &C::Value)) -> Option<Slot<'t, M>> {
        let name = self.keys.borrow().name(map, entry);
        self.named(name)
    }

    /// The slots of all entries, in the order of the map's iterators.
    pub fn slots(&self, map: &impl AnyMap) -> Vec<Option<Slot<'t, M>>> {
        names_of(map).into_iter().map(|name| self.named(name)).collect()
    }

    /// The slot that the next key gets.
    pub fn spare(&self) -> Slot<'t, M> {
        self.first.offset(self.keys.borrow().spare())
    }
}

impl<M: Mode> Slot<'_, M> {
    /// Changes the keys of the map that this slot is in.
    pub fn update_keys(self, change: impl FnOnce(&mut Keys)) {
        if let Some(keys) = self.block.keys.get() {
            change(&mut keys.get().borrow_mut());
        }
    }
}

impl<'t, M: Mode> Link<'t, M> {
    /// The table of a map that is read once, unless it is a constant.
    pub fn table<C: AnyMap>(self, map: &C) -> Option<Table<'t, M>> {
        let first = self.first()?;
        let in_order = || Rc::new(RefCell::new(Keys::new::<C>(&names_of(map))));
        let keys = first.block.keys.get().map_or_else(in_order, |keys| keys.get());
        Some(Table { first, keys, writer: None })
    }

    /// The slots of a map's entries in the order of its iterators, if they are in another.
    pub fn order_of(self, map: Unnamed) -> Option<Vec<Option<usize>>> {
        let keys = self.first()?.block.keys.get()?.get();
        let keys = keys.borrow();
        Some(keys.names_in(map).into_iter().map(|name| keys.slot(name)).collect())
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    pub(super) fn set_keys(self, block: &Block<'t, M>, keys: Keys) {
        block.keys.set(Some(self.tape().put(self.tape().own(RefCell::new(keys)))));
    }

    /// The table of a map that is read, unless it is a constant.
    pub fn table<C: AnyMap>(self, map: &C, link: Link<'t, M>) -> Option<Table<'t, M>> {
        let block = link.first()?.block;
        if block.keys.get().is_none() {
            self.set_keys(block, Keys::new::<C>(&names_of(map)));
        }
        link.table(map)
    }

    /// The table of the map at `place`, for writing. A map that shares its block, or that plain code
    /// has changed, gets a new one with just its present entries.
    pub fn open_table<C: AnyMap>(self, map: &C, place: Link<'t, M>) -> Option<Table<'t, M>> {
        let owner = place.last_slot()?;
        let old = self.table(map, owner.link());
        let is_fit = |old: &Table<M>| {
            !old.first.block.is_shared.get() && old.keys.borrow().count() == map.listed().len()
        };
        if !old.as_ref().is_some_and(is_fit) {
            let names = names_of(map);
            let block = self.gathered(names.iter().map(|&name| old.as_ref()?.named(name)));
            self.set_keys(block, Keys::new::<C>(&names));
            self.set_link(owner, Link::owning(block));
        }
        Some(Table { writer: Some(self), ..place.table(map)? })
    }

    /// A new block that takes over the values of these slots.
    pub fn gathered(
        self,
        slots: impl ExactSizeIterator<Item = Option<Slot<'t, M>>>,
    ) -> &'t Block<'t, M> {
        let block = self.zeros(slots.len());
        for (index, slot) in slots.enumerate() {
            slot.into_iter().for_each(|slot| self.assign(Slot { block, index }, slot.read()));
        }
        block
    }
}
