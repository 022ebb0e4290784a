use crate::{drain, weigh};

cases! {
    fn takes_on_a_condition(x) {
        let (mut first, mut second) = (Some(x[0]), Some(x[1]));
        let taken = first.take_if(|v| { *v *= x[2]; *v > 0.0 });
        let kept = second.take_if(|v| { *v *= x[3]; *v > 0.0 });
        weigh(&[first.unwrap_or(x[4]), second.unwrap(), taken.unwrap(), kept.unwrap_or(x[5])])
    }

    fn unwraps(x) {
        let (some, none) = (Some(x[0]), None::<f64>);
        weigh(&[
            some.expect("some"),
            some.unwrap_or(x[1]),
            none.unwrap_or(x[1]),
            none.unwrap_or_else(|| x[2] * x[3]),
            some.unwrap_or_default() + none.unwrap_or_default(),
            some.map_or(x[4], |v| v * x[5]) + none.map_or(x[4], |v| v),
            none.map_or_else(|| x[5], |v| v),
        ])
    }

    fn combines(x) {
        let (a, b, none) = (Some(x[0]), Some(x[1]), None::<f64>);
        let (p, q) = a.zip(b).unzip();
        weigh(&[
            a.and(b).unwrap(),
            a.and_then(|v| Some(v * x[2])).map(f64::sin).unwrap(),
            a.or(b).unwrap() * none.or(b).unwrap(),
            none.or_else(|| Some(x[3])).unwrap(),
            none.xor(b).unwrap() * a.xor(none).unwrap(),
            b.filter(|v| *v > 0.0).unwrap_or(x[4]),
            p.unwrap() / q.unwrap(),
            Some(a).flatten().unwrap(),
            if a.is_some_and(|v| v > x[1]) && none.is_none_or(|v| v > 0.0) { x[5] } else { 0.0 },
        ])
    }

    fn becomes_a_result(x) {
        let none = None::<f64>;
        let inner: Option<Result<f64, f64>> = Some(Err(x[3]));
        Some(x[0]).ok_or("none").unwrap() * none.ok_or(x[1]).unwrap_err()
            + none.ok_or_else(|| x[2] * x[2]).unwrap_err() * inner.transpose().unwrap_err()
            + Some(Ok::<f64, ()>(x[4])).transpose().unwrap().unwrap()
    }

    fn changes_in_place(x) {
        let mut slot = Some(x[0]);
        let copy = slot;
        *slot.as_mut().unwrap() *= x[1];
        let taken = slot.take().unwrap();
        *slot.get_or_insert(2.0) *= x[2];
        *slot.get_or_insert_with(|| x[3]) *= x[4];
        let old = slot.replace(x[5]).unwrap();
        slot.iter_mut().for_each(|v| *v *= old);
        let kept = drain(slot.iter().copied());
        *slot.insert(x[3]) *= taken;
        weigh(&[copy.unwrap(), taken, old, kept, slot.unwrap()])
    }

    fn borrows(x) {
        let mut held = Some(vec![x[0], x[1]]);
        let mut copy = held.as_ref().cloned().unwrap();
        copy[0] *= x[2];
        held.as_deref_mut().unwrap()[1] *= x[3];
        weigh(held.as_deref().unwrap()) * weigh(&copy) * x.get(4).copied().unwrap()
    }

    fn is_copied_from_behind_a_reference(x) {
        let mut held = Some([x[0], x[1]]);
        let reference = &mut held;
        let mut copy = reference.unwrap();
        copy[0] *= x[2];
        weigh(&copy) * weigh(&held.unwrap())
    }

    fn falls_back_on_a_function_without_parameters(x) {
        let all = Some(x.to_vec()).unwrap_or_else(Vec::new);
        let absent = x.get(99).copied().unwrap_or_else(Default::default);
        weigh(&all) + absent + x.first().map_or_else(num_traits::Zero::zero, |v| v.sin())
    }

    fn maps_to_a_type_that_later_code_tells(x) {
        let given = x.get(..2);
        let mut kept = given.map(|pair| Vec::with_capacity(pair.len()));
        if let Some(kept) = kept.as_mut() {
            kept.push(x[2].sin());
        }
        let total: Option<f64> = given.map(|pair| pair.iter().sum());
        kept.unwrap()[0] * total.unwrap()
    }
}
