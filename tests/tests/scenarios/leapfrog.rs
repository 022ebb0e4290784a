//! Reverse mode through a filtered leapfrog step that writes through a run-time number of wrapped
//! views of complex single-precision data, each with inactive metadata. The step is linear, and the
//! expected values are its coefficients.

#[path = "../../../examples/models/leapfrog.rs"]
mod model;

use ad_runtime::prelude::*;
use ad_tests::assert_within;
use model::{DT, Owned, advance, step, time_levels, waves};
use num_complex::Complex32;

#[differentiate]
fn serial_step(field: &mut Owned, tendency: &Owned) {
    let mut levels = time_levels(field);
    let [old, new, ..] = &mut levels[..] else { panic!("a leapfrog needs two time levels") };
    for ((old, new), tendency) in old.data.iter_mut().zip(new.data.iter_mut()).zip(&tendency.data) {
        advance(old, new, tendency, DT);
    }
}

fn check_adjoint(is_parallel: bool) {
    let (field, tendency) = (waves(2, 1.0), waves(1, 1.0));
    let mut seed = field.zero_tangent();
    seed.data[65..].fill(Complex32::new(1.0, -2.0));

    let (_, (by_field, by_tendency)) = vjp!(
        |(mut field, tendency)| {
            if is_parallel {
                step(&mut field, tendency);
            } else {
                serial_step(&mut field, tendency);
            }
            field
        },
        (field, &tendency),
        &seed
    );
    let times = |factor: f64| [factor, -2.0 * factor].repeat(65);
    assert_within("old level", &by_field.data[..65].to_flat(), &times(0.99), 1e-6);
    assert_within("new level", &by_field.data[65..].to_flat(), &times(0.01), 1e-6);
    assert_within("tendency", &by_tendency.to_flat(), &times(0.000995), 1e-6);
}

#[test]
fn serial() {
    check_adjoint(false);
}

#[test]
fn parallel() {
    check_adjoint(true);
}
