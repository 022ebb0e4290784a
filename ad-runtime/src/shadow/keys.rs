//! Which slot of a map's block belongs to which key.
//!
//! A key may borrow or lack `Clone`, so its hash stands for it. Unequal keys may hash alike. Such
//! *rivals* are ranked by their *standing*: their order in a `BTreeMap`, and the address of their
//! values in a `HashMap`. A clone keeps the order of those, and so does every change but growth.

use crate::tangent::private::AnyMap;
use crate::tape::{Inspector, Unnamed};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr;

/// A key's hash, and its rank among its rivals.
pub type Name = (u64, usize);

pub fn hash_of(key: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

pub fn address_of<V>(value: &V) -> usize {
    ptr::from_ref(value).addr()
}

/// Turns pairs of a hash and a standing into names.
pub fn ranked(keys: impl Iterator<Item = (u64, usize)>) -> Vec<Name> {
    let mut sorted = Vec::from_iter(keys.zip(0..));
    sorted.sort_unstable();
    let mut names = vec![(0, 0); sorted.len()];
    for rivals in sorted.chunk_by(|a, b| a.0.0 == b.0.0) {
        for (rank, &((hash, _), position)) in rivals.iter().enumerate() {
            names[position] = (hash, rank);
        }
    }
    names
}

/// The names of a map's keys, in the order of its iterators.
pub fn names_of<C: AnyMap>(map: &C) -> Vec<Name> {
    ranked(map.listed().enumerate().map(|(position, (key, value))| {
        (hash_of(key), if C::IS_HASHED { address_of(value) } else { position })
    }))
}

#[derive(Clone)]
pub struct Keys {
    slots: HashMap<Name, usize>,
    /// By slot.
    hashes: Vec<u64>,
    free: Vec<usize>,
    /// How many keys have a rank above zero.
    outranked: usize,
    /// The hash of a key that may be about to be inserted, and the standings of its rivals.
    vacancy: (u64, Vec<usize>),
    /// `names_of`, for generic code that iterates over the map.
    namer: Inspector<Vec<Name>>,
}

impl Keys {
    /// Gives the keys of a `C` their slots in this order.
    pub fn new<C: AnyMap>(names: &[Name]) -> Self {
        Keys {
            slots: names.iter().copied().zip(0..).collect(),
            hashes: names.iter().map(|name| name.0).collect(),
            free: Vec::new(),
            outranked: names.iter().filter(|name| name.1 > 0).count(),
            vacancy: (0, Vec::new()),
            namer: Inspector::new(names_of::<C>),
        }
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn has_rivals(&self) -> bool {
        self.outranked > 0
    }

    pub fn slot(&self, name: Name) -> Option<usize> {
        self.slots.get(&name).copied()
    }

    /// The name of an entry of the map. If it has rivals, that takes a pass over the map.
    pub fn name<C: AnyMap>(&self, map: &C, (key, value): (&C::Key, &C::Value)) -> Name {
        let hash = hash_of(key);
        if !(self.has_rivals() && self.slots.contains_key(&(hash, 1))) {
            return (hash, 0);
        }
        let before = map
            .listed()
            .take_while(|other| C::IS_HASHED || !ptr::eq(other.1, value))
            .filter(|other| !C::IS_HASHED || address_of(other.1) < address_of(value));
        (hash, before.filter(|other| hash_of(other.0) == hash).count())
    }

    /// `names_of` the map, or of the one that it refers to.
    pub fn names_in(&self, map: Unnamed) -> Vec<Name> {
        self.namer.inspect(map).expect("a map keeps its type")
    }

    /// The slot that the next key gets.
    pub fn spare(&self) -> usize {
        self.free.last().copied().unwrap_or(self.hashes.len())
    }

    /// Gives a new key the spare slot. Its later rivals move up a rank.
    pub fn add(&mut self, (hash, mut rank): Name) {
        let mut slot = self.spare();
        match self.free.pop() {
            Some(_) => self.hashes[slot] = hash,
            None => self.hashes.push(hash),
        }
        while let Some(displaced) = self.slots.insert((hash, rank), slot) {
            (slot, rank) = (displaced, rank + 1);
        }
        self.outranked += usize::from(rank > 0);
    }

    /// Frees the slot of a key that has been removed.
    pub fn release(&mut self, slot: usize) {
        let hash = self.hashes[slot];
        let mut rivals = (0..).map_while(|rank| self.slot((hash, rank)));
        let Some(mut rank) = rivals.position(|rival| rival == slot) else { return };
        while let Some(next) = self.slot((hash, rank + 1)) {
            self.slots.insert((hash, rank), next);
            rank += 1;
        }
        self.slots.remove(&(hash, rank));
        self.outranked -= usize::from(rank > 0);
        self.free.push(slot);
    }

    /// Prepares for `settle`, which has no access to the map.
    pub fn expect(&mut self, hash: u64, rivals: Vec<usize>) {
        self.vacancy = (hash, rivals);
    }

    /// Adds the expected key, whose value now lies at `address`.
    pub fn settle(&mut self, address: usize) {
        let (hash, rivals) = &self.vacancy;
        self.add((*hash, rivals.iter().filter(|&&rival| rival < address).count()));
    }

    /// Gives these slots their keys' new names.
    pub fn rename(&mut self, slots: impl Iterator<Item = (Name, usize)>) {
        self.slots.extend(slots);
    }
}
