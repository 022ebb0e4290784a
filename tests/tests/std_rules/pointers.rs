use crate::weigh;
use ad_runtime::prelude::*;
use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

cases! {
    fn borrows_the_target(x) {
        let mut boxed = Box::new([x[0], x[1]]);
        boxed.as_mut()[0] *= x[2];
        let shared = Rc::new(x[3]);
        let v = vec![x[4], x[5]];
        weigh(boxed.as_ref()) * shared.deref() + weigh(v.as_ref()) * weigh(v.deref())
    }

    fn a_shared_value_is_cloned_to_be_changed(x) {
        let first = Rc::new(vec![x[0], x[1]]);
        let mut second = Rc::clone(&first);
        Rc::make_mut(&mut second)[0] *= x[2];
        weigh(&first) * weigh(&Rc::unwrap_or_clone(second))
    }

    fn clones_are_independent(x) {
        let mut v = x[1..].to_owned();
        let mut w = v.to_owned();
        w[0] *= x[0];
        let mut a = [x[2], x[3]].to_owned();
        a[1] *= w[0];
        let first = weigh(&v);
        v.clone_from(&w);
        v[1] *= x[4];
        first * weigh(&v) + weigh(&w.into_boxed_slice().into_vec()) * weigh(&a)
    }
}

#[differentiate]
fn scaled(x: f64, count: Rc<RefCell<usize>>) -> f64 {
    x * *count.borrow() as f64
}

#[test]
fn a_shared_cell_keeps_its_own_borrow() {
    assert_eq!(gradient!(|x| scaled(x, Rc::new(RefCell::new(3))), 1.0), 3.0);
}
