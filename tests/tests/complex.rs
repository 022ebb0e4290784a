//! `num_complex::Complex`.
#![allow(clippy::op_ref, clippy::useless_vec, reason = "a case spells out the form that it tests")]

use ad_runtime::prelude::*;
use ad_tests::{assert_close, assert_within, cases, check};
use num_complex::{Complex, Complex32, Complex64};
use num_traits::{Float, One, Zero};

const POINT: [f64; 5] = [0.7, -1.4, 0.9, 0.4, 1.6];

/// Each quadrant, inside and outside the unit circle, and both sides of every cut.
const PLANE: [[f64; 2]; 12] = [
    [0.3, 0.4],
    [-0.6, 0.2],
    [-1.1, -0.8],
    [0.5, -1.7],
    [-2.0, 0.01],
    [-2.0, -0.01],
    [2.0, 0.01],
    [2.0, -0.01],
    [0.01, 2.0],
    [-0.01, 2.0],
    [0.01, -2.0],
    [-0.01, -2.0],
];

/// Depends on each part in a way of its own.
#[differentiate]
fn weigh(z: Complex64) -> f64 {
    (0.3 * z.re).sin() + 0.7 * z.im + 0.01 * z.re * z.im
}

#[derive(Tangent, Clone)]
struct Filter {
    gain: Complex64,
    poles: Vec<Complex64>,
}

#[differentiate]
fn response(filter: &Filter, s: Complex64) -> Complex64 {
    filter.gain / filter.poles.iter().map(|pole| s - pole).product::<Complex64>()
}

#[differentiate]
fn turn(z: &mut Complex64, angle: f64) {
    *z *= Complex::cis(angle);
    z.im -= angle;
}

cases! {
    fn operators(x) {
        let (a, b) = (Complex::new(x[0], x[1]), Complex::new(x[2], x[3]));
        weigh((a + b) * (a - b) / -b) + weigh((&a + b) * (a - &b) / (&a * &b) + -&a / &b)
    }

    fn real_operands(x) {
        let (z, r) = (Complex::new(x[0], x[1]), x[2]);
        weigh((z + r) * (z - r) + z * r - z / r)
            + weigh((r + z) * (r - z) + r * z - r / z)
            + weigh((&z + &r) * (&r - &z) + &r * z - r / &z + z / &r)
    }

    fn literals_and_constants(x) {
        let z = Complex::new(x[0], 2.0);
        let i = Complex::i();
        let unit = Complex64::one() + Complex64::zero() + Complex64::default();
        weigh(2.0 * z + 1.0) + weigh(1.0 / (z - 0.5)) + weigh(i * x[1] + unit / x[2])
            + weigh(x[3] * Complex64::I - Complex::new(0.0, 1.0) * z)
    }

    fn assigning_operators(x) {
        let (a, mut z) = (Complex::new(x[0], x[1]), Complex::new(1.0, 0.5));
        z += a;
        let before = z;
        z *= z;
        z -= &a;
        z /= a;
        z += x[2];
        z *= &x[3];
        z -= 0.5;
        z /= x[4];
        turn(&mut z, x[2]);
        weigh(z) * weigh(before)
    }

    fn fields(x) {
        let mut z = Complex64::zero();
        z.re = x[0];
        z.im += x[1] * z.re;
        let before = z;
        z.re *= x[2];
        std::mem::swap(&mut z.re, &mut z.im);
        let mut all = vec![z; 2];
        all[1].im = x[3];
        all[0] *= before;
        weigh(all[0]) * weigh(all[1]) + before.re * (z * z).im
    }

    fn struct_literals_and_patterns(x) {
        let mut z = Complex { im: x[0], re: x[1] };
        let Complex { re, im: height } = z * z;
        let Complex { im, .. } = &mut z;
        *im *= x[2];
        let mixed = Complex64 { re: re * height, ..z };
        [z, mixed].iter().map(|&Complex { re, im }| re * im.sin()).sum()
    }

    fn constructors(x) {
        let real: Complex64 = x[3].into();
        let (radius, angle) = Complex::new(x[2], x[1]).to_polar();
        weigh(Complex::from_polar(x[0], x[1]) * Complex::cis(x[2]) + Complex::from(x[4]) * real)
            + radius * angle
            + weigh(Complex::<f64>::new(x[0], x[4]) * num_complex::Complex::from_polar(2.0, x[3]))
    }

    fn sums_and_products(x) {
        let all: Vec<_> = x.windows(2).map(|pair| Complex::new(pair[0], pair[1])).collect();
        let (sum, product): (Complex64, Complex64) = (all.iter().sum(), all.iter().product());
        let with_zero: Complex64 = all.iter().map(|z| z - Complex::new(0.7, -1.4)).product();
        let horner = all.iter().fold(Complex::zero(), |total: Complex64, z| total * x[0] + z);
        weigh(sum * product + with_zero) + weigh(horner + all[..0].iter().sum::<Complex64>())
            + weigh(all.into_iter().map(|z| z * z).sum())
    }

    fn paths_as_closures(x) {
        let all = [Complex::new(x[0], x[1]), Complex::new(x[2], x[3])];
        all.iter().map(Complex::norm_sqr).sum::<f64>()
            * all.into_iter().map(Complex64::norm).sum::<f64>()
            + weigh(all.iter().map(Complex::conj).map(Complex::exp).sum())
            + weigh(x.iter().copied().map(Complex::from).map(Complex::cosh).sum())
            + Complex::arg(all[0])
    }

    fn active_arguments(x) {
        let (z, w) = (Complex::new(x[0], x[1]), Complex::new(x[2], x[3]));
        weigh(z.scale(x[4]) + w.unscale(x[4]) + z.fdiv(w))
            + weigh(z.powf(x[4]) + z.powc(w))
            + weigh(z.expf(x[4]) + w.log(x[4]))
            + weigh(z.powf(x[4] - 1.6) + z.powc(w - Complex::new(0.9, 0.4)))
    }

    fn in_a_struct(x) {
        let poles = vec![Complex::new(x[0], x[1]), Complex::new(x[0], -x[1])];
        let filter = Filter { gain: x[2].into(), poles };
        let s = Complex::new(0.0, x[3]);
        if s.is_finite() && !s.is_zero() && s != filter.gain { response(&filter, s).norm() } else { 0.0 }
    }

    fn generic(x) {
        with_float(x[0], x[1]) * with_real(&[Complex::new(x[2], x[3]), Complex::new(x[4], x[0])])
    }
}

