//! Every method of `f32` and `f64`, at ordinary points and where the derivative is delicate.

use ad_runtime::prelude::*;
use ad_tests::{assert_within, check, difference_gradient};

/// Checks each expression in `f64`, and its `f32` slopes against differences in `f64`.
macro_rules! smooth {
    ($($name:ident: |$x:ident| $body:expr, $($point:expr),+;)*) => {$(
        #[test]
        fn $name() {
            check!(|$x| $body, $($point),+);
            for point in [$($point),+] {
                let want = difference_gradient(|$x| $body, &point);
                let (single, ones) = (point.map(|v| v as f32), vec![1.0; point.len()]);
                let reverse = gradient!(|$x: &[f32]| $body, &single).to_flat();
                assert_within("f32 gradient", &reverse, &want, 1e-5);
                let forward = jvp!(|$x: &[f32]| $body, &single, &ones).1;
                assert_within("f32 jvp", &[forward.into()], &[want.iter().sum()], 1e-5);
            }
        }
    )*};
}

smooth! {
    abs: |x| x[0].abs(), [0.7], [-0.7];
    recip: |x| x[0].recip(), [0.7], [-1.7];
    sqrt: |x| x[0].sqrt(), [0.7];
    cbrt: |x| x[0].cbrt(), [0.7], [-1.7];
    exp: |x| x[0].exp(), [0.7];
    exp2: |x| x[0].exp2(), [0.7];
    exp_m1: |x| x[0].exp_m1(), [0.7], [0.0];
    ln: |x| x[0].ln(), [0.7];
    ln_1p: |x| x[0].ln_1p(), [-0.3], [0.0];
    log2: |x| x[0].log2(), [0.7];
    log10: |x| x[0].log10(), [0.7];
    log: |x| x[0].log(x[1]), [0.7, 2.5], [1.0, 0.5];
    powi: |x| x[0].powi(3) + x[1].powi(-2) + x[0].powi(1) * x[0].powi(2), [-0.7, 1.3], [0.0, -1.3];
    powf: |x| x[0].powf(x[1]), [0.7, -1.3], [1.0, 2.0], [1.5, 0.0], [1.5, 1.0];
    sin: |x| x[0].sin(), [0.7];
    cos: |x| x[0].cos(), [0.7];
    tan: |x| x[0].tan(), [0.7], [2.5];
    sin_cos: |x| x[0].sin_cos().0 * x[1].sin_cos().1, [0.7, 0.2];
    asin: |x| x[0].asin(), [-0.7];
    acos: |x| x[0].acos(), [-0.7];
    atan: |x| x[0].atan(), [-1.7];
    atan2: |x| x[0].atan2(x[1]), [0.7, -1.3], [-0.7, 0.0], [0.0, 1.3];
    sinh: |x| x[0].sinh(), [-0.7];
    cosh: |x| x[0].cosh(), [-0.7];
    tanh: |x| x[0].tanh(), [-0.7], [0.0];
    asinh: |x| x[0].asinh(), [-0.7], [0.0];
    acosh: |x| x[0].acosh(), [1.7];
    atanh: |x| x[0].atanh(), [-0.7];
    hypot: |x| x[0].hypot(x[1]), [0.7, -1.3], [0.0, 1.3];
    to_degrees: |x| x[0].to_degrees(), [0.7];
    to_radians: |x| x[0].to_radians(), [0.7];
    fract: |x| x[0].fract(), [1.7], [-1.7];
    neighbours: |x| x[0].next_up() * x[1].next_down(), [0.7, -1.3];
    rounding: |x| x[0] * (x[0].floor() + x[0].ceil() + x[0].round() + x[0].trunc()), [1.7], [-1.2];
    ties_even_and_signum: |x| x[0] * x[0].round_ties_even() + x[0].signum(), [1.7], [-1.2];
    max: |x| x[0].max(x[1]), [0.7, 1.3], [1.3, 0.7];
    min: |x| x[0].min(x[1]), [0.7, 1.3], [1.3, 0.7];
    clamp: |x| x[0].clamp(x[1], x[2]), [0.7, 0.2, 1.3], [0.1, 0.2, 1.3], [1.7, 0.2, 1.3];
    copysign: |x| x[0].copysign(x[1]), [0.7, -1.3], [-0.7, -1.3], [-0.7, 1.3];
    midpoint: |x| x[0].midpoint(x[1]), [0.7, -1.3];
    mul_add: |x| x[0].mul_add(x[1], x[2]), [0.7, -1.3, 0.2];
    remainder: |x| x[0] % x[1], [3.7, 1.3], [-3.7, 1.3], [3.7, -1.3];
    rem_euclid: |x| x[0].rem_euclid(x[1]), [3.7, 1.3], [-3.7, 1.3], [-3.7, -1.3];
    div_euclid: |x| x[0].div_euclid(x[1]) * x[0], [3.7, 1.3], [-3.7, 1.3];
}

