//! The methods of `HashMap` and `BTreeMap`.

use super::keyed::*;
use super::parts::*;
use crate::dispatch::Indexed;
use crate::flag::No;
use crate::iteration::{Access, Iterable, Pair, Traced};
use crate::mode::Mode;
use crate::shadow::{Cx, Slot, Source};
use crate::structure::Class;
use crate::tangent::private::AnyMap;
use ad_macros::rules;
use std::borrow::Borrow;
use std::collections::{BTreeMap, HashMap, btree_map, hash_map};
use std::hash::{BuildHasher, Hash};
use std::ops::{Range, RangeBounds};
use std::ptr;

pub type Entries<'t, M, I> = Traced<'t, M, Found<'t, M, I, WithKeys>>;
pub type Values<'t, M, I> = Traced<'t, M, Found<'t, M, I, ValuesOnly>>;

type Entry<'a, C> = (&'a <C as AnyMap>::Key, &'a <C as AnyMap>::Value);

/// The source of a `&` to an entry's value.
fn read<'t, M: Mode, C: AnyMap>(
    (cx, this): (Cx<'t, M>, Source<'t, M>),
    map: &C,
    entry: Option<Entry<'_, C>>,
) -> Source<'t, M> {
    lent(load(entry.and_then(|entry| cx.table(map, this.shadow.link)?.slot(map, entry))))
}

/// The slot of an entry that is about to be changed or removed.
fn open<'t, M: Mode, C: AnyMap>(
    (cx, this): (Cx<'t, M>, Source<'t, M>),
    map: &C,
    entry: Option<Entry<'_, C>>,
) -> Option<Slot<'t, M>> {
    entry.and_then(|entry| cx.open_table(map, this.shadow.link)?.slot(map, entry))
}

/// An optional pair of a key and a value, whose source is asked for only if there is one.
fn whole<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    entry: Option<T>,
    value: impl FnOnce() -> Source<'t, M>,
) -> Pair<'t, M, Option<T>> {
    optional(cx, entry, || with_key(cx, value()))
}

macro_rules! iterable {
    ([$($generics:tt)*] $type:ty, $map:ty, $access:ident) => {
        impl<$($generics)*> Iterable for $type {
            type Pairs<'t, M: Mode> = Found<'t, M, Self::IntoIter, WithKeys>;

            fn pairs<'t, M: Mode>(self, cx: Cx<'t, M>, map: Source<'t, M>) -> Self::Pairs<'t, M> {
                let finder = Finder::new::<$map>(cx, self.borrow(), map, Access::$access);
                finder.over(cx, self.into_iter(), WithKeys(Access::$access))
            }
        }
    };
}

macro_rules! map {
    ($name:ident $module:ident $comparable:ident [$($generics:tt)*] $type:ty) => {
        iterable!([$($generics)*] $type, $type, Owned);
        iterable!([$($generics)*] &$type, $type, Shared);
        iterable!([$($generics)*] &mut $type, $type, Exclusive);

        impl<Q: Hash + $comparable + ?Sized, $($generics)*> Indexed<&Q> for $type
        where
            K: Borrow<Q>,
        {
            type Eventful = No;

            fn element<'t, M: Mode>(
                &self,
                key: &Q,
                cx: Cx<'t, M>,
                map: Source<'t, M>,
                _: Class,
            ) -> Source<'t, M> {
                let table = cx.table(self, map.shadow.link);
                load(table.and_then(|table| table.slot(self, self.get_key_value(key)?)))
            }
        }

        #[rules($name)]
        impl<$($generics)*> $type {
            fn get<Q>(&self, key: &Q, [this, _]: Sources) -> Option<&V>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                let entry = self.get_key_value(key);
                optional(cx, entry.map(|entry| entry.1), || read((cx, this), self, entry))
            }

            fn get_key_value<Q>(&self, key: &Q, [this, _]: Sources) -> Option<(&K, &V)>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                let entry = self.get_key_value(key);
                whole(cx, entry, || read((cx, this), self, entry))
            }

            fn get_mut<Q>(&mut self, key: &Q, [this, _]: Sources) -> Option<&mut V>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                let slot = open((cx, this), self, self.get_key_value(key));
                optional(cx, self.get_mut(key), || place(slot))
            }

            fn insert(&mut self, key: K, value: V, [this, _, that]: Sources) -> Option<V> {
                packed(cx, self.insert_pair((cx, this), key, (value, that)))
            }

            fn remove<Q>(&mut self, key: &Q, [this, _]: Sources) -> Option<V>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                let slot = open((cx, this), self, self.get_key_value(key));
                optional(cx, self.remove(key), || release(slot))
            }

            fn remove_entry<Q>(&mut self, key: &Q, [this, _]: Sources) -> Option<(K, V)>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                let slot = open((cx, this), self, self.get_key_value(key));
                whole(cx, self.remove_entry(key), || release(slot))
            }

            fn entry(&mut self, key: K, [this, _]: Sources) -> $module::Entry<'_, K, V> {
                let table = cx.open_table(self, this.shadow.link);
                let value = place(self.slot_for(&key, table.as_ref()));
                (self.entry(key), gather(cx, [gather(cx, [value])]))
            }

            fn clear(&mut self, [this]: Sources) {
                self.clear();
                store(cx, this.shadow.link.slot_of::<Self>(), Source::CONSTANT);
                constant(())
            }

            fn retain<F: FnMut(&K, &mut V) -> bool>(&mut self, mut f: F, [this, _]: Sources) {
                let mut finder = Finder::new(cx, self, this, Access::Exclusive);
                self.retain(|key, value| {
                    let slot = finder.slot(key, false);
                    let is_kept = cx.invoke([Source::CONSTANT, place(slot)], || f(key, value)).0;
                    release(slot.filter(|_| !is_kept));
                    is_kept
                });
                constant(())
            }

            fn keys(&self, _: Sources) -> $module::Keys<'_, K, V> {
                constant(self.keys())
            }

            fn into_keys(self, _: Sources) -> $module::IntoKeys<K, V> {
                constant(self.into_keys())
            }

            fn iter(&self, [this]: Sources) -> Entries<'t, M, $module::Iter<'_, K, V>> {
                cx.trace(self.pairs(cx, this))
            }

            fn iter_mut(&mut self, [this]: Sources) -> Entries<'t, M, $module::IterMut<'_, K, V>> {
                cx.trace(self.pairs(cx, this))
            }

            fn values(&self, [this]: Sources) -> Values<'t, M, $module::Iter<'_, K, V>> {
                let finder = Finder::new(cx, self, this, Access::Shared);
                cx.trace(finder.over(cx, self.iter(), ValuesOnly(Access::Shared)))
            }

            fn values_mut(&mut self, [this]: Sources) -> Values<'t, M, $module::IterMut<'_, K, V>> {
                let finder = Finder::new(cx, self, this, Access::Exclusive);
                cx.trace(finder.over(cx, self.iter_mut(), ValuesOnly(Access::Exclusive)))
            }

            fn into_values(self, [this]: Sources) -> Values<'t, M, $module::IntoIter<K, V>> {
                let finder = Finder::new(cx, &self, this, Access::Owned);
                cx.trace(finder.over(cx, self.into_iter(), ValuesOnly(Access::Owned)))
            }
        }
    };
}
map!(HashMap hash_map Eq [K: Hash + Eq, V, S: BuildHasher] HashMap<K, V, S>);
map!(BTreeMap btree_map Ord [K: Hash + Ord, V] BTreeMap<K, V>);

