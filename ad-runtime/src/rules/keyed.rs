//! What the rules of maps share: keeping a map's table in step with it, and iterating over both.

use super::parts::{exchange, gather, load};
use super::stages::{Staged, staged, stages};
use crate::iteration::{Access, Pair};
use crate::mode::Mode;
use crate::seeds::note_free_order;
use crate::shadow::keys::{address_of, hash_of, ranked};
use crate::shadow::{Cx, Slot, Source, Table};
use crate::tangent::private::AnyMap;
use std::collections::{BTreeMap, HashMap, VecDeque, btree_map, hash_map};
use std::hash::{BuildHasher, Hash};

/// A map that can be changed.
pub trait Keyed: AnyMap + Sized {
    fn stored(&self, key: &Self::Key) -> Option<(&Self::Key, &Self::Value)>;

    /// Where an entry stands, as against the address that the value of the absent `key` will have.
    fn standing(rival: (&Self::Key, &Self::Value), key: &Self::Key) -> usize;

    /// Grows now if this many insertions would make it grow, since rivals may change ranks then.
    fn make_room<M: Mode>(&mut self, _additional: usize, _: Option<&Table<'_, M>>) {}

    /// Inserts a value, and returns the old one or else the address of the new one.
    fn put(&mut self, key: Self::Key, value: Self::Value) -> Result<Self::Value, usize>;

    /// The slot under `key`. If the key is absent, it is the one that `settle` will give it.
    fn slot_for<'t, M: Mode>(
        &mut self,
        key: &Self::Key,
        table: Option<&Table<'t, M>>,
    ) -> Option<Slot<'t, M>> {
        if let Some(entry) = self.stored(key) {
            return table?.slot(self, entry);
        }
        self.make_room(1, table);
        let (table, hash) = (table?, hash_of(key));
        let mut rivals = Vec::new();
        if table.keys.borrow().slot((hash, 0)).is_some() {
            let entries = self.listed().filter(|entry| hash_of(entry.0) == hash);
            rivals.extend(entries.map(|rival| Self::standing(rival, key)));
        }
        table.keys.borrow_mut().expect(hash, rivals);
        Some(table.spare())
    }

    /// The rule of `insert`, on the map at `place`.
    fn insert_pair<'t, M: Mode>(
        &mut self,
        (cx, place): (Cx<'t, M>, Source<'t, M>),
        key: Self::Key,
        (value, source): Pair<'t, M, Self::Value>,
    ) -> Option<Pair<'t, M, Self::Value>> {
        let table = cx.open_table(self, place.shadow.link);
        // std's `insert` grows a full map even for a key that it has.
        self.make_room(1, table.as_ref());
        let slot = self.slot_for(&key, table.as_ref());
        let old = exchange(cx, slot, source);
        self.put(key, value).map_err(|address| settle(slot, address)).ok().map(|value| (value, old))
    }
}

/// Records that the vacant entry of this slot has been filled, with a value at `address`.
pub fn settle<M: Mode>(slot: Option<Slot<'_, M>>, address: usize) {
    slot.into_iter().for_each(|slot| slot.update_keys(|keys| keys.settle(address)));
}

