//! The methods of `Complex`. num-complex takes shortcuts on the axes, so the formulas are our own.

use crate::formula::{Length, Lifted, formulas};
use crate::number::Number;
use crate::real::Primitive;
use num_complex::Complex;
use num_traits::{Float, Num, One, Signed, Zero};
use std::f64::consts::{LN_2, LN_10};
use std::ops::Neg;

type Z<N> = Complex<Lifted<N>>;

formulas!(ComplexAlgebra: [T: Primitive + Num + Neg<Output = T>] Complex<T> {
    fn conj(z) -> Complex<T> = z.conj();
    fn inv(z) -> Complex<T> = z.inv();
    fn norm_sqr(z) -> T = z.norm_sqr();
    fn l1_norm(z) -> T where [T: Signed] = z.re.abs() + z.im.abs();
    fn scale(z, factor: T) -> Complex<T> = z * factor;
    fn unscale(z, divisor: T) -> Complex<T> = z / divisor;
    fn powi(z, exponent: i32) -> Complex<T> = z.powi(exponent);
    fn powu(z, exponent: u32) -> Complex<T> = z.powu(exponent);
});

formulas!(ComplexAnalysis: [T: Primitive + Float] Complex<T> {
    fn finv(z) -> Complex<T> = inverse(z);
    fn fdiv(z, divisor: Complex<T>) -> Complex<T> = z * inverse(divisor);
    fn norm(z) -> T = length(z);
    fn arg(z) -> T = arg(z);
    fn to_polar(z) -> (T, T) = (length(z), arg(z));
    fn powf(z, exponent: T) -> Complex<T> = power(z, exponent);
    fn powc(z, exponent: Complex<T>) -> Complex<T> =
        if z.is_zero() { power_of_zero(z, exponent) } else { exp(exponent * ln(z)) };
    fn expf(z, base: T) -> Complex<T> = exp(z * base.ln());
    fn sqrt(z) -> Complex<T> = sqrt(z);
    fn cbrt(z) -> Complex<T> = power(z, Lifted::of(1.0 / 3.0));
    fn exp(z) -> Complex<T> = exp(z);
    fn ln(z) -> Complex<T> = ln(z);
    fn log(z, base: T) -> Complex<T> = ln(z) / base.ln();
    fn sin(z) -> Complex<T> = -times_i(sinh(times_i(z)));
    fn cos(z) -> Complex<T> = cosh(times_i(z));
    fn tan(z) -> Complex<T> = -times_i(tanh(times_i(z)));
    fn sinh(z) -> Complex<T> = sinh(z);
    fn cosh(z) -> Complex<T> = cosh(z);
    fn tanh(z) -> Complex<T> = tanh(z);
    fn asin(z) -> Complex<T> = asin(z);
    fn acos(z) -> Complex<T> = -asin(z);
    fn atan(z) -> Complex<T> = -times_i(atanh(times_i(z)));
    fn asinh(z) -> Complex<T> = asinh(z);
    fn acosh(z) -> Complex<T> = acosh(z);
    fn atanh(z) -> Complex<T> = atanh(z);
    fn exp2(z) -> Complex<T> where [T: num_traits::FloatConst] = exp(z * Lifted::of(LN_2));
    fn log2(z) -> Complex<T> where [T: num_traits::FloatConst] = ln(z) / Lifted::of(LN_2);
    fn log10(z) -> Complex<T> where [T: num_traits::FloatConst] = ln(z) / Lifted::of(LN_10);
});

pub fn polar<N: Number>(radius: Lifted<N>, angle: Lifted<N>) -> Z<N> {
    Complex::new(radius * angle.cos(), radius * angle.sin())
}

fn norm<N: Number>(z: Z<N>) -> Lifted<N> {
    z.re.hypot(z.im)
}

fn length<N: Number>(z: Z<N>) -> Length<N, 2> {
    Length::of([z.re, z.im], || norm(z))
}

fn inverse<N: Number>(z: Z<N>) -> Z<N> {
    z.conj() / norm(z) / norm(z)
}

