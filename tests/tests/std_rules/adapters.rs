use crate::{drain, rows, weigh};

cases! {
    fn filter_map_in_a_sum_and_in_a_loop(x) {
        let mut total = x.iter().filter_map(|v| (*v < 1.0).then(|| v * x[3])).sum::<f64>();
        for (index, root) in x.iter().filter_map(|v| (*v > 0.0).then(|| v.sqrt())).enumerate() {
            total *= root + index as f64;
        }
        total
    }

    fn positions(x) {
        drain(x.iter().copied().skip(1).step_by(2).rev())
            + drain(x.iter().rev().skip(2).take(3).cloned().fuse())
            + drain(x[4..].iter().chain(&[1.0]).chain(&x[..2]).cycle().take(12).copied())
    }

    fn pairs(x) {
        let weights = vec![2.0, 3.0, 5.0];
        drain(x.iter().zip(&x[2..]).enumerate().rev().map(|(i, (a, b))| a * b * i as f64))
            + drain(weights.iter().zip(x.iter().map(|v| v * v)).map(|(w, v)| w * v))
    }

    fn selections(x) {
        drain(x.iter().copied().filter(|v| *v > 0.0).rev())
            + drain(x.iter().filter_map(|v| (*v < 1.0).then(|| v * x[3])))
            + drain(x.iter().copied().skip_while(|v| *v > 0.0).take_while(|v| *v < 2.0))
            + drain(x.iter().map_while(|v| (*v < 2.0).then_some(v * v)))
    }

    fn closures_run_as_often_as_in_std(x) {
        let mut seen = 0.0;
        let items = x.iter().inspect(|v| seen = 0.5 * seen + **v).skip(2).step_by(2).copied();
        drain(items) * seen
    }

    fn nested(x) {
        let table = rows(x);
        drain(table.iter().flatten().copied().rev())
            + drain(x.iter().flat_map(|&v| [v, v * x[0]]))
            + drain(table.iter().flat_map(|row| row.iter().map(move |v| v * row[0])))
            + drain([Some(x[1]), None, Some(x[2])].into_iter().flatten())
    }

    fn a_cloned_scan_has_its_own_state(x) {
        let mut levels = x.iter().scan([x[0], 1.0], |state, v| {
            state[1] = state[1] * v + state[0];
            Some(state[1])
        });
        let first = levels.next().unwrap();
        first * drain(levels.clone()) + drain(levels)
    }

    fn cloned_rows_are_independent(x) {
        let table = rows(x);
        let scaled = drain(table.iter().cloned().map(|mut row| {
            row[0] *= x[3];
            weigh(&row)
        }));
        let halves = [&x[..3], &x[3..]];
        scaled * table[0][0] + drain(halves.iter().copied().map(|half| weigh(half)))
    }

    fn advanced_by_hand(x) {
        let mut items = x.iter().map(|v| v * v).peekable();
        let ahead = *items.peek().unwrap();
        let head = drain(items.by_ref().take(2));
        let small = items.next_if(|v| *v < 1.0).unwrap();
        ahead * head * small + drain(items)
    }

    fn boxed(x) {
        let items: Box<dyn Iterator<Item = f64>> = Box::new(x.iter().map(|v| v * v));
        drain(items.skip(1))
    }
}