#[differentiate]
fn with_float<T: Float>(a: T, b: T) -> T {
    let z = Complex::new(a, b) + Complex::i();
    ((z * z + T::one()).sqrt() / Complex::from_polar(a, b)).ln().norm() + z.conj().unscale(a).im
}

#[differentiate]
fn with_real<T: Real>(all: &[Complex<T>]) -> T {
    let mut total: Complex<T> = all.iter().map(|z| z.exp() * T::from_f64(0.5)).sum();
    total *= all[0];
    total.re += all[1].arg();
    total.inv().norm_sqr()
}

/// `name: expression` for the functions of one complex number `z`, which `apply` picks by index.
macro_rules! functions {
    (|$z:ident| $($index:literal: $function:expr,)*) => {
        const FUNCTIONS: &[&str] = &[$(stringify!($function)),*];

        #[differentiate]
        fn apply(index: usize, $z: Complex64) -> Complex64 {
            match index {
                $($index => $function,)*
                _ => unreachable!(),
            }
        }
    };
}

functions! { |z|
    0: z.sqrt(), 1: z.cbrt(), 2: z.exp(), 3: z.exp2(), 4: z.ln(), 5: z.log2(), 6: z.log10(),
    7: z.sin(), 8: z.cos(), 9: z.tan(), 10: z.sinh(), 11: z.cosh(), 12: z.tanh(),
    13: z.asin(), 14: z.acos(), 15: z.atan(), 16: z.asinh(), 17: z.acosh(), 18: z.atanh(),
    19: z.inv(), 20: z.finv(), 21: z.conj(), 22: z.powi(-3), 23: z.powu(4), 24: z.powi(0),
    25: z.powf(0.3), 26: z.powc(Complex::new(0.4, -0.7)), 27: z.log(3.0), 28: z.expf(3.0),
    29: Complex::new(z.norm(), z.arg()), 30: Complex::new(z.norm_sqr(), 0.0),
}

fn slopes(index: usize, z: Complex64) -> [Vec<f64>; 2] {
    let along = Complex::new(0.6, -0.3);
    [
        gradient!(|z| weigh(apply(index, z)), z).to_flat(),
        hvp!(|z| weigh(apply(index, z)), z, &along).to_flat(),
    ]
}

#[test]
fn functions_over_the_plane() {
    for (index, name) in FUNCTIONS.iter().enumerate() {
        println!("{name}");
        for point in PLANE {
            check!(|x| weigh(apply(index, Complex::new(x[0], x[1]))), point);
        }
    }
    check!(|x| Complex::new(x[0], x[1]).l1_norm().powi(2), PLANE[1], PLANE[2], PLANE[3]);
}

