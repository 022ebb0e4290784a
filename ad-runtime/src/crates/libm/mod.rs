//! libm. The macros know its functions by name, and the compiler confirms that a call is of one.

mod apply;
mod polygamma;
mod slopes;

use crate::library::Rules;
use crate::mode::Mode;
use crate::pullback::{Call, Outcome, Pullback, Ruled};
use crate::real::arithmetic::Rem;
use crate::real::slopes::*;
use crate::rules::parts::gather;
use apply::apply;
use slopes::*;

/// `count (arguments) { wide narrow: rule .. }`, where `Float` stands for either precision.
macro_rules! functions {
    ($($count:literal $arguments:tt { $($wide:ident $narrow:ident: $rule:tt)* })*) => {
        /// The functions themselves.
        pub mod originals {
            pub use libm::{$($($wide, $narrow,)*)*};
        }

        const _: () = {
            type Float = f64;
            impl Rules { $($(functions!(@one $count $wide $arguments $rule);)*)* }
        };
        const _: () = {
            type Float = f32;
            impl Rules { $($(functions!(@one $count $narrow $arguments $rule);)*)* }
        };
    };
    // One float, by a rule that the first of the arguments are the inputs of.
    (@one $count:literal $name:ident ($($argument:ident: $type:ty),*) [$rule:expr; $($input:ident),*]) => {
        #[inline]
        pub fn $name<'t, M: Mode>(self, $($argument: $type,)* call: Call<'t, M, $count>)
            -> Outcome<'t, M, Float, impl Pullback<'t, M, $count>>
        {
            apply($rule, [$($input),*], &call.shadows, libm::$name($($argument),*))
        }
    };
    (@one $count:literal $name:ident ($($argument:ident: $type:ty),*) [$rule:expr]) => {
        functions!(@one $count $name ($($argument: $type),*) [$rule; $($argument),*]);
    };
    // The order of a Bessel function comes before its input.
    (@one $count:literal $name:ident ($order:ident: i32, $x:ident: Float) {$kind:ident}) => {
        #[inline]
        pub fn $name<'t, M: Mode>(self, $order: i32, $x: Float, call: Call<'t, M, 2>) -> Ruled<'t, M, Float, 2> {
            call.defer(|cx, [_, input]| {
                cx.follow([input], |call| apply($kind($order), [$x], &call.shadows, libm::$name($order, $x)))
            })
        }
    };
    // A pair, with a rule for each part that varies.
    (@one $count:literal $name:ident ($($argument:ident: $type:ty),*)
        (|$pair:ident: (Float, $second:ty)| $first_rule:expr $(, $second_rule:expr)?)) => {
        #[inline]
        pub fn $name<'t, M: Mode>(self, $($argument: $type,)* call: Call<'t, M, $count>)
            -> Ruled<'t, M, (Float, $second), $count>
        {
            let ($pair, inputs) = (libm::$name($($argument),*), [$($argument),*]);
            call.defer(|cx, sources| {
                let parts = [
                    cx.follow(sources, |call| apply($first_rule, inputs, &call.shadows, $pair.0)).1,
                    $(cx.follow(sources, |call| apply($second_rule, inputs, &call.shadows, $pair.1)).1,)?
                ];
                ($pair, gather(cx, parts))
            })
        }
    };
}

functions! {
    1 (x: Float) {
        fabs fabsf: [abs]
        sqrt sqrtf: [sqrt]
        cbrt cbrtf: [cbrt]
        exp expf: [exp]
        exp2 exp2f: [exp2]
        exp10 exp10f: [Exp10]
        expm1 expm1f: [exp_m1]
        log logf: [ln]
        log1p log1pf: [ln_1p]
        log2 log2f: [log2]
        log10 log10f: [log10]
        sin sinf: [sin]
        cos cosf: [cos]
        tan tanf: [tan]
        asin asinf: [asin]
        acos acosf: [acos]
        atan atanf: [atan]
        sinh sinhf: [sinh]
        cosh coshf: [cosh]
        tanh tanhf: [tanh]
        asinh asinhf: [asinh]
        acosh acoshf: [acosh]
        atanh atanhf: [atanh]
        floor floorf: [floor]
        ceil ceilf: [ceil]
        trunc truncf: [trunc]
        round roundf: [round]
        rint rintf: [round_ties_even]
        roundeven roundevenf: [round_ties_even]
        erf erff: [Erf]
        erfc erfcf: [Erfc]
        tgamma tgammaf: [Gamma]
        lgamma lgammaf: [LnGamma]
        j0 j0f: [BesselJ(0)]
        j1 j1f: [BesselJ(1)]
        y0 y0f: [BesselY(0)]
        y1 y1f: [BesselY(1)]
        sincos sincosf: (|pair: (Float, Float)| sin, cos)
        modf modff: (|pair: (Float, Float)| fract)
        frexp frexpf: (|pair: (Float, i32)| Scaling(-pair.1))
        lgamma_r lgammaf_r: (|pair: (Float, i32)| LnGamma)
    }
    2 (a: Float, b: Float) {
        pow powf: [Power { is_negative: b < 0.0 }]
        atan2 atan2f: [atan2]
        hypot hypotf: [hypot]
        copysign copysignf: [copysign]
        fdim fdimf: [Excess]
        fmax fmaxf: [max]
        fmin fminf: [min]
        fmaximum fmaximumf: [max]
        fminimum fminimumf: [min]
        fmaximum_num fmaximum_numf: [max]
        fminimum_num fminimum_numf: [min]
        fmod fmodf: [Rem]
        remainder remainderf: [Rem]
        nextafter nextafterf: [NextAfter]
        remquo remquof: (|pair: (Float, i32)| Rem)
    }
    2 (x: Float, exponent: i32) {
        ldexp ldexpf: [Scaling(exponent); x]
        scalbn scalbnf: [Scaling(exponent); x]
    }
    2 (order: i32, x: Float) {
        jn jnf: {BesselJ}
        yn ynf: {BesselY}
    }
    3 (a: Float, b: Float, sum: Float) {
        fma fmaf: [mul_add]
    }
}