/// The slope in each mode and each precision.
macro_rules! slopes {
    (|$x:ident| $body:expr, $at:expr) => {
        [
            gradient!(|$x: f64| $body, $at),
            derivative!(|$x: f64| $body, $at),
            gradient!(|$x: f32| $body, $at).into(),
            derivative!(|$x: f32| $body, $at).into(),
        ]
    };
}

#[test]
fn a_zero_meets_an_infinite_slope() {
    assert_eq!(slopes!(|x| (0.0 * x).sqrt().min(1.0) * 0.0 + x, 2.0), [1.0; 4]);
    macro_rules! unused {
        ($($method:ident $at:literal),*) => {$(
            let (_, bar) = vjp!(|x: f64| x.$method(), $at, &0.0);
            let (_, dot) = jvp!(|x: f64| x.$method(), $at, &0.0);
            assert_eq!([bar, dot], [0.0; 2], stringify!($method));
        )*};
    }
    unused!(sqrt 0.0, sqrt -1.0, cbrt 0.0, recip 0.0, ln 0.0, log2 0.0, log10 0.0, ln_1p -1.0);
    unused!(acos 1.0, asin 2.0, acosh 1.0, atanh 1.0, exp 1e3, exp2 1e4, sinh 1e3, cosh 1e3);
}

#[test]
fn a_zero_meets_an_infinite_slope_of_two_operands() {
    let all = |(a, b): (f64, f64)| [a, b];
    assert_eq!(all(vjp!(|(a, b): (f64, f64)| a / b, (1.0, 0.0), &0.0).1), [0.0; 2]);
    assert_eq!(all(vjp!(|(a, b): (f64, f64)| a.powf(b), (0.0, -0.5), &0.0).1), [0.0; 2]);
    assert_eq!(all(vjp!(|(a, b): (f64, f64)| a.log(b), (0.0, 1.0), &0.0).1), [0.0; 2]);
    assert_eq!(all(vjp!(|(a, b): (f64, f64)| a.atan2(b), (0.0, 0.0), &0.0).1), [0.0; 2]);
    assert_eq!(vjp!(|a: f64| a.powi(-2), 0.0, &0.0).1, 0.0);
}

#[test]
fn an_infinite_slope_is_reported() {
    assert_eq!(slopes!(|x| x.sqrt(), 0.0), [f64::INFINITY; 4]);
}

#[test]
fn a_shortcut_has_its_own_slope() {
    assert_eq!(slopes!(|x| if x == 0.0 { 1.0 } else { x.sin() / x + x }, 0.0), [0.0; 4]);
}

#[test]
fn kinks_at_the_origin_are_flat() {
    assert_eq!(slopes!(|x| x.abs(), 0.0), [0.0; 4]);
    assert_eq!(slopes!(|x| x.abs(), -0.0), [0.0; 4]);
    assert_eq!(slopes!(|x| x.hypot(2.0 * x), 0.0), [0.0; 4]);
}

#[test]
fn a_tie_is_split_and_a_bound_goes_to_the_receiver() {
    assert_eq!(slopes!(|x| x.max(3.0 * x - 2.0), 1.0), [2.0; 4]);
    assert_eq!(slopes!(|x| (3.0 * x - 2.0).min(x), 1.0), [2.0; 4]);
    assert_eq!(slopes!(|x| x.clamp(3.0 * x - 2.0, 5.0 * x - 4.0), 1.0), [1.0; 4]);
}

