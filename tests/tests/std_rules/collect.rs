use crate::{drain, weigh, weigh_rows};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

cases! {
    fn sequences(x) {
        let boxed: Box<[f64]> = x.iter().map(|v| v * v).collect();
        let queue: VecDeque<f64> = x.iter().copied().filter(|v| *v > 0.0).collect();
        let table: Vec<Vec<f64>> = x.chunks(4).map(|c| c.to_vec()).collect();
        let references: Vec<&f64> = x.iter().rev().collect();
        weigh(&boxed) * drain(queue.into_iter()) + weigh_rows(&table) * references[1]
    }

    fn maps_keep_the_last_duplicate(x) {
        let hashed: HashMap<usize, f64> = x.iter().enumerate().map(|(i, v)| (i % 4, v * v)).collect();
        let mut ordered: BTreeMap<usize, f64> = (0..6).map(|i| (i % 4, x[i])).collect();
        ordered.extend([(0, 1.0), (7, x[0])]);
        hashed[&1] * hashed[&2] + drain(ordered.into_values())
    }

    fn fallible(x) {
        let whole: Result<Vec<f64>, String> = x.iter().map(|v| Ok::<_, String>(v * v)).collect();
        let cut: Option<Vec<f64>> = x.iter().map(|v| (*v > 0.0).then_some(*v)).collect();
        weigh(&whole.unwrap()) * cut.map_or(x[0], |v| v[1])
    }

    fn inactive(x) {
        let signs: String = x.iter().map(|v| if *v > 0.0 { '+' } else { '-' }).collect();
        let floors: BTreeSet<i32> = x.iter().map(|v| *v as i32).collect();
        x[0] * (signs.len() + floors.len()) as f64
    }

    fn keys_and_ends_of_integers_beside_floats(x) {
        let pairs: Vec<_> = x.iter().map(|v| (v.abs() as usize % 2, *v)).collect();
        let (mut seen, mut table) = (BTreeSet::new(), BTreeMap::new());
        seen.insert(0);
        table.insert(1, x[0]);
        let window = pairs[0].0..pairs[0].0 + pairs[1].0 + 2;
        let total: f64 = window.clone().map(|i| x[i] * table[&1]).sum();
        total * weigh(&x[window]) * seen.len() as f64
    }

    fn extends_with_values_and_references(x) {
        let mut v = vec![1.0];
        v.extend(&x[3..]);
        v.extend(x.iter().map(|v| v * x[0]));
        v.extend(Some(x[1]));
        let pairs = [[x[0], x[1]]];
        let mut copies: Vec<[f64; 2]> = Vec::new();
        copies.extend(&pairs);
        copies[0][0] *= x[2];
        weigh(&v) + weigh(&pairs[0]) * weigh(&copies[0])
    }
}
