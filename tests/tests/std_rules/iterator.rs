use crate::{weigh, weigh_rows};

cases! {
    fn single_items(x) {
        let mut items = x.iter();
        let (a, b) = (items.nth(1).unwrap(), items.next_back().unwrap());
        let (c, d) = (items.nth_back(1).unwrap(), items.next().unwrap());
        let end = x.iter().filter(|v| **v < 0.0).last().unwrap() * x[..3].iter().last().unwrap();
        weigh(&[*a, *b, *c, *d, end, *items.next().unwrap_or(&x[0])])
    }

    fn folds(x) {
        let pair = x.iter().fold((x[0], 1.0), |(a, b), v| (b * v, a + b));
        pair.0 * pair.1
            + x.iter().rfold(0.5, |total, v| total * x[0] + v)
            + x.iter().copied().reduce(|a, b| a.sin() * b).unwrap()
            + x[..0].iter().fold(x[2], |a, b| a * b)
            + x.iter().copied().fold(f64::MIN, f64::max)
    }

    fn early_exits(x) {
        let whole = x.iter().try_fold(1.0, |total, v| Some(total * v)).unwrap();
        let cut = x.iter().try_fold(1.0, |total, v| if *v < 2.0 { Ok(total * v) } else { Err(total) });
        let mut seen = 1.0;
        let stop = x.iter().try_for_each(|v| {
            seen *= v;
            (*v > 0.0).then_some(())
        });
        whole + cut.unwrap_err() * stop.map_or(seen, |()| 0.0)
    }

    fn searches(x) {
        let i = x.iter().position(|v| *v > x[2]).unwrap();
        let j = x.iter().rposition(|v| *v < 0.0).unwrap();
        let count = x.iter().filter(|v| **v > 0.0).count() as f64;
        let mixed = x.iter().any(|v| *v < 0.0) && !x.iter().all(|v| *v < 0.0);
        let found = x.iter().find(|v| **v < 0.0).unwrap() * x.iter().rfind(|v| **v > 2.0).unwrap();
        let mapped = x.iter().find_map(|v| (*v > 0.8).then(|| v * x[5])).unwrap();
        if mixed { x[i] * x[j] * count + found * mapped } else { 0.0 }
    }

    fn extremes_break_ties_as_std_does(x) {
        let sign = |v: &&f64| **v > 0.0;
        weigh(&[
            *x.iter().min_by(|a, b| a.total_cmp(b)).unwrap(),
            x.iter().map(|v| v * v).max_by(f64::total_cmp).unwrap(),
            *x.iter().min_by_key(sign).unwrap(),
            *x.iter().max_by_key(sign).unwrap(),
        ])
    }

    fn two_collections(x) {
        let (a, b): (Vec<f64>, Vec<Vec<f64>>) = x.iter().map(|v| (v * v, vec![1.0, *v])).unzip();
        let (up, down): (Vec<f64>, Vec<f64>) = x.iter().partition(|v| **v > 0.0);
        weigh(&a) * weigh_rows(&b) + weigh(&up) * weigh(&down)
    }
}
