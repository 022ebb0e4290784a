//! libm's functions.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, cases};
use libm::*;
use std::f64::consts::PI;

const POINT: [f64; 3] = [0.6, 1.7, -2.3];

cases! {
    fn powers_and_logarithms(x) {
        let &[a, b, c] = x else { unreachable!() };
        sqrt(a) * cbrt(c) + exp(a) * exp2(b) + exp10(a) * expm1(c) + log(b) * log1p(a)
            + log2(a) * log10(b) + pow(b, c) + hypot(a, c) + fma(a, b, c)
    }

    fn angles(x) {
        let (&[a, b, c], (sine, cosine)) = (x, sincos(x[2])) else { unreachable!() };
        sin(a) * cos(b) + tan(a) * asin(a) + acos(a) * atan(c) + atan2(a, c) + sinh(a) * cosh(b)
            + tanh(c) * asinh(c) + acosh(b) * atanh(a) + sine * a + cosine * b
    }

    fn special_functions(x) {
        let &[a, b, c] = x else { unreachable!() };
        erf(a) * erfc(b) + tgamma(b) * tgamma(c) + lgamma(a) * lgamma_r(c).0 + lgamma(20.0 * b)
            + j0(c) * j1(a) + y0(a) * y1(b) + jn(3, c) * yn(-2, b) + jn(1, a - 0.6)
    }

    fn pieces(x) {
        let &[a, b, c] = x else { unreachable!() };
        let ((fraction, whole), (mantissa, exponent)) = (modf(c), frexp(c));
        fabs(c) * copysign(a, c) + fmax(a, b) * fmin(b, c) + fdim(b, a) * a + fdim(a, b)
            + fmod(c, a) * remainder(b, a) + remquo(c, b).0 * a + fraction * whole * b
            + ldexp(mantissa * a, exponent) * scalbn(b, -2) + nextafter(a, b) * floor(b) * rint(c)
    }
}

#[test]
fn the_gamma_function_has_its_closed_forms_to_order_four() {
    #[differentiate]
    fn second(x: f64) -> f64 {
        derivative!(|x: f64| derivative!(|x: f64| libm::lgamma(x), x), x)
    }

    const EULER: f64 = 0.577_215_664_901_532_9;
    assert_within("digamma", &[gradient!(lgamma, 1.0)], &[-EULER], 1e-15);
    assert_within(
        "trigamma",
        &[second(0.5), second(-0.5)],
        &[PI * PI / 2.0, PI * PI / 2.0 + 4.0],
        1e-15,
    );
    let fourth = hvp!(second, -0.5, &1.0);
    assert_within("fourth", &[fourth], &[PI.powi(4) + 96.0], 1e-14);
}

#[test]
fn slopes_keep_their_digits_in_the_tails_and_in_both_precisions() {
    let bell = -2.0 / PI.sqrt() * (-400.0_f64).exp();
    assert_close("erfc", &[gradient!(erfc, 20.0) / bell], &[1.0]);
    let narrow = gradient!(|x: f32| libm::erff(x) + modff(x).0 + powf(x, 2.0), 0.5_f32);
    assert_within("f32", &[narrow.into()], &[2.0 / PI.sqrt() * (-0.25_f64).exp() + 2.0], 1e-6);
}

#[test]
fn a_namesake_keeps_its_own_derivative() {
    #[differentiate]
    fn erf(x: f64) -> f64 {
        3.0 * x
    }

    assert_eq!(gradient!(|x: f64| erf(x), 1.0), 3.0);
}
