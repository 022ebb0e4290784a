//! The methods of `f32` and `f64`.

use super::slopes;
use crate::array::array;
use crate::dispatch::{ByRef, Operand};
use crate::flag::No;
use crate::mode::{Jet, Mode};
use crate::number::{Number, Rule, linearise};
use crate::order::Order;
use crate::pullback::{Call, Outcome, Pullback};
use crate::shadow::{Cx, Scalar, Shadow};

/// The pullback of a rule with `N` inputs, in a call with `N` arguments or more.
#[derive(Clone, Copy)]
pub struct Slopes<M: Mode, R, const N: usize>(R, [M::Bar; N]);

impl<'t, M: Mode, R: Rule<N>, const N: usize, const ALL: usize> Pullback<'t, M, ALL>
    for Slopes<M, R, N>
{
    #[inline(always)]
    fn pull(self, _: Cx<'_, M>, bar: M::Bar) -> [M::Bar; ALL] {
        array!(M::Bar::ZERO; |i| if i < N { self.0.pull(bar, self.1, i, false) } else { M::Bar::ZERO })
    }
}

/// The pullback of `sin_cos`: the pair's adjoints, and its slopes.
#[derive(Clone, Copy)]
pub struct SinCos<'t, M: Mode>(&'t [Scalar<M>; 2], [M::Bar; 2]);

impl<'t, M: Mode> Pullback<'t, M, 1> for SinCos<'t, M> {
    #[inline]
    fn pull(self, _: Cx<'_, M>, _: M::Bar) -> [M::Bar; 1] {
        [self.0[0].take().guarded_mul(self.1[0]) + self.0[1].take().guarded_mul(self.1[1])]
    }
}

#[inline(always)]
fn apply<'t, M: Mode, F: Operand, R: Rule<N>, const N: usize>(
    rule: R,
    inputs: [F; N],
    shadows: &[Shadow<'t, M>],
    output: F,
) -> Outcome<'t, M, F, Slopes<M, R, N>> {
    let inputs = array!(Jet::<M>::ZERO; |i| M::Order::join(inputs[i].number(), shadows[i].tail));
    let (extended, record) = linearise(rule, inputs, [true; N], output.number(), M::REVERSE);
    (output, Shadow::of(extended), Slopes(rule, array!(M::Bar::ZERO; |i| M::keep(record[i]))))
}