/// Records that the entry of this slot has been removed, and returns its value's source.
pub fn release<M: Mode>(slot: Option<Slot<'_, M>>) -> Source<'_, M> {
    slot.into_iter().for_each(|slot| slot.update_keys(|keys| keys.release(slot.index)));
    load(slot)
}

macro_rules! access {
    ($module:ident) => {
        fn stored(&self, key: &K) -> Option<(&K, &V)> {
            self.get_key_value(key)
        }

        fn put(&mut self, key: K, value: V) -> Result<V, usize> {
            match self.entry(key) {
                $module::Entry::Occupied(mut entry) => Ok(entry.insert(value)),
                $module::Entry::Vacant(entry) => Err(address_of(entry.insert(value))),
            }
        }
    };
}

impl<K: Hash + Ord, V> Keyed for BTreeMap<K, V> {
    access!(btree_map);

    fn standing(rival: (&K, &V), key: &K) -> usize {
        if rival.0 < key { 0 } else { usize::MAX }
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> Keyed for HashMap<K, V, S> {
    access!(hash_map);

    fn standing(rival: (&K, &V), _: &K) -> usize {
        address_of(rival.1)
    }

    fn make_room<M: Mode>(&mut self, additional: usize, table: Option<&Table<'_, M>>) {
        let is_full = self.capacity() - self.len() < additional;
        let Some(table) = table.filter(|table| is_full && table.keys.borrow().has_rivals()) else {
            return self.reserve(additional);
        };
        // Moving the entries one by one shows where each goes.
        let (slots, entries) = (table.slots(self), Vec::from_iter(self.drain()));
        self.reserve(entries.len().saturating_add(additional));
        let names = ranked(
            entries
                .into_iter()
                .map(|(key, value)| (hash_of(&key), address_of(self.entry(key).or_insert(value)))),
        );
        let moved = names.into_iter().zip(slots);
        table.keys.borrow_mut().rename(moved.filter_map(|(name, slot)| Some((name, slot?.index))));
    }
}

/// Finds the slots of the entries that one of a map's iterators gives.
#[derive(Clone)]
pub struct Finder<'t, M: Mode> {
    table: Option<Table<'t, M>>,
    /// The slots of the entries to come, if their keys do not tell.
    listed: Option<VecDeque<Option<Slot<'t, M>>>>,
}

impl<'t, M: Mode> Finder<'t, M> {
    pub fn new<C: AnyMap>(cx: Cx<'t, M>, map: &C, source: Source<'t, M>, access: Access) -> Self {
        if C::IS_HASHED {
            note_free_order();
        }
        let table = match access {
            Access::Exclusive => cx.open_table(map, source.shadow.link),
            Access::Owned | Access::Shared => cx.table(map, source.shadow.link),
        };
        let has_rivals = |table: &&Table<M>| table.keys.borrow().has_rivals();
        let listed = table.as_ref().filter(has_rivals).map(|table| table.slots(map).into());
        Finder { table, listed }
    }

    /// For an iterator that gives only the entries at these positions.
    pub fn within(mut self, positions: impl FnOnce() -> std::ops::Range<usize>) -> Self {
        self.listed = self.listed.map(|mut listed| listed.drain(positions()).collect());
        self
    }

    pub fn slot(&mut self, key: &impl Hash, is_from_back: bool) -> Option<Slot<'t, M>> {
        match &mut self.listed {
            Some(listed) if is_from_back => listed.pop_back()?,
            Some(listed) => listed.pop_front()?,
            None => self.table.as_ref()?.named((hash_of(key), 0)),
        }
    }

    pub fn over<I, S>(self, cx: Cx<'t, M>, entries: I, stage: S) -> Found<'t, M, I, S> {
        staged(cx, Located { entries, finder: self }, stage)
    }
}

/// A map's entries, each beside its slot.
#[derive(Clone)]
pub struct Located<'t, M: Mode, I> {
    entries: I,
    finder: Finder<'t, M>,
}

pub type Found<'t, M, I, S> = Staged<'t, M, Located<'t, M, I>, S>;

impl<'t, M: Mode, K: Hash, V, I: Iterator<Item = (K, V)>> Iterator for Located<'t, M, I> {
    type Item = (Option<Slot<'t, M>>, (K, V));

    fn next(&mut self) -> Option<Self::Item> {
        self.entries.next().map(|entry| (self.finder.slot(&entry.0, false), entry))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.entries.size_hint()
    }
}

impl<M: Mode, K: Hash, V, I: DoubleEndedIterator<Item = (K, V)>> DoubleEndedIterator
    for Located<'_, M, I>
{
    fn next_back(&mut self) -> Option<Self::Item> {
        self.entries.next_back().map(|entry| (self.finder.slot(&entry.0, true), entry))
    }
}

impl<M: Mode, K: Hash, V, I: ExactSizeIterator<Item = (K, V)>> ExactSizeIterator
    for Located<'_, M, I>
{
}

impl<M: Mode, K: Hash, V, I: std::iter::FusedIterator<Item = (K, V)>> std::iter::FusedIterator
    for Located<'_, M, I>
{
}

/// The source of the value in a slot, as an iterator of this access gives it.
pub fn value_at<M: Mode>(slot: Option<Slot<'_, M>>, access: Access) -> Source<'_, M> {
    slot.map_or(Source::CONSTANT, |slot| access.source(slot))
}

/// The pair of a key and a value.
pub fn with_key<'t, M: Mode>(cx: Cx<'t, M>, value: Source<'t, M>) -> Source<'t, M> {
    gather(cx, [Source::CONSTANT, value])
}

#[derive(Clone, Copy)]
pub struct WithKeys(pub Access);

#[derive(Clone, Copy)]
pub struct ValuesOnly(pub Access);

stages! {
    [K, V] WithKeys, pure: true, (Option<Slot<'t, M>>, (K, V)) => Pair<'t, M, (K, V)>,
    |WithKeys(access), cx, (slot, entry)| (entry, with_key(cx, value_at(slot, *access)));

    [K, V] ValuesOnly, pure: true, (Option<Slot<'t, M>>, (K, V)) => Pair<'t, M, V>,
    |ValuesOnly(access), _, (slot, (_, value))| (value, value_at(slot, *access));
}
