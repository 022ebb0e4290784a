//! Second derivatives with respect to a struct with a field that is opaque, absent or not Clone,
//! and through two names for one allocation.

use ad_runtime::prelude::*;
use ad_tests::assert_close;
use std::{any::Any, rc::Rc};

#[derive(Tangent)]
struct Params {
    w: Vec<f64>,
    extra: Box<dyn Any>,
    scale: Option<f64>,
}

#[derive(Tangent)]
struct Twins {
    left: Rc<Vec<f64>>,
    right: Rc<Vec<f64>>,
}

#[differentiate]
fn squares(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

#[differentiate]
fn loss(p: &Params) -> f64 {
    let weight = if p.extra.is::<&str>() { 1.0 } else { 10.0 };
    weight * p.scale.unwrap_or(1.0) * squares(&p.w)
}

#[differentiate]
fn aliased(x: &[f64]) -> f64 {
    let shared = Rc::new(x.to_vec());
    let twins = Twins { left: Rc::clone(&shared), right: shared };
    squares(&twins.left) + squares(&twins.right)
}

#[test]
fn opaque_and_optional_fields() {
    let mut p = Params { w: vec![1.0, 2.0, 3.0], extra: Box::new("ignored"), scale: None };
    let mut v = p.zero_tangent();
    v.w[0] = 1.0;
    assert_close("hvp", &hvp!(loss, &p, &v).to_flat(), &[2.0, 0.0, 0.0]);
    let (g, hv) = jvp!(|p| gradient!(loss, p), &p, &v);
    assert_close("inner gradient", &g.w, &[2.0, 4.0, 6.0]);
    assert_close("jvp of gradient", &hv.w, &[2.0, 0.0, 0.0]);

    p.scale = Some(3.0);
    let mut v = p.zero_tangent();
    v.w[0] = 1.0;
    assert_close("hvp with scale", &hvp!(loss, &p, &v).to_flat(), &[6.0, 0.0, 0.0, 2.0]);
}

#[test]
fn two_names_for_one_allocation() {
    let (x, v) = (vec![1.0, 2.0, 3.0], vec![1.0, -2.0, 0.5]);
    assert_close("aliased hvp", &hvp!(aliased, &x[..], &v), &[4.0, -8.0, 2.0]);
}
