//! The entries of maps. An occupied or vacant entry has one part: a `&mut` to the value's slot.

use super::parts::{apply, exchange, lent, load, store};
use crate::flag::Yes;
use crate::mode::Mode;
use crate::shadow::{Slot, Source};
use crate::structure::{Field, carriers, key};
use ad_macros::rules;
use std::collections::{btree_map, hash_map};

fn slot<M: Mode>(entry: Source<'_, M>) -> Option<Slot<'_, M>> {
    entry.part(0).shadow.link.get().map(|(_, slot)| slot)
}

macro_rules! entries {
    ($module:ident [$($bound:ident)?] $entry:ident $occupied:ident $vacant:ident) => {
        carriers!([K, V] $module::Entry<'_, K, V>);
        carriers!([K, V] $module::OccupiedEntry<'_, K, V>, [K, V] $module::VacantEntry<'_, K, V>);

        impl<K, V, const VARIANT: u64> Field<VARIANT, { key("0") }> for $module::Entry<'_, K, V> {
            const INDEX: usize = 0;
            type Followed = Yes;
        }

        #[rules($entry)]
        impl<'a, K $(: $bound)?, V> $module::Entry<'a, K, V> {
            fn or_insert(self, default: V, [this, that]: Sources) -> &'a mut V {
                if let $module::Entry::Vacant(_) = self {
                    store(cx, slot(this.part(0)), that);
                }
                (self.or_insert(default), this.part(0).part(0))
            }

            fn or_default(self, [this]: Sources) -> &'a mut V
            where
                V: Default,
            {
                if let $module::Entry::Vacant(_) = self {
                    store(cx, slot(this.part(0)), Source::CONSTANT);
                }
                (self.or_default(), this.part(0).part(0))
            }

            fn or_insert_with<F: FnOnce() -> V>(self, f: F, [this, _]: Sources) -> &'a mut V {
                let value = self.or_insert_with(|| {
                    let (value, source) = cx.invoke([], f);
                    store(cx, slot(this.part(0)), source);
                    value
                });
                (value, this.part(0).part(0))
            }

            fn or_insert_with_key<F: FnOnce(&K) -> V>(self, f: F, [this, _]: Sources) -> &'a mut V {
                let value = self.or_insert_with_key(|key| {
                    let (value, source) = apply(cx, (key, Source::CONSTANT), f);
                    store(cx, slot(this.part(0)), source);
                    value
                });
                (value, this.part(0).part(0))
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
                (self.remove(), load(slot(this)))
            }
        }

        #[rules($vacant)]
        impl<'a, K $(: $bound)?, V> $module::VacantEntry<'a, K, V> {
            fn insert(self, value: V, [this, that]: Sources) -> &'a mut V {
                store(cx, slot(this), that);
                (self.insert(value), this.part(0))
            }
        }
    };
}
entries!(hash_map [] HashEntry HashOccupied HashVacant);
entries!(btree_map [Ord] TreeEntry TreeOccupied TreeVacant);