fn arg<N: Number>(z: Z<N>) -> Lifted<N> {
    z.im.atan2(z.re)
}

fn times_i<N: Number>(z: Z<N>) -> Z<N> {
    Complex::new(-z.im, z.re)
}

fn power<N: Number>(z: Z<N>, exponent: Lifted<N>) -> Z<N> {
    if z.is_zero() {
        return power_of_zero(z, exponent.into());
    }
    polar(norm(z).powf(exponent), arg(z) * exponent)
}

/// The origin has no angle. A power that is no polynomial has derivatives of zero there below the
/// order of its exponent, and infinite ones above, as a real power does.
fn power_of_zero<N: Number>(z: Z<N>, exponent: Z<N>) -> Z<N> {
    let whole = exponent.re.value() as u32;
    if exponent == Lifted::of(whole.into()).into() {
        return z.powu(whole);
    }
    let size = z.re.powf(exponent.re) + z.im.powf(exponent.re);
    Complex::new(size, size)
}

fn sqrt<N: Number>(z: Z<N>) -> Z<N> {
    power(z, Lifted::of(0.5))
}

fn exp<N: Number>(z: Z<N>) -> Z<N> {
    polar(z.re.exp(), z.im)
}

fn ln<N: Number>(z: Z<N>) -> Z<N> {
    Complex::new(norm(z).ln(), arg(z))
}

fn sinh<N: Number>(z: Z<N>) -> Z<N> {
    Complex::new(z.re.sinh() * z.im.cos(), z.re.cosh() * z.im.sin())
}

fn cosh<N: Number>(z: Z<N>) -> Z<N> {
    Complex::new(z.re.cosh() * z.im.cos(), z.re.sinh() * z.im.sin())
}

/// By the exponential that decays, which neither overflows nor cancels in the tails.
fn tanh<N: Number>(z: Z<N>) -> Z<N> {
    let sign = Lifted::of(z.re.value().signum());
    let decay = exp(z * sign * Lifted::of(-2.0));
    (Z::one() - decay) / (Z::one() + decay) * sign
}

fn lower<N: Number>(z: Z<N>) -> Z<N::Lower> {
    Complex::new(Lifted(z.re.0.lower()), Lifted(z.im.0.lower()))
}

/// The tangents of a function of `z` that has this derivative. Its value is left at zero. The inverse
/// functions go this way, because their logarithms cancel far from the origin.
fn with_slope<N: Number>(z: Z<N>, slope: Z<N::Lower>) -> Z<N> {
    if N::LEVELS == 0 {
        let zero = Lifted(N::constant(0.0).coupled_to(z.re.0).coupled_to(z.im.0));
        return Complex::new(zero, zero);
    }
    let (below, [re, im]) = (with_slope(lower(z), lower(slope)), [slope.re.0, slope.im.0]);
    let part = |below: Lifted<N::Lower>, by_re: N::Lower, by_im: N::Lower| {
        Lifted(N::from_lanes(below.0, |lane| {
            z.re.0.lane(lane).guarded_mul(by_re) + z.im.0.lane(lane).guarded_mul(by_im)
        }))
    };
    Complex::new(part(below.re, re, -im), part(below.im, im, re))
}

/// The root is num-complex's own, whose signed zeros pick the branch on the cut.
fn asin<N: Number>(z: Z<N>) -> Z<N> {
    with_slope(z, inverse(sqrt(Z::one() - lower(z) * lower(z))))
}

fn asinh<N: Number>(z: Z<N>) -> Z<N> {
    with_slope(z, inverse(sqrt(Z::one() + lower(z) * lower(z))))
}

fn atanh<N: Number>(z: Z<N>) -> Z<N> {
    with_slope(z, inverse(Z::one() + lower(z)) * inverse(Z::one() - lower(z)))
}

/// By num-complex's own steps, whose signed zeros pick the branch on the cut.
fn acosh<N: Number>(z: Z<N>) -> Z<N> {
    let two = Z::one() + Z::one();
    let half = ln(sqrt((z + Z::one()) / two) + sqrt((z - Z::one()) / two));
    half + half
}
