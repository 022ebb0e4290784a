//! The rules of the functions that std's floats lack.

use super::polygamma::polygamma;
use crate::number::{Number, Rule};
use crate::real::slopes::{c, either, exp, of};
use std::f64::consts::{FRAC_2_SQRT_PI, LN_10};

/// `Name(parameter: Type) |inputs| -> output, value => slopes;`
macro_rules! slopes {
    ($($(#[$doc:meta])* $name:ident $(($parameter:ident: $type:ty))? $count:literal
        |$($input:pat_param),*| -> $output:pat_param, $value:expr => $slopes:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name $((pub $type))?;

        #[allow(unused_variables)]
        impl Rule<$count> for $name {
            #[inline]
            fn is_guarded(self) -> bool {
                true
            }

            #[inline]
            fn value(self, [$($input),*]: [f64; $count]) -> f64 {
                $(let $parameter = self.0;)?
                $value
            }

            #[inline]
            fn slopes<T: Number>(self, [$($input),*]: [T; $count], $output: T) -> [T; $count] {
                $(let $parameter = self.0;)?
                $slopes
            }
        }
    )*};
}

slopes! {
    Exp10 1 |x| -> y, libm::exp10(x) => [y.scaled(LN_10)];
    Erf 1 |x| -> _, libm::erf(x) => [of(exp, -(x * x)).scaled(FRAC_2_SQRT_PI)];
    Erfc 1 |x| -> _, libm::erfc(x) => [of(exp, -(x * x)).scaled(-FRAC_2_SQRT_PI)];
    Gamma 1 |x| -> y, libm::tgamma(x) => [y * of(Polygamma(0), x)];
    LnGamma 1 |x| -> _, libm::lgamma(x) => [of(Polygamma(0), x)];
    Polygamma(order: u8) 1 |x| -> _, polygamma(order, x) => [of(Polygamma(order + 1), x)];
    /// The Bessel function of the first kind.
    BesselJ(order: i32) 1 |x| -> _, libm::jn(order, x) => [by_neighbours(BesselJ, order, x)];
    /// That of the second kind.
    BesselY(order: i32) 1 |x| -> _, libm::yn(order, x) => [by_neighbours(BesselY, order, x)];
    /// A product with this power of two.
    Scaling(exponent: i32) 1 |x| -> _, libm::scalbn(x, exponent) => [c(libm::scalbn(1.0, exponent))];
    NextAfter 2 |x, target| -> _, libm::nextafter(x, target) => [c(1.0), c(0.0)];
    /// `max(a - b, 0)`, which splits its tie as `max` does.
    Excess 2 |a, b| -> _, libm::fdim(a, b) => {
        let [share, _] = either::<T>(a.value(), b.value(), a.value() < b.value());
        [share, -share]
    };
}

/// The slope of a Bessel function. This recurrence has no division, so it holds at zero too.
#[inline]
fn by_neighbours<T: Number, R: Rule<1>>(kind: impl Fn(i32) -> R, order: i32, x: T) -> T {
    if order == 0 {
        return -of(kind(1), x);
    }
    (of(kind(order.saturating_sub(1)), x) - of(kind(order.saturating_add(1)), x)).scaled(0.5)
}