#[rules(Hashed)]
impl<K: Hash + Eq, V, S: BuildHasher> HashMap<K, V, S> {
    fn reserve(&mut self, additional: usize, [this, _]: Sources) {
        self.make_room(additional, cx.open_table(self, this.shadow.link).as_ref());
        constant(())
    }

    fn drain(&mut self, [this]: Sources) -> Entries<'t, M, hash_map::Drain<'_, K, V>> {
        let old = exchange(cx, this.shadow.link.slot_of::<Self>(), Source::CONSTANT);
        let finder = Finder::new(cx, self, old, Access::Owned);
        cx.trace(finder.over(cx, self.drain(), WithKeys(Access::Owned)))
    }
}

/// Where the entries of a range are among all of the map's.
fn positions<K: Ord + Borrow<T>, V, T: Ord + ?Sized>(
    map: &BTreeMap<K, V>,
    range: &impl RangeBounds<T>,
) -> Range<usize> {
    let mut within = map.range::<T, _>((range.start_bound(), range.end_bound()));
    let Some((first, _)) = within.next() else { return 0..0 };
    let start = map.keys().take_while(|&key| !ptr::eq(key, first)).count();
    start..start + 1 + within.count()
}

#[rules(Ordered)]
impl<K: Hash + Ord, V> BTreeMap<K, V> {
    fn first_key_value(&self, [this]: Sources) -> Option<(&K, &V)> {
        whole(cx, self.first_key_value(), || read((cx, this), self, self.first_key_value()))
    }

    fn last_key_value(&self, [this]: Sources) -> Option<(&K, &V)> {
        whole(cx, self.last_key_value(), || read((cx, this), self, self.last_key_value()))
    }

    fn pop_first(&mut self, [this]: Sources) -> Option<(K, V)> {
        let slot = open((cx, this), self, self.first_key_value());
        whole(cx, self.pop_first(), || release(slot))
    }

    fn pop_last(&mut self, [this]: Sources) -> Option<(K, V)> {
        let slot = open((cx, this), self, self.last_key_value());
        whole(cx, self.pop_last(), || release(slot))
    }

    fn range<T: Ord + ?Sized, R: RangeBounds<T>>(
        &self,
        range: R,
        [this, _]: Sources,
    ) -> Entries<'t, M, btree_map::Range<'_, K, V>>
    where
        K: Borrow<T>,
    {
        let finder = Finder::new(cx, self, this, Access::Shared).within(|| positions(self, &range));
        cx.trace(finder.over(cx, self.range(range), WithKeys(Access::Shared)))
    }

    fn range_mut<T: Ord + ?Sized, R: RangeBounds<T>>(
        &mut self,
        range: R,
        [this, _]: Sources,
    ) -> Entries<'t, M, btree_map::RangeMut<'_, K, V>>
    where
        K: Borrow<T>,
    {
        let finder = Finder::new(cx, self, this, Access::Exclusive);
        let finder = finder.within(|| positions(self, &range));
        cx.trace(finder.over(cx, self.range_mut(range), WithKeys(Access::Exclusive)))
    }
}
