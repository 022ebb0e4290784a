use crate::{drain, rows, weigh, weigh_rows};

cases! {
    fn through_references(x) {
        let mut v = x.to_vec();
        (&mut v).into_iter().for_each(|v| *v *= x[0]);
        let shared = &v;
        let product = drain(shared.into_iter().copied()) * drain((&x[2..]).into_iter().copied());
        product + drain(v.into_iter())
    }

    fn a_cloned_owner_has_its_own_items(x) {
        let items = rows(x).into_iter();
        let scaled = drain(items.clone().map(|mut row| {
            row[0] *= x[3];
            weigh(&row)
        }));
        scaled * weigh_rows(&items.collect::<Vec<_>>())
    }

    fn an_array_is_copied(x) {
        let mut a = [x[0], x[1], x[2]];
        let items = a.into_iter();
        a[1] *= x[3];
        drain(items) * weigh(&a)
    }
}
