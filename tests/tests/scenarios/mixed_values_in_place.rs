//! Forward mode over a gradient that is written in place, of a list of differently typed values.

use ad_runtime::prelude::*;
use ad_tests::assert_close;

#[derive(Tangent)]
enum Value {
    Real(f64),
    Count(i64),
    Text(String),
}

#[differentiate]
fn loss(values: &[Value]) -> f64 {
    let numbers: Vec<f64> = values
        .iter()
        .filter_map(|value| match value {
            Value::Real(x) => Some(*x),
            Value::Count(n) => Some(*n as f64),
            Value::Text(_) => None,
        })
        .collect();
    numbers.iter().map(|x| x * x).sum()
}

#[test]
fn only_the_reals_have_derivatives() {
    let x = vec![
        Value::Real(1.0),
        Value::Count(7),
        Value::Real(2.0),
        Value::Text("ignored".into()),
        Value::Real(3.0),
    ];
    let mut v = x.zero_tangent();
    v.set_flat(&[1.0, 0.0, 0.0]);
    let (g, hv) = jvp!(
        |x| {
            let mut g = x.zero_tangent();
            gradient_into!(|x| loss(x), x, &mut g);
            g
        },
        &x[..],
        &v
    );
    assert_close("gradient", &g.to_flat(), &[2.0, 4.0, 6.0]);
    assert_close("hvp", &hv.to_flat(), &[2.0, 0.0, 0.0]);
}
