//! `num_complex::Complex`, which has the shape of the pair of its parts.

use crate::Real;
use crate::typed::shape::{Float, named_fields, shaped};
use ad_macros::typed_rules as rules;
use num_complex::Complex;

shaped! {
    [T: super::Scalar] Complex<T> => (Float, Float), Some(2), |value, slot, tape, visitor| {
        value.re.visit::<M>(&slot.0, tape, visitor);
        value.im.visit::<M>(&slot.1, tape, visitor);
    };
}

named_fields!([] (Float, Float): re => Float, [.0]; im => Float, [.1];);

#[rules(ComplexRules, exact)]
impl<T: Real> Complex<T> {
    fn new(re: T, im: T) -> Self {
        Complex { re, im }
    }

    fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }

    fn norm(self) -> T {
        self.re.hypot(self.im)
    }

    fn arg(self) -> T {
        self.im.atan2(self.re)
    }

    fn conj(&self) -> Self {
        Complex { re: self.re, im: -self.im }
    }

    fn scale(&self, factor: T) -> Self {
        Complex { re: self.re * factor, im: self.im * factor }
    }
}

#[rules(exact)]
impl<T: Real> Neg for Complex<T> {
    fn neg(self) -> Self {
        Complex { re: -self.re, im: -self.im }
    }
}

/// `Trait method TraitAssign method_assign (Right) |left, right| result`
macro_rules! operators {
    ($($trait:ident $method:ident $assigning:ident $assign:ident ($right:ty) $token:tt |$a:ident, $b:ident| $result:block)*) => {$(
        #[rules(exact)]
        impl<T: Real> $trait<$right> for Complex<T> {
            fn $method(self, $b: $right) -> Self {
                let $a = self;
                $result
            }
        }

        #[rules]
        impl<T: Real + num_traits::NumAssign> $assigning<$right> for Complex<T> {
            fn $assign(&mut self, right: $right) {
                *self = *self $token right;
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign (Complex<T>) + |a, b| { Complex { re: a.re + b.re, im: a.im + b.im } }
    Sub sub SubAssign sub_assign (Complex<T>) - |a, b| { Complex { re: a.re - b.re, im: a.im - b.im } }
    Mul mul MulAssign mul_assign (Complex<T>) * |a, b| {
        Complex { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re }
    }
    Div div DivAssign div_assign (Complex<T>) / |a, b| {
        let length = b.re * b.re + b.im * b.im;
        Complex { re: (a.re * b.re + a.im * b.im) / length, im: (a.im * b.re - a.re * b.im) / length }
    }
    Add add AddAssign add_assign (T) + |a, b| { Complex { re: a.re + b, im: a.im } }
    Sub sub SubAssign sub_assign (T) - |a, b| { Complex { re: a.re - b, im: a.im } }
    Mul mul MulAssign mul_assign (T) * |a, b| { Complex { re: a.re * b, im: a.im * b } }
    Div div DivAssign div_assign (T) / |a, b| { Complex { re: a.re / b, im: a.im / b } }
}
