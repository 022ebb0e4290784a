//! The detour to a method's law, for a receiver and an argument that have one.

use super::{LawOf, ObeyedFor, Obeys, Small, obey};
use crate::detours::{Detour, Direct, detours};
use crate::dispatch::{Both, Named, Probe, TypedRule, answers};
use crate::flag::{No, Yes};
use crate::mode::Mode;
use crate::structure::key;
use crate::typed::{Back, Given};

/// The plain method `What`, which takes `&self` and a `B`, or nothing for `()`.
pub trait HasMethod<What, B> {
    type Output: Small;

    fn call(&self, other: B) -> Self::Output;
}

pub struct ByLaw;

/// The receiver.
pub struct Flat<'a, T>(pub &'a T);

answers! { as_small:
    0 [T: HasMethod<What, B> + Small, What, B] Both<T, (What, B)> => Detour<ByLaw, T>;
    1 [T: ?Sized, What, B] Both<T, (What, B)> => Direct;
}

detours! {
    [T] ByLaw, T => TypedRule<Yes, No, No>, |this: &'a T| -> Flat<'a, T> { Flat(this) }
}

type Outcome<'t, M, C, T, What, B> = (
    <T as HasMethod<What, B>>::Output,
    <C as Given<'t, M>>::Result,
    Back<ObeyedFor<'t, M, C, LawOf<T, What, B>, T, B, <T as HasMethod<What, B>>::Output>>,
);

impl<T: Small> Flat<'_, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn obey<'t, M: Mode, C: Given<'t, M>, What, B: Small>(
        self,
        other: B,
        call: C,
    ) -> Outcome<'t, M, C, T, What, B>
    where
        T: HasMethod<What, B> + Small<Core: Obeys<What, B::Core>>,
    {
        let (shadow, pullback) = obey::<_, _, _, T, B, T::Output>(call, (self.0, &other));
        (self.0.call(other), shadow, pullback)
    }
}

/// `small_method` in the macros lists the same names.
macro_rules! methods {
    ($($unary:ident)*; $($binary:ident)*) => { pastey::paste! {
        impl<T: Small> Flat<'_, T> {
            $(#[cfg_attr(not(debug_assertions), inline(always))]
            pub fn [<__ad_ $unary>]<'t, M: Mode, C: Given<'t, M>>(self, call: C)
                -> Outcome<'t, M, C, T, name!($unary), ()>
            where
                T: HasMethod<name!($unary), ()> + Small<Core: Obeys<name!($unary), ()>>,
            {
                self.obey::<M, C, name!($unary), ()>((), call)
            })*

            $(#[cfg_attr(not(debug_assertions), inline(always))]
            pub fn [<__ad_ $binary>]<'t, M: Mode, C: Given<'t, M>, B: Small>(self, other: B, call: C)
                -> Outcome<'t, M, C, T, name!($binary), B>
            where
                T: HasMethod<name!($binary), B> + Small<Core: Obeys<name!($binary), B::Core>>,
            {
                self.obey::<M, C, name!($binary), B>(other, call)
            })*
        }
    } };
}

macro_rules! name {
    ($method:ident) => { Named<0, { key(stringify!($method)) }> };
}

methods! {
    transpose trace determinant norm norm_squared normalize norm_sqr conj conjugate inverse scaled_axis
    angle;
    dot cross component_mul transform_point transform_vector
}
#[cfg(feature = "glam")]
methods! {
    length length_squared length_recip normalize_or_zero truncate to_array;
    distance distance_squared perp_dot extend mul_vec3 mul_quat transform_point2 transform_point3
    transform_vector2 transform_vector3 project_onto reject_from
}

/// `[generics] Owner { fn name(argument?) -> Output = Law; }`, where an argument is `&Type` or `Type`.
macro_rules! method_laws {
    ($($generics:tt $owner:ty { $(fn $name:ident $arguments:tt -> $output:ty = $law:ty;)* })*) => {$($(
        $crate::small::method_laws!(@one $generics $owner, $name $arguments -> $output = $law);
    )*)*};
    (@one $generics:tt $owner:ty, $name:ident() -> $output:ty = $law:ty) => {
        $crate::small::method_laws!(@impl $generics $owner, $name((), ()) -> $output = $law, |()|);
    };
    (@one $generics:tt $owner:ty, $name:ident(&$other:ty) -> $output:ty = $law:ty) => {
        $crate::small::method_laws!(@impl $generics $owner, $name(&$other, $other) -> $output = $law, |other| other);
    };
    (@one $generics:tt $owner:ty, $name:ident($other:ty) -> $output:ty = $law:ty) => {
        $crate::small::method_laws!(@impl $generics $owner,
            $name($other, <$other as $crate::small::Small>::Core) -> $output = $law, |other| other);
    };
    (@impl [$($generics:tt)*] $owner:ty, $name:ident($given:ty, $core:ty) -> $output:ty = $law:ty,
        |$other:pat_param| $($argument:ident)?) => {
        impl<$($generics)*> $crate::small::HasMethod<
            $crate::dispatch::Named<0, { $crate::structure::key(stringify!($name)) }>, $given,
        > for $owner where $output: $crate::small::Small {
            type Output = $output;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn call(&self, $other: $given) -> $output {
                self.$name($($argument)?)
            }
        }

        $crate::small::laws!([$($generics)*] $owner,
            $crate::dispatch::Named<0, { $crate::structure::key(stringify!($name)) }>, $core => $law;);
    };
}
pub(crate) use method_laws;