/// No difference can straddle a cut. The oracle is a point beside the axis whose value is nearest.
#[test]
fn on_an_axis_the_derivative_is_that_of_the_branch_of_the_value() {
    for (index, name) in FUNCTIONS.iter().enumerate() {
        for (place, zero) in [-2.0, -0.5, 0.5, 2.0].into_iter().flat_map(|x| [(x, 0.0), (x, -0.0)])
        {
            for (z, across) in [
                (Complex::new(place, zero), Complex::i()),
                (Complex::new(zero, place), Complex::one()),
            ] {
                let gap = |near: &Complex64| (apply(index, *near) - apply(index, z)).norm();
                let sides = [z + across * 1e-9, z - across * 1e-9];
                let near = sides.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap();
                for (got, want) in slopes(index, z).iter().zip(slopes(index, near)) {
                    assert_within(&format!("{name} at {z:?}"), got, &want, 1e-6);
                }
            }
        }
    }
}

#[test]
fn powers_at_the_origin() {
    check!(
        |x| {
            let z = Complex::new(x[0], x[1]);
            let whole = z.powf(0.0) + z.powf(1.0) + z.powf(2.0) + z.powc(Complex::new(2.0, 0.0));
            weigh(whole + z.powi(0) + z.powi(1) + z.powu(2) + z.powf(6.5))
        },
        [0.0, 0.0]
    );
    check!(
        |x| weigh(Complex64::zero().powf(x[0]) + Complex64::zero().powc(x[0].into())),
        [1.5],
        [2.0]
    );
    assert!(!gradient!(|z| z.sqrt().re, Complex64::zero()).is_finite());
}

#[test]
fn a_zero_tangent_or_cotangent_passes_a_singularity() {
    let (zero, one) = (Complex64::zero(), Complex64::one());
    assert_eq!(gradient!(|z| z.norm(), zero), zero);
    for (index, z) in
        [(0, zero), (1, zero), (4, zero), (5, zero), (13, one), (17, one), (18, one), (25, zero)]
    {
        assert_eq!(jvp!(|z| apply(index, z), z, &zero).1, zero, "{}", FUNCTIONS[index]);
        assert_eq!(vjp!(|z| apply(index, z), z, &zero).1, zero, "{}", FUNCTIONS[index]);
    }
}

#[test]
fn tanh_is_accurate_in_its_tails() {
    for z in [Complex::new(30.0, 0.4), Complex::new(-30.0, 0.4)] {
        let ratio = jvp!(|z| z.tanh(), z, &Complex::one()).1 * z.cosh().powi(2);
        assert_close("slope over sech²", &ratio.to_flat(), &[1.0, 0.0]);
    }
}

#[test]
fn single_precision() {
    #[differentiate]
    fn narrow(x: [f32; 2]) -> f32 {
        let mut z = Complex32::new(x[0], x[1]);
        z *= 2.0 - z;
        z.im += x[0];
        (x[1] * z.sqrt() / 3.0).norm() + with_float(z.re, z.im)
    }
    let wide = |x: &[f64]| {
        let z = Complex::new(x[0], x[1]);
        let z = z * (2.0 - z) + Complex::new(0.0, x[0]);
        (x[1] * z.sqrt() / 3.0).norm() + with_float(z.re, z.im)
    };
    let (point, want) = ([0.75, -1.5], ad_tests::difference_gradient(wide, &[0.75, -1.5]));
    let (value, gradient) = value_and_gradient!(narrow, point);
    assert_eq!(value, narrow(point));
    assert_within("gradient", &gradient.to_flat(), &want, 1e-5);
    assert_within("jvp", &[jvp!(narrow, point, &[0.0, 1.0]).1.into()], &want[1..], 1e-5);
}

#[test]
fn as_a_point() {
    let (z, s) = (Complex64::new(0.7, -1.4), Complex::new(0.1, 0.5));
    assert_eq!(gradient!(|z| z.norm_sqr(), z), 2.0 * z);
    assert_close("jvp", &jvp!(|z| z * z, z, &s).1.to_flat(), &(2.0 * z * s).to_flat());
    assert_close("vjp", &vjp!(|z| z * z, z, &s).1.to_flat(), &(2.0 * z.conj() * s).to_flat());
    assert_close("jacobian", jacobian!(|z| z * s, z).as_slice(), &[s.re, s.im, -s.im, s.re]);

    let mut filter = Filter { gain: z, poles: vec![z * z, z + 1.0] };
    let gradient = gradient!(|filter| response(filter, s).norm(), &filter);
    let start = filter.to_flat();
    assert_eq!(start[..2], [z.re, z.im]);
    let plain = |flat: &[f64]| {
        filter.set_flat(flat);
        response(&filter, s).norm()
    };
    assert_within(
        "filter",
        &gradient.to_flat(),
        &ad_tests::difference_gradient(plain, &start),
        1e-8,
    );
}

#[test]
fn an_alias_in_lower_case_names_the_type() {
    #[allow(non_camel_case_types)]
    type c64 = num_complex::Complex<f64>;
    check!(|x| (c64::new(x[0], x[1]) * c64::from_polar(x[1], x[0])).re, [0.7, 1.3]);
}
