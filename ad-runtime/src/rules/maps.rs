//! The methods of `HashMap` and `BTreeMap`. A key's slot is stale while the key is absent.

use super::parts::*;
use super::stages::{Staged, staged, stages};
use crate::dispatch::Indexed;
use crate::flag::No;
use crate::iteration::{Iterable, Pair, Traced};
use crate::mode::Mode;
use crate::shadow::{Cx, Source};
use crate::structure::Class;
use ad_macros::rules;
use std::borrow::Borrow;
use std::collections::{BTreeMap, HashMap, btree_map, hash_map};
use std::hash::{BuildHasher, Hash};
use std::ops::RangeBounds;

/// Finds the values of a map, as an iterator gives them.
#[derive(Clone, Copy)]
pub enum Lookup<'t, M: Mode> {
    Owned(Source<'t, M>),
    Shared(Source<'t, M>),
    Exclusive(Source<'t, M>),
}

impl<'t, M: Mode> Lookup<'t, M> {
    fn value(self, cx: Cx<'t, M>, key: &(impl Hash + ?Sized)) -> Source<'t, M> {
        match self {
            Lookup::Owned(map) => map.entry(key),
            Lookup::Shared(map) => lent(map.entry(key)),
            Lookup::Exclusive(map) => place(cx.entry_mut(map.shadow.link, key)),
        }
    }

    fn pair<K: Hash, V>(self, cx: Cx<'t, M>, entry: (K, V)) -> Pair<'t, M, (K, V)> {
        let value = self.value(cx, &entry.0);
        (entry, gather(cx, [Source::CONSTANT, value]))
    }
}

/// Drops the keys.
#[derive(Clone, Copy)]
pub struct ValuesOnly<'t, M: Mode>(Lookup<'t, M>);

stages! {
    [K: Hash, V] Lookup<'t, M>, pure: true, (K, V) => Pair<'t, M, (K, V)>,
    |lookup, cx, entry| lookup.pair(cx, entry);

    [K: Hash, V] ValuesOnly<'t, M>, pure: true, (K, V) => Pair<'t, M, V>,
    |ValuesOnly(lookup), cx, (key, value)| (value, lookup.value(cx, &key));
}

pub type Entries<'t, M, I> = Traced<'t, M, Staged<'t, M, I, Lookup<'t, M>>>;
pub type Values<'t, M, I> = Traced<'t, M, Staged<'t, M, I, ValuesOnly<'t, M>>>;

macro_rules! iterable {
    ([$($generics:tt)*] $type:ty, $lookup:ident) => {
        impl<$($generics)*> Iterable for $type {
            type Pairs<'t, M: Mode> = Staged<'t, M, Self::IntoIter, Lookup<'t, M>>;

            fn pairs<'t, M: Mode>(self, cx: Cx<'t, M>, map: Source<'t, M>) -> Self::Pairs<'t, M> {
                staged(cx, self.into_iter(), Lookup::$lookup(map))
            }
        }
    };
}

macro_rules! map {
    ($name:ident $module:ident $comparable:ident [$($generics:tt)*] $type:ty) => {
        iterable!([$($generics)*] $type, Owned);
        iterable!([$($generics)*] &$type, Shared);
        iterable!([$($generics)*] &mut $type, Exclusive);

        impl<Q: Hash + ?Sized, $($generics)*> Indexed<&Q> for $type
        where
            K: Borrow<Q>,
        {
            type Eventful = No;

            fn element<'t, M: Mode>(
                &self,
                key: &Q,
                _: Cx<'t, M>,
                map: Source<'t, M>,
                _: Class,
            ) -> Source<'t, M> {
                map.entry(key)
            }
        }

        #[rules($name)]
        impl<$($generics)*> $type {
            fn get<Q>(&self, key: &Q, [this, _]: Sources) -> Option<&V>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                optional(cx, self.get(key), || lent(this.entry(key)))
            }

            fn get_key_value<Q>(&self, key: &Q, [this, _]: Sources) -> Option<(&K, &V)>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                let entry = self.get_key_value(key);
                packed(cx, entry.map(|entry| Lookup::Shared(this).pair(cx, entry)))
            }

            fn get_mut<Q>(&mut self, key: &Q, [this, _]: Sources) -> Option<&mut V>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                optional(cx, self.get_mut(key), || Lookup::Exclusive(this).value(cx, key))
            }

            fn insert(&mut self, key: K, value: V, [this, _, that]: Sources) -> Option<V> {
                let old = exchange(cx, cx.entry_mut(this.shadow.link, &key), that);
                optional(cx, self.insert(key, value), || old)
            }

            fn remove<Q>(&mut self, key: &Q, [this, _]: Sources) -> Option<V>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                optional(cx, self.remove(key), || this.entry(key))
            }

            fn remove_entry<Q>(&mut self, key: &Q, [this, _]: Sources) -> Option<(K, V)>
            where
                K: Borrow<Q>,
                Q: Hash + $comparable + ?Sized,
            {
                packed(cx, self.remove_entry(key).map(|entry| Lookup::Owned(this).pair(cx, entry)))
            }

            fn entry(&mut self, key: K, [this, _]: Sources) -> $module::Entry<'_, K, V> {
                let value = Lookup::Exclusive(this).value(cx, &key);
                (self.entry(key), gather(cx, [gather(cx, [value])]))
            }

            fn clear(&mut self, _: Sources) {
                self.clear();
                constant(())
            }

            fn retain<F: FnMut(&K, &mut V) -> bool>(&mut self, mut f: F, [this, _]: Sources) {
                self.retain(|key, value| {
                    let sources = [Source::CONSTANT, Lookup::Exclusive(this).value(cx, key)];
                    cx.invoke(sources, || f(key, value)).0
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
                cx.trace(staged(cx, self.iter(), ValuesOnly(Lookup::Shared(this))))
            }

            fn values_mut(&mut self, [this]: Sources) -> Values<'t, M, $module::IterMut<'_, K, V>> {
                cx.trace(staged(cx, self.iter_mut(), ValuesOnly(Lookup::Exclusive(this))))
            }

            fn into_values(self, [this]: Sources) -> Values<'t, M, $module::IntoIter<K, V>> {
                cx.trace(staged(cx, self.into_iter(), ValuesOnly(Lookup::Owned(this))))
            }
        }
    };
}
map!(HashMap hash_map Eq [K: Hash + Eq, V, S: BuildHasher] HashMap<K, V, S>);
map!(BTreeMap btree_map Ord [K: Hash + Ord, V] BTreeMap<K, V>);