macro_rules! float_rules {
    ($($count:literal $arguments:tt: $($name:ident)*;)*) => {
        pastey::paste! {
            pub const FLOAT_METHODS: &[&str] = &["powi", "powf", "sin_cos", "clamp", $($(stringify!($name),)*)*];

            pub trait FloatRules: Operand + Copy {
                $($(float_rules!(@declare $count $arguments $name [<__how_ $name>] [<__ad_ $name>]);)*)*

                fn __how_powi(&self) -> ByRef<No> {
                    ByRef::default()
                }

                fn __ad_powi<'t, M: Mode>(&self, n: i32, call: Call<'t, M, 2>) -> Outcome<'t, M,
                    Self, Slopes<M, slopes::powi, 1>>;

                fn __how_powf(&self) -> ByRef<No> {
                    ByRef::default()
                }

                fn __ad_powf<'t, M: Mode>(&self, n: Self, call: Call<'t, M, 2>) -> Outcome<'t, M,
                    Self, Slopes<M, slopes::Power, 2>>;

                fn __how_sin_cos(&self) -> ByRef<No> {
                    ByRef::default()
                }

                fn __ad_sin_cos<'t, M: Mode>(&self, call: Call<'t, M, 1>) -> Outcome<'t, M, (Self, Self), SinCos<'t, M>>;
            }

            float_rules!(@implement f32 $($($count $arguments $name [<__ad_ $name>])*)*);
            float_rules!(@implement f64 $($($count $arguments $name [<__ad_ $name>])*)*);
        }
    };
    (@declare $count:literal ($($argument:ident),*) $name:ident $how:ident $rule:ident) => {
        fn $how(&self) -> ByRef<No> {
            ByRef::default()
        }

        fn $rule<'t, M: Mode>(&self, $($argument: Self,)* call: Call<'t, M, $count>)
            -> Outcome<'t, M, Self, Slopes<M, slopes::$name, $count>>;
    };
    (@implement $float:ident $($count:literal ($($argument:ident),*) $name:ident $rule:ident)*) => {
        impl FloatRules for $float {
            $(
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn $rule<'t, M: Mode>(&self, $($argument: Self,)* call: Call<'t, M, $count>)
                    -> Outcome<'t, M, Self, Slopes<M, slopes::$name, $count>>
                {
                    apply(slopes::$name, [*self $(, $argument)*], &call.shadows,
                        self.$name($($argument),*))
                }
            )*

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __ad_powi<'t, M: Mode>(&self, n: i32, call: Call<'t, M, 2>) -> Outcome<'t, M,
                Self, Slopes<M, slopes::powi, 1>> {
                apply(slopes::powi(n), [*self], &call.shadows, self.powi(n))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __ad_powf<'t, M: Mode>(&self, n: Self, call: Call<'t, M, 2>) -> Outcome<'t, M,
                Self, Slopes<M, slopes::Power, 2>> {
                apply(slopes::Power { is_negative: n < 0.0 }, [*self, n], &call.shadows, self.powf(n))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __ad_sin_cos<'t, M: Mode>(&self, call: Call<'t, M, 1>) -> Outcome<'t, M, (Self, Self), SinCos<'t, M>> {
                let (sin, cos) = self.sin_cos();
                let sine = apply(slopes::sin, [*self], &call.shadows, sin);
                let cosine = apply(slopes::cos, [*self], &call.shadows, cos);
                let (shadow, pair) = call.cx.list([sine.1, cosine.1]);
                ((sin, cos), shadow, SinCos(pair, [sine.2.1[0], cosine.2.1[0]]))
            }
        }
    };
}

float_rules! {
    1 (): abs recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh
        tanh asinh acosh atanh to_degrees to_radians fract next_up next_down floor ceil round
        round_ties_even trunc signum;
    2 (other): log hypot atan2 max min copysign midpoint div_euclid rem_euclid;
    3 (second, third): mul_add;
}

macro_rules! clamp_rules {
    ($($(#[$doc:meta])* $name:ident |$inputs:ident| $value:expr;)*) => {$(
        $(#[$doc])*
        pub trait $name: Operand + Copy {
            fn __how_clamp(&self) -> ByRef<No> {
                ByRef::default()
            }

            fn __ad_clamp<'t, M: Mode>(&self, low: Self, high: Self, call: Call<'t, M, 3>)
                -> Outcome<'t, M, Self, Slopes<M, slopes::clamp, 3>>;
        }

        clamp_rules!(@implement $name f32 |$inputs| $value);
        clamp_rules!(@implement $name f64 |$inputs| $value);
    )*};
    (@implement $name:ident $float:ident |$inputs:ident| $value:expr) => {
        impl $name for $float {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __ad_clamp<'t, M: Mode>(&self, low: Self, high: Self, call: Call<'t, M, 3>)
                -> Outcome<'t, M, Self, Slopes<M, slopes::clamp, 3>>
            {
                let $inputs = [*self, low, high];
                apply(slopes::clamp, $inputs, &call.shadows, $value)
            }
        }
    };
}

clamp_rules! {
    /// std's `clamp`, which panics where its bounds cross. Generated code imports this trait.
    ConcreteClamp |inputs| inputs[0].clamp(inputs[1], inputs[2]);
    /// That of a type parameter, which may be `RealField`'s and accept such bounds. Method lookup finds
    /// this trait only through a bound.
    GenericClamp |inputs| inputs[slopes::clamp::chosen(&inputs)];
}
