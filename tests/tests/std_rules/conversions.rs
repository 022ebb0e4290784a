use crate::weigh;
use ad_runtime::prelude::*;
use std::rc::Rc;
use std::sync::Arc;

cases! {
    fn among_sequences(x) {
        let mut v = Vec::from(&x[1..4]);
        v[0] *= x[0];
        let boxed: Box<[f64]> = v.into();
        let shared: Rc<[f64]> = Rc::from(&x[2..]);
        let from_array: Vec<f64> = [x[4], x[5]].into();
        let (a, b): (f64, f64) = [x[0], x[3]].into();
        let some: Option<f64> = x[1].into();
        weigh(&boxed) * weigh(&shared) + weigh(&from_array) * a / b + some.unwrap() * *Arc::new(x[2])
    }

    fn into_arrays(x) {
        let mut copy: [f64; 2] = (&x[1..3]).try_into().unwrap();
        copy[0] *= x[0];
        let owned: [f64; 6] = x.to_vec().try_into().unwrap();
        let refused: Result<[f64; 2], Vec<f64>> = x.to_vec().try_into();
        weigh(&copy) * weigh(&owned) + weigh(&refused.unwrap_err())
    }

    fn a_copied_array_outlives_writes_to_its_slice(x) {
        let mut v = x.to_vec();
        let (left, _) = v.split_at_mut(2);
        let view: &[f64; 2] = (&*left).try_into().unwrap();
        let copy = *view;
        left[0] *= x[3];
        weigh(&copy) * weigh(&v)
    }

    fn beside_those_of_the_user(x) {
        let area: Area = x[0].into();
        f64::from(area) * boxed(x[1])
    }
}

#[derive(Tangent)]
struct Area(f64);

#[differentiate]
impl From<f64> for Area {
    fn from(side: f64) -> Area {
        Area(side * side)
    }
}

#[differentiate]
impl From<Area> for f64 {
    fn from(area: Area) -> f64 {
        3.0 * area.0
    }
}

#[differentiate]
fn boxed<T: Real>(x: T) -> T {
    *Box::new(x) * T::from(x).unwrap()
}
