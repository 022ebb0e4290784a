//! The entries of maps. An occupied or vacant entry has one part: a `&mut` to the value's slot.

use super::keyed::{release, settle};
use super::parts::{apply, constant, exchange, lent, store};
use crate::flag::Yes;
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::shadow::keys::address_of;
use crate::shadow::{Cx, Slot, Source};
use crate::structure::{Field, carriers, key};
use ad_macros::rules;
use std::collections::{btree_map, hash_map};

fn slot<M: Mode>(entry: Source<'_, M>) -> Option<Slot<'_, M>> {
    entry.part(0).shadow.link.get().map(|(_, slot)| slot)
}

/// Gives a vacant entry its value, by way of `insert`.
fn fill<'t, 'a, M: Mode, V>(
    cx: Cx<'t, M>,
    entry: Source<'t, M>,
    (value, source): Pair<'t, M, V>,
    insert: impl FnOnce(V) -> &'a mut V,
) -> Pair<'t, M, &'a mut V> {
    let value = insert(value);
    store(cx, slot(entry), source);
    settle(slot(entry), address_of(value));
    (value, entry.part(0))
}

/// The value of an `Entry`. If it is vacant, `$new` is the pair that it gets, and may use `$key`.
macro_rules! or_insert {
    ($module:ident, $cx:ident, $entry:ident, $this:ident, |$key:pat_param| $new:expr) => {
        match $entry {
            $module::Entry::Occupied(entry) => (entry.into_mut(), $this.part(0).part(0)),
            $module::Entry::Vacant(entry) => {
                let $key = entry.key();
                fill($cx, $this.part(0), $new, |value| entry.insert(value))
            }
        }
    };
}

macro_rules! entries {
    ($module:ident [$($bound:ident)?] $entry:ident $occupied:ident $vacant:ident) => {
        carriers!([K, V] $module::Entry<'_, K, V>);
        carriers!([K, V] $module::OccupiedEntry<'_, K, V>, [K, V] $module::VacantEntry<'_, K, V>);

        impl<K, V, const VARIANT: u64> Field<VARIANT, { key("0") }> for $module::Entry<'_, K, V> {
            const INDEX: usize = 0;
            type Key = crate::shape::Nth<0>;
            type Followed = Yes;
        }

        #[rules($entry)]
        impl<'a, K $(: $bound)?, V> $module::Entry<'a, K, V> {
            fn or_insert(self, default: V, [this, that]: Sources) -> &'a mut V {
                or_insert!($module, cx, self, this, |_| (default, that))
            }

            fn or_default(self, [this]: Sources) -> &'a mut V
            where
                V: Default,
            {
                or_insert!($module, cx, self, this, |_| constant(V::default()))
            }

            fn or_insert_with<F: FnOnce() -> V>(self, f: F, [this, _]: Sources) -> &'a mut V {
                or_insert!($module, cx, self, this, |_| cx.invoke([], f))
            }

            fn or_insert_with_key<F: FnOnce(&K) -> V>(self, f: F, [this, _]: Sources) -> &'a mut V {
                or_insert!($module, cx, self, this, |key| apply(cx, constant(key), f))
            }

            fn and_modify<F>(self, f: F, [this, _]: Sources) -> $module::Entry<'a, K, V>
            where
                F: FnOnce(&mut V),
            {
                (self.and_modify(|value| apply(cx, (value, this.part(0).part(0)), f).0), this)
            }
        }

        #[rules($occupied)]
        impl<'a, K $(: $bound)?, V> $module::OccupiedEntry<'a, K, V> {
            fn get(&self, [this]: Sources) -> &V {
                (self.get(), lent(this.part(0)))
            }

            fn get_mut(&mut self, [this]: Sources) -> &mut V {
                (self.get_mut(), this.part(0))
            }

            fn into_mut(self, [this]: Sources) -> &'a mut V {
                (self.into_mut(), this.part(0))
            }

            fn insert(&mut self, value: V, [this, that]: Sources) -> V {
                (self.insert(value), exchange(cx, slot(this), that))
            }

            fn remove(self, [this]: Sources) -> V {
                (self.remove(), release(slot(this)))
            }
        }

        #[rules($vacant)]
        impl<'a, K $(: $bound)?, V> $module::VacantEntry<'a, K, V> {
            fn insert(self, value: V, [this, that]: Sources) -> &'a mut V {
                fill(cx, this, (value, that), |value| self.insert(value))
            }
        }
    };
}
entries!(hash_map [] HashEntry HashOccupied HashVacant);
entries!(btree_map [Ord] TreeEntry TreeOccupied TreeVacant);
