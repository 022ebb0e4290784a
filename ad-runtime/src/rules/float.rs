//! The methods of `f32` and `f64`.

use super::slopes;
use crate::dispatch::{ByRef, Operand};
use crate::flag::No;
use crate::mode::{Jet, Mode};
use crate::number::{Number, Rule};
use crate::order::Order;
use crate::pullback::{Call, Outcome, Pullback, Ruled};
use crate::shadow::{Cx, Shadow};
use std::array::from_fn;

/// The pullback of a rule with `N` inputs, in a call with `N` arguments or more.
#[derive(Clone, Copy)]
pub struct Slopes<M: Mode, R, const N: usize>(R, [M::Bar; N]);

impl<'t, M: Mode, R: Rule<N>, const N: usize, const ALL: usize> Pullback<'t, M, ALL>
    for Slopes<M, R, N>
{
    #[inline(always)]
    fn pull(self, _: Cx<'t, M>, bar: M::Bar) -> [M::Bar; ALL] {
        from_fn(|i| if i < N { self.0.scale(bar, self.1[i]) } else { M::Bar::ZERO })
    }
}

#[inline(always)]
fn apply<'t, M: Mode, F: Operand, R: Rule<N>, const N: usize>(
    rule: R,
    inputs: [F; N],
    shadows: &[Shadow<'t, M>],
    output: F,
) -> Outcome<'t, M, F, Slopes<M, R, N>> {
    let inputs = from_fn(|i| M::Order::join(inputs[i].number(), shadows[i].tail));
    let extended = Jet::<M>::extend(rule, inputs, output.number());
    let slopes = rule.slopes(inputs, extended);
    (output, Shadow::of(extended), Slopes(rule, from_fn(|i| M::keep(slopes[i]))))
}

macro_rules! float_rules {
    ($($count:literal $arguments:tt: $($name:ident)*;)*) => {
        pastey::paste! {
            pub const FLOAT_METHODS: &[&str] = &["powi", "sin_cos", $($(stringify!($name),)*)*];

            pub trait FloatRules: Operand + Copy {
                $($(float_rules!(@declare $count $arguments $name [<__how_ $name>] [<__ad_ $name>]);)*)*

                fn __how_powi(&self) -> ByRef<No> {
                    ByRef::default()
                }

                fn __ad_powi<'t, M: Mode>(&self, n: i32, call: Call<'t, M, 2>) -> Outcome<'t, M,
                    Self, Slopes<M, slopes::powi, 1>>;

                fn __how_sin_cos(&self) -> ByRef<No> {
                    ByRef::default()
                }

                fn __ad_sin_cos<'t, M: Mode>(&self, call: Call<'t, M, 1>) -> Ruled<'t, M,
                    (Self, Self), 1>;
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
                #[inline]
                fn $rule<'t, M: Mode>(&self, $($argument: Self,)* call: Call<'t, M, $count>)
                    -> Outcome<'t, M, Self, Slopes<M, slopes::$name, $count>>
                {
                    apply(slopes::$name, [*self $(, $argument)*], &call.shadows,
                        self.$name($($argument),*))
                }
            )*

            #[inline]
            fn __ad_powi<'t, M: Mode>(&self, n: i32, call: Call<'t, M, 2>) -> Outcome<'t, M,
                Self, Slopes<M, slopes::powi, 1>> {
                apply(slopes::powi(n), [*self], &call.shadows, self.powi(n))
            }

            #[inline]
            fn __ad_sin_cos<'t, M: Mode>(&self, call: Call<'t, M, 1>) -> Ruled<'t, M, (Self, Self), 1> {
                let (sin, cos) = self.sin_cos();
                call.defer(|cx, angle| {
                    let sine = cx.follow(angle, |call: Call<M, 1>| apply(slopes::sin, [*self],
                        &call.shadows, sin));
                    let cosine = cx.follow(angle, |call: Call<M, 1>| apply(slopes::cos, [*self],
                        &call.shadows, cos));
                    ((sin, cos), cx.assemble(&[sine.1, cosine.1]))
                })
            }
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
