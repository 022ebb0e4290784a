//! The methods of `f32` and `f64`.

use super::powers::Raised;
use super::{Primitive, slopes};
use crate::array::array;
use crate::dispatch::Constructor;
use crate::mode::Mode;
use crate::shadow::{Cx, Source};
use crate::shape::{Nth, Shaped};
use crate::structure::key;
use crate::typed::{Back, Cotangents, FLOAT, FloatOutcome, Given, PullFor, chain, pull, zero};
use std::marker::PhantomData;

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
                pub fn [<__ad_ $name>]<'t, M: Mode, C: Given<'t, M>>(self, $($argument: T,)* call: C)
                    -> FloatOutcome<'t, M, C, T, slopes::$name, $count>
                {
                    let value = self.0.[<__ad_plain_ $name>]($($argument),*);
                    let inputs = [self.0.number() $(, $argument.number())*];
                    chain(call, slopes::$name, inputs, (value, value.number()))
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

/// A float whose `powi` is about to be called with this literal.
pub struct Radix<T, const EXPONENT: i32>(pub T);

impl<T: Primitive, const EXPONENT: i32> Radix<T, EXPONENT> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_powi<'t, M: Mode, C: Given<'t, M>>(
        self,
        _: i32,
        call: C,
    ) -> FloatOutcome<'t, M, C, T, Raised<EXPONENT>, 1> {
        let value = self.0.__ad_plain_powi(EXPONENT);
        chain(call, Raised, [self.0.number()], (value, value.number()))
    }
}

impl<T: Primitive> Inherent<T> {
    #[inline(always)]
    pub fn radix<const EXPONENT: i32>(self) -> Radix<T, EXPONENT> {
        Radix(self.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_powi<'t, M: Mode, C: Given<'t, M>>(
        self,
        n: i32,
        call: C,
    ) -> FloatOutcome<'t, M, C, T, slopes::powi, 1> {
        let value = self.0.__ad_plain_powi(n);
        chain(call, slopes::powi(n), [self.0.number()], (value, value.number()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_powf<'t, M: Mode, C: Given<'t, M>>(
        self,
        n: T,
        call: C,
    ) -> FloatOutcome<'t, M, C, T, slopes::Power, 2> {
        let (rule, value) =
            (slopes::Power { is_negative: n.number() < 0.0 }, self.0.__ad_plain_powf(n));
        chain(call, rule, [self.0.number(), n.number()], (value, value.number()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_sin_cos<'t, M: Mode, C: Given<'t, M>>(
        self,
        call: C,
    ) -> ((T, T), C::Result, Back<impl PullFor<'t, M, C> + use<'t, T, M, C>>) {
        let (call, pair) = (call.typed(), PhantomData::<<(f64, f64) as Shaped>::Shape>);
        let (cx, angle) = (call.cx, call.shadows.split().0);
        let own = cx.typed_call::<C::Live, _, _>(FLOAT, cx.none().after(angle));
        let (sin, sine, Back(of_sine)) = Inherent(self.0).__ad_sin(own);
        let (cos, cosine, Back(of_cosine)) = self.__ad_cos(own);
        let (keys, parts) = ((Nth::<0>, (Nth::<1>, ())), cx.none().after(cosine).after(sine));
        let (both, literal) = cx.composed::<C::Live, 2, _, _, _>(pair, keys, parts);
        let (both, converted) = call.reshaped(both);
        let pullback = call.code(
            #[inline(always)]
            move |cx, bar| {
                let (mut both, mut sine, mut cosine, mut angle) = (zero(), zero(), zero(), zero());
                converted.undo(cx, &mut both, bar);
                pull(literal, cx, both).give(&mut sine).give(&mut cosine);
                pull(of_sine, cx, sine).give(&mut angle);
                pull(of_cosine, cx, cosine).give(&mut angle);
                Cotangents::join(angle, Cotangents::zeros())
            },
        );
        ((sin, cos), C::result(both), Back(pullback))
    }

    /// It accepts bounds that cross, as `RealField`'s does. Generated code also makes the plain
    /// call, which panics if that is std's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __ad_clamp<'t, M: Mode, C: Given<'t, M>>(
        self,
        low: T,
        high: T,
        call: C,
    ) -> FloatOutcome<'t, M, C, T, slopes::clamp, 3> {
        let inputs = [self.0.number(), low.number(), high.number()];
        let value = [self.0, low, high][slopes::clamp::chosen(&inputs)];
        chain(call, slopes::clamp, inputs, (value, value.number()))
    }
}
