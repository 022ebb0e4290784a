use crate::{drain, weigh};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};

cases! {
    fn defaults_replace_stale_slots(x) {
        let mut map: HashMap<usize, f64> = HashMap::from([(0, x[5]), (1, x[4])]);
        map.clear();
        for i in 0..4 {
            *map.entry(i % 2).or_default() += x[i] * x[i];
            *map.entry(2).or_insert(x[i]) *= x[4];
            *map.entry(3).and_modify(|v| *v *= x[i]).or_insert_with(|| x[5] * x[5]) += 1.0;
        }
        weigh(&[map[&0], map[&1], map[&2], map[&3]])
    }

    fn groups(x) {
        let mut groups: BTreeMap<bool, Vec<f64>> = BTreeMap::new();
        for &v in x {
            groups.entry(v > 0.0).or_default().push(v * v);
        }
        drain(groups.values().map(|group| weigh(group)))
    }

    fn matched(x) {
        let (mut map, mut total) = (BTreeMap::<usize, f64>::new(), 0.0);
        for i in 0..6 {
            match map.entry(i % 2) {
                Entry::Vacant(entry) => *entry.insert(x[i]) *= x[5],
                Entry::Occupied(entry) if i == 5 => total += entry.remove(),
                Entry::Occupied(mut entry) => {
                    *entry.get_mut() *= x[i];
                    let square = entry.get() * entry.get();
                    total += entry.insert(square);
                }
            }
        }
        total * map[&0]
    }
}
