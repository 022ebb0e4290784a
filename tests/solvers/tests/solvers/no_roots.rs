//! Solutions that have no derivative.

use crate::slopes;
use ad_runtime::prelude::*;
use ad_tests::assert_close;

#[track_caller]
fn assert_unknown(slopes: [f64; 2]) {
    assert!(slopes.iter().all(|slope| slope.is_nan()), "got {slopes:?}");
}

#[differentiate]
fn side(area: f64, #[tangent(skip)] [unit, weight, error]: [f64; 3]) -> f64 {
    implicit!(|x: f64| weight * (x * x - area * unit * unit), area.sqrt() * unit * (1.0 + error))
        / unit
}

#[test]
fn the_test_of_a_root_has_no_units() {
    for (unit, weight) in [(1.0, 1.0), (1e-40, 1e30), (1e40, 1e-90), (1e-30, 1e-90)] {
        assert_close("a root", &slopes!(|p| side(p, [unit, weight, 1e-12]), 4.0), &[0.25; 2]);
        assert_unknown(slopes!(|p| side(p, [unit, weight, 1e-2]), 4.0));
        assert_unknown(slopes!(|p| side(p, [unit, weight, f64::NAN]), 4.0));
    }
}

#[test]
fn a_large_unknown_does_not_hide_a_wrong_small_one() {
    assert_unknown(slopes!(
        |p| implicit!(|x: [f64; 2]| [x[0] + x[1] - 1e12, x[1] - 1e-9 * p], [1e12, 2e-9])[1],
        1.0
    ));
}

#[test]
fn a_failed_solver_is_noticed() {
    for guess in [0.0, 5.0, 1e30] {
        assert_unknown(slopes!(|p| implicit!(|x: f64| x - p, guess), 1.0));
        assert_unknown(slopes!(|p| implicit!(|x: f64| x * x.exp() - x * p, guess + 3.0), 2.0));
        assert_unknown(slopes!(|p| implicit!(|x: f64| x.max(0.0) - p, guess), 2.0));
    }
    assert_unknown(slopes!(|p| implicit!(|x: f64| x.tanh() - p, 40.0), 0.5));
    assert!(gradient!(|p: f32| implicit!(|x: f32| x * x - p, 2.1), 4.0).is_nan());
}

#[test]
fn a_singular_system_gives_nan() {
    assert_unknown(slopes!(|p| implicit!(|x: f64| x * x - p, 0.0), 0.0));
    // Here the residual's slope by the parameter is zero too.
    assert_unknown(slopes!(|p| implicit!(|x: f64| x * x - p * p, 0.0), 0.0));
    // Here rounding leaves a pivot that is not quite zero.
    assert_unknown(slopes!(
        |p| implicit!(
            |x: [f64; 2]| [0.1 * x[0] + 0.7 * x[1] - p, 0.3 * x[0] + 2.1 * x[1] - 3.0 * p],
            [0.0, 0.0]
        )[0],
        0.0
    ));
}

#[test]
fn an_unused_root_spoils_nothing() {
    let both = slopes!(|p| (implicit!(|x: f64| x * x - p, 0.0), 3.0 * p).1, 0.0);
    assert_eq!(both, [3.0; 2]);
}
