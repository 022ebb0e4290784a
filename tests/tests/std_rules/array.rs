use crate::weigh;

cases! {
    fn map_leaves_the_original(x) {
        let a = [[x[0], x[1]], [x[2], 2.0]];
        let b = a.map(|mut row| {
            row[0] *= row[1] * x[3];
            row
        });
        weigh(a[0].as_slice()) * weigh(&b[0]) + weigh(&b[1].map(f64::exp))
    }

    fn references_to_each(x) {
        let mut a = [x[0], x[1], x[2]];
        let [p, _, q] = a.each_mut();
        *p *= *q;
        a.as_mut_slice()[1] *= x[3];
        weigh(&a.each_ref().map(|v| v * v))
    }
}
