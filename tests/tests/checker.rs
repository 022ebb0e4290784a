//! `check_gradient!` passes right rules at any scale, and names the entry of a wrong one.

use ad_runtime::prelude::*;
use nalgebra::{DMatrix, Isometry3, Point3, Vector3};
use num_complex::Complex;
use std::collections::BTreeMap;

#[derive(Clone, Tangent)]
struct Layer {
    name: String,
    gain: f64,
    bias: Vec<f64>,
}

#[derive(Clone, Tangent)]
struct Network {
    layers: Vec<Layer>,
}

fn network() -> Network {
    let layer = |gain| Layer { name: "dense".into(), gain, bias: vec![0.3 * gain, -0.2] };
    Network { layers: vec![layer(0.5), layer(1.5), layer(-0.7)] }
}

/// Its reverse rule multiplies the slope by the last layer's first bias by `fault`.
#[differentiate(jvp = output_jvp, vjp = output_vjp)]
fn output(network: &Network, #[tangent(skip)] _fault: f64) -> f64 {
    reference(network)
}

#[differentiate]
fn reference(network: &Network) -> f64 {
    network
        .layers
        .iter()
        .fold(1.0, |x, layer| (layer.gain * x + layer.bias[0]).tanh() + layer.bias[1])
}

fn output_jvp(network: &Network, _fault: f64, direction: &NetworkTangent) -> f64 {
    jvp!(reference, network, direction).1
}

fn output_vjp(network: &Network, fault: f64, weight: &f64) -> NetworkTangent {
    let mut slopes = vjp!(reference, network, weight).1;
    slopes.layers[2].bias[0] *= fault;
    slopes
}

/// The identity, whose rule multiplies the slope of the float number `index` by `fault`.
#[differentiate(jvp = spoil_jvp)]
fn spoil(x: Vec<f64>, #[tangent(skip)] _index: usize, #[tangent(skip)] _fault: f64) -> Vec<f64> {
    x
}

#[expect(clippy::ptr_arg, reason = "a rule takes a reference to the tangent's own type")]
fn spoil_jvp(_: Vec<f64>, index: usize, fault: f64, dx: &Vec<f64>) -> Vec<f64> {
    let mut dx = dx.clone();
    dx[index] *= fault;
    dx
}

#[differentiate]
fn skew(x: f64, #[tangent(skip)] fault: f64) -> f64 {
    spoil(vec![x], 0, fault)[0]
}

#[test]
fn a_right_rule_passes() {
    let check = check_gradient!(|network| output(network, 1.0), &network());
    assert!(check.error < 1e-9, "{check}");
}

#[test]
fn a_wrong_rule_is_named_by_its_field() {
    let check = check_gradient!(|network| output(network, 1.0001), &network());
    assert_eq!(check.input, "layers[2].bias[0]");
    assert!((check.error - 1e-4).abs() < 1e-7, "{check}");
    assert!(check.to_string().contains("in reverse mode"), "{check}");
}

#[test]
fn a_mode_can_be_left_out() {
    #[differentiate(reverse)]
    fn cube(x: f64) -> f64 {
        x * x * x
    }
    assert!(check_gradient!(cube, 1.5, mode = reverse).error < 1e-9);
    assert!(check_gradient!(|n| output(n, 2.0), &network(), mode = forward).error < 1e-9);
    assert!(check_gradient!(|n| output(n, 2.0), &network(), mode = reverse).error > 0.4);
}

#[test]
fn a_wrong_forward_rule_is_found_beside_a_right_reverse_one() {
    #[differentiate(jvp = wrong, vjp = right)]
    fn square(x: f64) -> f64 {
        x * x
    }
    fn wrong(x: f64, dx: &f64) -> f64 {
        x * dx
    }
    fn right(x: f64, weight: &f64) -> f64 {
        2.0 * x * weight
    }
    assert_eq!(
        check_gradient!(square, 3.0).to_string(),
        "the slope is 3.000000e0 in forward mode and 6.000000e0 by finite differences: \
         an error of 5.0e-1"
    );
}

#[test]
fn the_output_is_named_too() {
    let at = vec![1.0, 2.0, 3.0];
    let check = check_gradient!(|x: &[f64]| (1.0, spoil(vec![x[2], x[0]], 1, -1.0)), &at);
    assert!(check.to_string().starts_with("the slope of `1[1]` by `[0]` is -1.0"), "{check}");
}

#[test]
fn paths_go_through_matrices_maps_and_complex_numbers() {
    let matrix = DMatrix::from_fn(2, 3, |row, column| (row + 2 * column) as f64);
    let map = BTreeMap::from([("a", 1.0), ("b", 2.0)]);
    let at = (matrix, Vector3::new(1.0, 2.0, 3.0), map, Some(Complex::new(1.0, 2.0)));
    let path = |index| check_gradient!(|at| spoil(at.to_flat(), index, 0.0), &at).input;
    assert_eq!([4, 7, 10, 12].map(path), ["0[(0, 2)]", "1[1]", "2[\"b\"]", "3.0.im"]);
}

#[test]
fn a_point_with_an_invariant_passes() {
    let pose = Isometry3::new(Vector3::new(1.0, 2.0, 3.0), Vector3::new(0.3, -0.2, 0.5));
    let check = check_gradient!(|pose: Isometry3<f64>| pose * Point3::new(0.5, 1.0, -2.0), pose);
    assert!(check.error < 1e-9, "{check}");
}

