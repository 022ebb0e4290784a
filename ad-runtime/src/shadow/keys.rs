//! The shadow of a map is a block with a slot for each key that it has ever had.

use super::block::{Link, Slot};
use super::context::Cx;
use super::read::Source;
use crate::mode::Mode;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Stands for a key, which may borrow or lack `Clone`. A borrowed form of it hashes alike.
fn fingerprint(key: &(impl Hash + ?Sized)) -> u128 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let low = hasher.finish();
    hasher.write_u8(1);
    u128::from(hasher.finish()) << 64 | u128::from(low)
}

impl<M: Mode> Source<'_, M> {
    /// The value of a map under `key`.
    pub fn entry(self, key: &(impl Hash + ?Sized)) -> Self {
        let keys = self.shadow.link.first().and_then(|first| first.block.keys.get());
        let index = keys.and_then(|keys| keys.get().borrow().get(&fingerprint(key)).copied());
        self.field(index)
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The slot under `key` of the map at `place`, for writing.
    pub fn entry_mut(self, place: Link<'t, M>, key: &(impl Hash + ?Sized)) -> Option<Slot<'t, M>> {
        let first = self.open(place, 0)?;
        let new_keys = || self.tape().put(self.tape().own(RefCell::new(HashMap::new())));
        let keys = first.block.keys.get().unwrap_or_else(new_keys);
        first.block.keys.set(Some(keys));
        let keys = keys.get();
        let next = keys.borrow().len();
        Some(first.offset(*keys.borrow_mut().entry(fingerprint(key)).or_insert(next)))
    }
}
