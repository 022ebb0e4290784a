//! The arithmetic of complex numbers, on flat shadows.

use crate::formula::Lifted;
use crate::number::Number;
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Div, Mul, Neg, Sub};
use crate::shape::{Float, Record, Repeated, shaped};
use crate::small::*;
use num_complex::Complex;
use num_traits::Num;

type Pair = Record<Repeated<Float, 2>>;

shaped!([T: Primitive] Complex<T> => Pair);

impl<T: Primitive> crate::dispatch::Additive for Complex<T> {}

impl<T: Primitive> Small for Complex<T> {
    type Core = Self;
    type Shape = Pair;

    #[inline(always)]
    fn spell(&self, floats: &mut [f64]) {
        spell_all(&[self.re, self.im], floats);
    }
}

overloads!([T] Complex<T>);
listing!([T: Primitive] Complex<T>: new(T: re 0 im 1) 2;);

#[derive(Clone, Copy)]
pub struct Quotient;

impl Formula<2, 2, 2> for Quotient {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<N: Number>([a, b]: [Lifted<N>; 2], [c, d]: [Lifted<N>; 2]) -> [Lifted<N>; 2] {
        let square = c * c + d * d;
        [(a * c + b * d) / square, (b * c - a * d) / square]
    }
}

laws! {
    [T] Complex<T>, Add, Complex<T> => Sums<Plus<2, 1>>;
    [T] Complex<T>, Sub, Complex<T> => Sums<Minus<2, 1>>;
    [T] Complex<T>, Neg, () => Sums<Negated<2, 1>>;
    [T] Complex<T>, Mul, Complex<T> => Products<ComplexProduct>;
    [T] Complex<T>, Div, Complex<T> => Smooth<Quotient, 2, 2, 2>;
    [T] Complex<T>, Mul, f64 => Products<Scaled<2, 1>>;
    [T] Complex<T>, Div, f64 => Quotients<2, 1>;
    [T] f64, Mul, Complex<T> => Products<Scaling<2, 1>>;
}

method_laws! {
    [T: Primitive + Num + std::ops::Neg<Output = T>] Complex<T> {
        fn conj() -> Complex<T> = Sums<Conjugate<2, 0>>;
        fn norm_sqr() -> T = Squares<2, 1>;
    }
}