#[rules(Hashed)]
impl<K: Hash + Eq, V, S: BuildHasher> HashMap<K, V, S> {
    fn reserve(&mut self, additional: usize, _: Sources) {
        self.reserve(additional);
        constant(())
    }

    fn drain(&mut self, [this]: Sources) -> Entries<'t, M, hash_map::Drain<'_, K, V>> {
        let old = exchange(cx, this.shadow.link.slot_of::<Self>(), Source::CONSTANT);
        cx.trace(staged(cx, self.drain(), Lookup::Owned(old)))
    }
}

#[rules(Ordered)]
impl<K: Hash + Ord, V> BTreeMap<K, V> {
    fn first_key_value(&self, [this]: Sources) -> Option<(&K, &V)> {
        packed(cx, self.pairs(cx, this).next())
    }

    fn last_key_value(&self, [this]: Sources) -> Option<(&K, &V)> {
        packed(cx, self.pairs(cx, this).next_back())
    }

    fn pop_first(&mut self, [this]: Sources) -> Option<(K, V)> {
        packed(cx, self.pop_first().map(|entry| Lookup::Owned(this).pair(cx, entry)))
    }

    fn pop_last(&mut self, [this]: Sources) -> Option<(K, V)> {
        packed(cx, self.pop_last().map(|entry| Lookup::Owned(this).pair(cx, entry)))
    }

    fn range<T: Ord + ?Sized, R: RangeBounds<T>>(
        &self,
        range: R,
        [this, _]: Sources,
    ) -> Entries<'t, M, btree_map::Range<'_, K, V>>
    where
        K: Borrow<T>,
    {
        cx.trace(staged(cx, self.range(range), Lookup::Shared(this)))
    }

    fn range_mut<T: Ord + ?Sized, R: RangeBounds<T>>(
        &mut self,
        range: R,
        [this, _]: Sources,
    ) -> Entries<'t, M, btree_map::RangeMut<'_, K, V>>
    where
        K: Borrow<T>,
    {
        cx.trace(staged(cx, self.range_mut(range), Lookup::Exclusive(this)))
    }
}
