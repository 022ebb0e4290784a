//! Maps whose keys hash alike, and maps that generic code iterates over.

use crate::weigh;
use ad_runtime::prelude::*;
use ad_tests::{assert_close, direction};
use std::collections::hash_map::{DefaultHasher, Entry};
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::path::{Path, PathBuf};

/// A third of all keys have each hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Clashing(usize);

impl Hash for Clashing {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0 % 3).hash(state);
    }
}

/// It iterates in the same order on every run.
type Steady<K, V> = HashMap<K, V, BuildHasherDefault<DefaultHasher>>;

#[differentiate]
fn moments<'a>(terms: impl IntoIterator<Item = (&'a Clashing, &'a f64)>) -> f64 {
    let mut total = 0.0;
    for (key, value) in terms {
        total += (key.0 as f64 + value).sin();
    }
    total
}

#[differentiate]
fn scale<'a>(terms: impl IntoIterator<Item = (&'a Clashing, &'a mut f64)>, by: f64) {
    for (key, value) in terms {
        *value *= by + key.0 as f64;
    }
}

fn constants() -> Steady<Clashing, f64> {
    (0..5).map(|key| (Clashing(key), 0.5)).collect()
}

cases! {
    fn paths_that_hash_alike(x) {
        let mut map = HashMap::new();
        map.insert(PathBuf::from("/a/b"), x[0]);
        map.insert(PathBuf::from("a/b"), x[1] * x[2]);
        2.0 * map[Path::new("/a/b")] + map[Path::new("a/b")]
    }

    fn rivals_survive_growth_and_removal(x) {
        let mut map: Steady<Clashing, f64> = constants();
        for turn in 0..60 {
            *map.entry(Clashing(turn * 7 % 40)).or_insert(x[turn % 6]) *= x[(turn + 1) % 6].cos();
            if turn % 5 == 4 && let Some(old) = map.remove(&Clashing(turn * 3 % 40)) {
                map.insert(Clashing(50 + turn), old * x[0]);
            }
            if let Entry::Occupied(entry) = map.entry(Clashing(turn + 9)) {
                let removed = entry.remove();
                map.insert(Clashing(1), removed.sin());
            }
        }
        let copy = map.clone();
        map.retain(|key, value| {
            *value *= x[1];
            key.0 % 4 != 0
        });
        map.reserve(200);
        let mut total = moments(&copy) + moments(map.iter());
        for key in map.keys() {
            total += map[key] * copy[key] * (1.0 + key.0 as f64).ln();
        }
        total
    }

    fn rivals_in_order(x) {
        let mut map: BTreeMap<_, _> = (0..12).map(|i| (Clashing(i * 5 % 12), x[i % 6])).collect();
        map.insert(Clashing(15), x[0] * x[1]);
        map.remove(&Clashing(3));
        map.range_mut(Clashing(4)..Clashing(10)).for_each(|(_, value)| *value *= x[2]);
        let ends = map.pop_first().unwrap().1 * map.last_key_value().unwrap().1;
        *map.entry(Clashing(0)).or_default() += ends;
        let backwards: Vec<f64> = map.values().rev().copied().collect();
        weigh(&backwards) * map[&Clashing(6)]
    }

    fn maps_as_generic_arguments(x) {
        let (mut hashed, mut ordered) = (constants(), BTreeMap::new());
        scale(&mut hashed, x[0]);
        for i in 0..6 {
            ordered.insert(Clashing(8 - i), x[i]);
        }
        scale(&mut ordered, x[1]);
        let first = moments(&hashed) * moments(&ordered) * ordered[&Clashing(4)];
        hashed.extend(&ordered);
        ordered.extend(hashed.clone());
        let zipped: f64 = x.iter().zip(&ordered).map(|(x, (_, value))| x * value).sum();
        let all: Vec<f64> = vec![ordered.clone(), ordered].into_iter().flatten().map(|e| e.1).collect();
        first + zipped * weigh(&all) + hashed[&Clashing(3)] * hashed[&Clashing(0)]
    }
}

#[test]
fn a_point_whose_keys_hash_alike() {
    let values = direction(9);
    let point: HashMap<_, _> = (0..9).map(|key| (Clashing(key), values[key])).collect();
    let slopes = gradient!(|map: &HashMap<Clashing, f64>| moments(map), &point);
    let want = Vec::from_iter((0..9).map(|key| (key as f64 + values[key]).cos()));
    assert_close("slopes", &slopes.to_flat(), &want);
}