#[test]
fn every_scale_tells_right_from_wrong() {
    macro_rules! scales {
        ($(|$x:ident| $body:expr, $at:expr;)*) => {$(
            let check = |fault| check_gradient!(|x: f64| { let $x = skew(x, fault); $body }, $at);
            assert!(check(1.0).error < 1e-7, "{}: {}", stringify!($body), check(1.0));
            assert!(check(1.001).error > 5e-4, "{}: {}", stringify!($body), check(1.001));
        )*};
    }
    scales! {
        |x| x.ln(), 1e-30;
        |x| x.ln(), 1e30;
        |x| x.exp(), 1e-30;
        |x| x.sin(), 0.0;
        |x| x.sin(), 1e6;
        |x| 1e-40 * x.sin(), 1.0;
        |x| 1e8 + x * x, 1.0;
        |x| (300.0 * x).exp(), 1.0;
        |x| x + (-((x - 1.0) * 1e4).powi(2)).exp(), 1.0001;
        |x| x.asin(), 0.9999;
        |x| x.abs(), 1e-4;
    }
}

#[test]
fn random_points_raise_no_false_alarm() {
    #[differentiate]
    fn mixture<T: Real>([a, b]: [T; 2]) -> [T; 4] {
        [(a * b).sin() - a.exp(), a.hypot(b).ln(), (a / b).tanh(), (a + b).powi(3) - b * b * b]
    }
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let at = [(); 2].map(|()| 6.0 * rng.f64() - 3.0);
        let (double, single) =
            (check_gradient!(mixture, at), check_gradient!(mixture, at.map(|x| x as f32)));
        assert!(double.error < 1e-7, "at {at:?} {double}");
        assert!(single.error < 1e-2, "at {at:?} in f32 {single}");
    }
}

#[test]
fn a_small_entry_is_not_hidden_by_a_large_one() {
    let check = check_gradient!(|(a, b): (f64, f64)| 1e6 * a + 1e-2 * skew(b, 2.0), (1.0, 1.0));
    assert_eq!(check.input, "1");
    assert!(check.error > 0.49, "{check}");
}

#[test]
fn a_slope_of_zero_passes() {
    let check = check_gradient!(|x: f64| (x.cos(), x.powi(7), x.max(0.0).powi(2)), 0.0);
    assert_eq!(check.error, 0.0, "{check}");
    let check = check_gradient!(|x: f64| (x.max(0.0), x.floor()), -0.001);
    assert_eq!(check.error, 0.0, "{check}");
}

#[test]
fn single_precision_tells_right_from_wrong() {
    for at in [0.0, 1e-3, 0.7, 40.0] {
        let check = |fault| check_gradient!(|x: f32| (skew(x.into(), fault) as f32).sin(), at);
        assert!(check(1.0).error < 1e-5, "{}", check(1.0));
        assert!(check(1.02).error > 1e-2, "{}", check(1.02));
    }
}

#[test]
fn what_cannot_be_compared_fails() {
    assert_eq!(check_gradient!(|x: f64| skew(x, f64::NAN), 1.0).error, f64::INFINITY);
    assert_eq!(check_gradient!(|x: f64| x.sqrt(), 0.0).error, f64::INFINITY);
    assert_eq!(check_gradient!(|x: f64| x.tanh(), f64::INFINITY).error, f64::INFINITY);
    assert!(check_gradient!(|x: f64| x.floor(), 1.0).error > 0.9);
}

#[differentiate]
fn positive(x: f64) -> Option<f64> {
    if x > 0.0 { Some(x * x) } else { None }
}

#[test]
fn steps_at_which_the_body_fails_are_passed_over() {
    assert!(check_gradient!(positive, 1e-3).error < 1e-9);
}

#[test]
#[should_panic = "nothing to check: no float in the result"]
fn a_failed_body_does_not_pass() {
    let _ = check_gradient!(positive, -1.0);
}

#[test]
#[should_panic = "`check_gradient!` cannot change the value: `1` is behind a `&`"]
fn a_borrow_inside_the_point_is_named() {
    let _ = check_gradient!(|(a, b): (f64, &f64)| a * b, (1.0, &2.0));
}

#[differentiate(jvp = entropy_jvp)]
fn entropy(share: f64, #[tangent(skip)] _fault: f64) -> f64 {
    assert!((0.0..=1.0).contains(&share), "a share is between 0 and 1");
    2.0 + (share + 1.0) * share.ln_1p()
}

fn entropy_jvp(share: f64, fault: f64, change: &f64) -> f64 {
    fault * (share.ln_1p() + 1.0) * change
}

#[test]
fn a_function_may_assert_its_domain() {
    for share in [0.0, 1e-12, 0.01, 0.7, 1.0 - 1e-9, 1.0] {
        let [right, wrong] =
            [1.0, 1.001].map(|fault| check_gradient!(|x| entropy(x, fault), share));
        assert!(right.error < 1e-9, "at {share}: {right}");
        assert!((wrong.error - 1e-3).abs() < 1e-4, "at {share}: {wrong}");
    }
}

#[test]
#[should_panic = "a share is between 0 and 1"]
fn a_point_outside_the_domain_panics() {
    let _ = check_gradient!(|x| entropy(x, 1.0), 1.5);
}
