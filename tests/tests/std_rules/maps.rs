use crate::{drain, weigh};
use std::collections::{BTreeMap, HashMap};

cases! {
    fn by_key(x) {
        let mut map = HashMap::new();
        map.insert("a".to_string(), x[0]);
        map.insert("b".to_string(), x[1]);
        let copy = map.clone();
        let old = map.insert("a".to_string(), x[2] * x[3]).unwrap();
        *map.get_mut("b").unwrap() *= old;
        let removed = map.remove("a").unwrap();
        map.insert("a".to_string(), 2.0);
        weigh(&[old, removed, map["a"], *map.get("b").unwrap(), copy["a"], copy["b"]])
    }

    fn iterates(x) {
        let mut map = BTreeMap::from([(3, x[0]), (1, x[1]), (2, 1.0), (5, x[2])]);
        map.values_mut().for_each(|v| *v *= x[3]);
        for (key, value) in &mut map {
            *value += x[4] * *key as f64;
        }
        map.retain(|key, value| {
            *value *= x[5];
            *key < 5
        });
        let mut total = drain(map.values().rev().copied());
        for key in map.keys() {
            total += map[key] * total.cos();
        }
        total * drain(map.iter().map(|(key, v)| v * *key as f64)) + drain(map.into_iter().map(|e| e.1))
    }

    fn ends_and_ranges(x) {
        let mut map = BTreeMap::from([(0, x[0]), (1, x[1]), (2, x[2]), (3, x[3])]);
        map.range_mut(2..).for_each(|(_, v)| *v *= x[4]);
        let ends = map.first_key_value().unwrap().1 * map.last_key_value().unwrap().1;
        let popped = map.pop_first().unwrap().1 / map.pop_last().unwrap().1;
        ends * popped + drain(map.range(1..).map(|(_, v)| *v))
    }

    fn drained_values_are_kept(x) {
        let mut map = HashMap::from([(0, vec![x[0], x[1]])]);
        let drained: Vec<(i32, Vec<f64>)> = { map.drain().collect() };
        map.insert(0, vec![x[2]]);
        weigh(&drained[0].1) * weigh(&map[&0])
    }

    fn whole_entries(x) {
        let mut map = HashMap::from([(0, x[0]), (1, x[1])]);
        map.reserve(8);
        map.iter_mut().for_each(|(_, v)| *v *= x[2]);
        *map.entry(2).or_insert_with_key(|key| x[3] * *key as f64) *= x[4];
        let total = map.remove_entry(&0).unwrap().1 * map.get_key_value(&1).unwrap().1 * map[&2];
        total * map.into_keys().count() as f64
    }
}
