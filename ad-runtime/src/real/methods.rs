//! The methods of `f32` and `f64`.

use super::{Primitive, slopes};
use crate::array::array;
use crate::dispatch::{Constructor, Operand};
use crate::mode::{Jet, Mode};
use crate::number::{Number, Rule, linearise};
use crate::order::Order;
use crate::pullback::{Call, Outcome, Pullback};
use crate::shadow::{Cx, Scalar, Shadow, Source};
use crate::structure::key;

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
pub(crate) fn apply<'t, M: Mode, F: Operand, R: Rule<N>, const N: usize>(
    rule: R,
    inputs: [F; N],
    shadows: &[Shadow<'t, M>],
    output: F,
) -> Outcome<'t, M, F, Slopes<M, R, N>> {
    let inputs = array!(Jet::<M>::ZERO; |i| M::Order::join(inputs[i].number(), shadows[i].tail));
    let (extended, record) = linearise(rule, inputs, [true; N], output.number(), M::REVERSE);
    (output, Shadow::of(extended), Slopes(rule, array!(M::Bar::ZERO; |i| M::keep(record[i]))))
}

/// A float whose methods are std's. A user's scalar trait may give the float itself methods of the
/// same names.
pub struct Inherent<T>(pub T);

pub trait AsInherent: Primitive {
    #[inline(always)]
    fn __ad_inherent(&self) -> Inherent<Self> {
        Inherent(*self)
    }
}

impl<T: Primitive> AsInherent for T {}

/// `Scalar::name(x, ..)`, where the macro cannot tell that `Scalar` is a float.
macro_rules! by_path {
    ($name:ident $rule:ident $count:literal $(, $argument:ident: $type:ty)*) => {
        impl<T: Primitive> Constructor<{ key(stringify!($name)) }, (T, $($type,)*)> for T {
            type Output = T;

            #[inline]
            fn construct<'t, M: Mode>(
                (x, $($argument,)*): (T, $($type,)*),
                cx: Cx<'t, M>,
                sources: &[Source<'t, M>],
            ) -> (T, Source<'t, M>) {
                let sources: [_; $count] = array!(Source::CONSTANT; |index| sources[index]);
                cx.follow(sources, |call| Inherent(x).$rule($($argument,)* call))
            }
        }
    };
}

by_path!(powi __ad_powi 2, exponent: i32);
by_path!(powf __ad_powf 2, exponent: T);

macro_rules! float_rules {
    ($($count:literal $arguments:tt: $($name:ident)*;)*) => {
        pub const FLOAT_METHODS: &[&str] = &["powi", "powf", "sin_cos", "clamp", $($(stringify!($name),)*)*];

        float_rules!(@values $($($arguments $name)*)* (exponent) powf);
        $($(float_rules!(@rule $count $arguments $name);)*)*
    };
    (@values $(($($argument:ident),*) $name:ident)*) => {
        pastey::paste! {
            /// The methods of std, under names that no other trait has.
            pub trait FloatValues: Copy {
                $(fn [<__ad_plain_ $name>](self $(, $argument: Self)*) -> Self;)*
                fn __ad_plain_powi(self, exponent: i32) -> Self;
            }
        }
        float_rules!(@implement f32 $(($($argument),*) $name)*);
        float_rules!(@implement f64 $(($($argument),*) $name)*);
    };
    (@implement $float:ident $(($($argument:ident),*) $name:ident)*) => {
        pastey::paste! {
            impl FloatValues for $float {
                $(#[inline(always)]
                fn [<__ad_plain_ $name>](self $(, $argument: Self)*) -> Self {
                    self.$name($($argument),*)
                })*

                #[inline(always)]
                fn __ad_plain_powi(self, exponent: i32) -> Self {
                    self.powi(exponent)
                }
            }
        }
    };
    (@rule $count:literal ($($argument:ident),*) $name:ident) => {
        pastey::paste! {
            impl<T: Primitive> Inherent<T> {
                #[cfg_attr(not(debug_assertions), inline(always))]
                pub fn [<__ad_ $name>]<'t, M: Mode>(self, $($argument: T,)* call: Call<'t, M, $count>)
                    -> Outcome<'t, M, T, Slopes<M, slopes::$name, $count>>
                {
                    let value = self.0.[<__ad_plain_ $name>]($($argument),*);
                    apply(slopes::$name, [self.0 $(, $argument)*], &call.shadows, value)
                }
            }

            by_path!($name [<__ad_ $name>] $count $(, $argument: T)*);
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

impl<T: Primitive> Inherent<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_powi<'t, M: Mode>(
        self,
        n: i32,
        call: Call<'t, M, 2>,
    ) -> Outcome<'t, M, T, Slopes<M, slopes::powi, 1>> {
        apply(slopes::powi(n), [self.0], &call.shadows, self.0.__ad_plain_powi(n))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_powf<'t, M: Mode>(
        self,
        n: T,
        call: Call<'t, M, 2>,
    ) -> Outcome<'t, M, T, Slopes<M, slopes::Power, 2>> {
        let rule = slopes::Power { is_negative: n.number() < 0.0 };
        apply(rule, [self.0, n], &call.shadows, self.0.__ad_plain_powf(n))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_sin_cos<'t, M: Mode>(
        self,
        call: Call<'t, M, 1>,
    ) -> Outcome<'t, M, (T, T), SinCos<'t, M>> {
        let (sin, cos) = (self.0.__ad_plain_sin(), self.0.__ad_plain_cos());
        let sine = apply(slopes::sin, [self.0], &call.shadows, sin);
        let cosine = apply(slopes::cos, [self.0], &call.shadows, cos);
        let (shadow, pair) = call.cx.list([sine.1, cosine.1]);
        ((sin, cos), shadow, SinCos(pair, [sine.2.1[0], cosine.2.1[0]]))
    }

    /// It accepts bounds that cross, as `RealField`'s does. Generated code also makes the plain
    /// call, which panics if that is std's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_clamp<'t, M: Mode>(
        self,
        low: T,
        high: T,
        call: Call<'t, M, 3>,
    ) -> Outcome<'t, M, T, Slopes<M, slopes::clamp, 3>> {
        let inputs = [self.0, low, high];
        let chosen = slopes::clamp::chosen(&[self.0.number(), low.number(), high.number()]);
        apply(slopes::clamp, inputs, &call.shadows, inputs[chosen])
    }
}
