//! The methods of `f32` and `f64`.

use crate::flag::Flag;
use crate::real::{Primitive, slopes};
use crate::typed::call::Call;
use crate::typed::language::{ByRef, Chained, Floats, OwnSlopes};
use crate::typed::mode::Mode;
use crate::typed::shape::{Float, Shaped};
use ad_macros::typed_rules as rules;

macro_rules! float_rules {
    ($($count:literal $arguments:tt: $($name:ident)*;)*) => {
        pastey::paste! {
            /// `f32` or `f64`. A derivative adds this bound to a type parameter that stands for a float.
            pub trait Scalar: Primitive + Copy + Shaped<Shape = Float> {
                $($(float_rules!(@method $count $arguments $name [<__way_ $name>] [<__typed_ $name>]);)*)*

                fn __way_powi(&self) -> ByRef {
                    ByRef::default()
                }

                #[inline(always)]
                fn __typed_powi<'t, M: Mode, L: Flag, A: Floats<'t, M>>(
                    &self,
                    power: i32,
                    call: Call<'t, M, L, A>,
                ) -> Chained<'t, M, L, Self, A, slopes::powi, 1> {
                    let value = Self::__ad_compute([*self], |[x]| x.powi(power), |[x]| x.powi(power));
                    call.chain::<_, _, _, OwnSlopes>(slopes::powi(power), [self.number()], value)
                }
            }
        }
    };
    (@method $count:literal ($($argument:ident),*) $name:ident $way:ident $rule:ident) => {
        fn $way(&self) -> ByRef {
            ByRef::default()
        }

        #[inline(always)]
        fn $rule<'t, M: Mode, L: Flag, A: Floats<'t, M>>(
            &self,
            $($argument: Self,)*
            call: Call<'t, M, L, A>,
        ) -> Chained<'t, M, L, Self, A, slopes::$name, $count> {
            let value = Self::__ad_compute(
                [*self $(, $argument)*],
                |[x $(, $argument)*]| x.$name($($argument),*),
                |[x $(, $argument)*]| x.$name($($argument),*),
            );
            call.chain::<_, _, _, OwnSlopes>(slopes::$name, [self.number() $(, $argument.number())*], value)
        }
    };
}

float_rules! {
    1 (): abs recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh
        tanh asinh acosh atanh to_degrees to_radians fract next_up next_down floor ceil round
        round_ties_even trunc signum;
    2 (other): powf log hypot atan2 max min copysign midpoint div_euclid rem_euclid;
    3 (second, third): mul_add clamp;
}

impl<T: Primitive + Copy + Shaped<Shape = Float>> Scalar for T {}

macro_rules! composed {
    ($($float:ident $name:ident),*) => {$(
        #[rules($name, exact)]
        impl $float {
            fn sin_cos(self) -> ($float, $float) {
                (self.sin(), self.cos())
            }
        }
    )*};
}
composed!(f64 ScalarRules);