#[test]
fn max_and_min_pass_over_nan() {
    assert_eq!(slopes!(|x| (-x).sqrt().max(2.0 * x), 1.0), [2.0; 4]);
    assert_eq!(slopes!(|x| (2.0 * x).min((-x).ln()), 1.0), [2.0; 4]);
}

#[test]
fn steps_are_flat_even_at_the_step() {
    assert_eq!(slopes!(|x| x.floor() + x.ceil() + x.trunc() + x.signum(), 0.0), [0.0; 4]);
    assert_eq!(gradient!(|x: f64| x.round() + f64::from(x as i32) + f64::from(x > 0.5), 0.5), 0.0);
}

#[test]
fn powers_at_zero() {
    assert_eq!(slopes!(|x| x.powi(0) + x.powf(0.0), 0.0), [0.0; 4]);
    assert_eq!(slopes!(|x| x.powi(0) + x.powf(0.0), -2.0), [0.0; 4]);
    assert_eq!(slopes!(|x| x.powi(1) + x.powf(1.0) + x.powf(2.5), 0.0), [2.0; 4]);
    assert_eq!(slopes!(|y| y.floor().powf(y), 0.5), [0.0; 4]);
    assert_eq!(hvp!(|x: f64| x.powi(1) + x.powi(2) + x.powf(1.0) + x.powf(2.0), 0.0, &1.0), 4.0);
}

#[test]
fn whole_powers_of_negative_numbers() {
    assert_eq!(slopes!(|x| x.powf(3.0), -2.0), [12.0; 4]);
    assert_eq!(hvp!(|x: f64| x.powf(3.0), -2.0, &1.0), -12.0);
    assert_eq!(slopes!(|x| x.powi(i32::MIN), 1.0), [f64::from(i32::MIN); 4]);
}

#[test]
fn tails_keep_their_relative_accuracy() {
    macro_rules! tails {
        ($(|$x:ident| $body:expr, $at:expr => $want:expr;)*) => {$(
            let got = [gradient!(|$x: f64| $body, $at), derivative!(|$x: f64| $body, $at)];
            assert_within(stringify!($body), &got.map(|slope| slope / $want), &[1.0; 2], 1e-12);
        )*};
    }
    let (near_one, gap) = (1.0 - 0.5_f64.powi(40), 0.5_f64.powi(39) - 0.5_f64.powi(80));
    tails! {
        |x| x.tanh(), 30.0 => 4.0 * (-60.0_f64).exp();
        |x| x.tanh(), -300.0 => 4.0 * (-600.0_f64).exp();
        |x| x.exp_m1(), -50.0 => (-50.0_f64).exp();
        |x| x.atan(), 1e150 => 1e-300;
        |x| x.asinh(), -1e200 => 1e-200;
        |x| x.acosh(), 1e200 => 1e-200;
        |x| x.asin(), near_one => gap.sqrt().recip();
        |x| x.acos(), near_one => -gap.sqrt().recip();
        |x| x.atanh(), near_one => gap.recip();
        |x| x.hypot(4e200), 3e200 => 0.6;
        |x| x.hypot(4e-200), 3e-200 => 0.6;
        |x| x.atan2(1e200), 1e200 => 0.5e-200;
        |x| x.atan2(1e-200), 1e-200 => 0.5e200;
        |x| 1e200 / x, 1e200 => -1e-200;
        |x| x.powi(2), 1e-200 => 2e-200;
        |x| x.powf(2.0), 1e-200 => 2e-200;
        |x| x.powf(2.0), 1e200 => 2e200;
        |x| x.cbrt(), 1e-300 => 1e200 / 3.0;
    }
}

#[test]
fn single_precision_tails() {
    let slope = f64::from(gradient!(|x: f32| x.tanh(), 30.0));
    assert_within("tanh", &[slope / (4.0 * (-60.0_f64).exp())], &[1.0], 1e-6);
}
