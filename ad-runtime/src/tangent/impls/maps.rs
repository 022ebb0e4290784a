//! `HashMap` and `BTreeMap`, both walked by sorted key.

use crate::tangent::activity::{Activity, MapKey, is_active};
use crate::tangent::walk::AnyMap;
use crate::tangent::{Tangent, Walker, WalkerMut};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

impl<K: Hash, V> AnyMap for BTreeMap<K, V> {
    type Key = K;
    type Value = V;
    const IS_HASHED: bool = false;

    fn listed(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
        self.iter()
    }
}

impl<K: Hash, V, S> AnyMap for HashMap<K, V, S> {
    type Key = K;
    type Value = V;
    const IS_HASHED: bool = true;

    fn listed(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
        self.iter()
    }
}

impl<K: MapKey, T: Tangent> Tangent for BTreeMap<K, T> {
    type Tangent = <T::Active as Activity>::Ordered<K, T>;
    type Active = T::Active;

    fn zero_tangent(&self) -> Self::Tangent {
        T::Active::ordered::<K, T>(|| self.iter().map(zero_entry).collect())
    }

    fn walk(&self, walker: &mut impl Walker) {
        if is_active::<T>() {
            walker.map(self, self.iter());
        }
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        if is_active::<T>() {
            self.values_mut().for_each(|value| value.walk_mut(walker));
        }
    }
}

impl<K: MapKey, T: Tangent, S> Tangent for HashMap<K, T, S> {
    type Tangent = <T::Active as Activity>::Hashed<K, T>;
    type Active = T::Active;

    fn zero_tangent(&self) -> Self::Tangent {
        T::Active::hashed::<K, T>(|| self.iter().map(zero_entry).collect())
    }

    fn walk(&self, walker: &mut impl Walker) {
        if is_active::<T>() {
            with_sorted(self.iter(), |sorted| walker.map(self, sorted.iter().copied()));
        }
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        if is_active::<T>() {
            with_sorted(self.iter_mut(), |sorted| {
                for (_, value) in sorted {
                    T::walk_mut(value, walker);
                }
            });
        }
    }
}

fn zero_entry<K: Clone, T: Tangent>((key, value): (&K, &T)) -> (K, T::Tangent) {
    (key.clone(), value.zero_tangent())
}

/// Sorts pairs of references by key, in a buffer that later walks reuse.
fn with_sorted<K: Ord, V>(
    entries: impl Iterator<Item = (K, V)>,
    visit: impl FnOnce(&mut [(K, V)]),
) {
    // A stack of buffers, since maps nest.
    thread_local!(static SPARE: RefCell<Vec<Vec<[usize; 2]>>> = const { RefCell::new(Vec::new()) });

    let spare = SPARE.try_with(|spare| spare.borrow_mut().pop());
    let mut sorted = recycle(spare.ok().flatten().unwrap_or_default());
    sorted.extend(entries);
    sorted.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    visit(&mut sorted);
    // This fails only while the thread ends, when the buffer is of no more use.
    let _ = SPARE.try_with(|spare| spare.borrow_mut().push(recycle(sorted)));
}

/// An empty vector. `collect` keeps the allocation where the two types have one layout.
fn recycle<A, B>(buffer: Vec<A>) -> Vec<B> {
    buffer.into_iter().filter_map(|_| None).collect()
}
