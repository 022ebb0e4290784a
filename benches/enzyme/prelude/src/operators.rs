//! The operators that the objectives of nested derivatives call, on closures of a few floats.

use crate::intrinsics::*;

/// A type that holds nothing but floats, so that its default is a zero shadow.
pub trait Floats: Copy + Default {}

impl Floats for f64 {}
impl Floats for (f64, f64) {}
impl Floats for [f64; 2] {}

fn call<X: Floats, F: Fn(X) -> f64>(function: &F, at: &X, value: &mut f64) {
    *value = function(*at);
}

#[inline(always)]
pub fn jvp<X: Floats, F: Fn(X) -> f64>(function: F, at: X, along: &X) -> (f64, f64) {
    let (mut value, mut slope) = (0.0, 0.0);
    // SAFETY: the arguments are those of `call`, and each shadow has its value's type.
    unsafe {
        crate::enzyme!(__enzyme_fwddiff, call::<X, F>;
            enzyme_const, &raw const function;
            enzyme_dup, &raw const at, along;
            enzyme_dup, &raw mut value, &raw mut slope);
    }
    (value, slope)
}

#[inline(always)]
pub fn gradient<X: Floats, F: Fn(X) -> f64>(function: F, at: X) -> X {
    let (mut value, mut seed, mut gradient) = (0.0, 1.0, X::default());
    // SAFETY: as in `jvp`.
    unsafe {
        crate::enzyme!(__enzyme_autodiff, call::<X, F>;
            enzyme_const, &raw const function;
            enzyme_dup, &raw const at, &raw mut gradient;
            enzyme_dupnoneed, &raw mut value, &raw mut seed);
    }
    gradient
}

#[macro_export]
macro_rules! derivative {
    ($function:expr, $at:expr) => {
        $crate::operators::jvp($function, $at, &1.0).1
    };
}

#[macro_export]
macro_rules! gradient {
    ($function:expr, $at:expr) => {
        $crate::operators::gradient($function, $at)
    };
}

#[macro_export]
macro_rules! jvp {
    ($function:expr, $at:expr, $along:expr) => {
        $crate::operators::jvp($function, $at, $along)
    };
}
