//! Tuples of up to twelve elements, and `Reverse`, which is like a tuple of one.

use crate::tangent::activity::Activity;
use crate::tangent::walk::walk_field;
use crate::tangent::{Tangent, Walker, WalkerMut};
use std::cmp::Reverse;

macro_rules! any_active {
    ($only:ident) => { $only::Active };
    ($first:ident $($rest:ident)+) => { <$first::Active as Activity>::Either<any_active!($($rest)+)> };
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $next:ident $position:tt $($rest:tt)*) => {
        tuples!(@one $($done)* $next $position);
        tuples!([$($done)* $next $position] $($rest)*);
    };
    (@one $($element:ident $position:tt)*) => {
        impl<$($element: Tangent),*> Tangent for ($($element,)*) {
            type Tangent = ($($element::Tangent,)*);
            type Active = any_active!($($element)*);
            const IS_FIXED: bool = $($element::IS_FIXED)&&*;

            #[inline]
            fn zero_tangent(&self) -> Self::Tangent {
                ($(self.$position.zero_tangent(),)*)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
fn walk(&self, walker: &mut impl Walker) {
                walker.fields([$($position),*].len(), $($element::IS_FLOAT)&&*);
                $(walk_field(walker, $position, stringify!($position), &self.$position);)*
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
                $(self.$position.walk_mut(walker);)*
            }
        }
    };
}
tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

impl<T: Tangent> Tangent for Reverse<T> {
    type Tangent = (T::Tangent,);
    type Active = T::Active;
    const IS_FIXED: bool = T::IS_FIXED;

    fn zero_tangent(&self) -> Self::Tangent {
        (self.0.zero_tangent(),)
    }

    fn walk(&self, walker: &mut impl Walker) {
        walk_field(walker, 0, "0", &self.0);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        self.0.walk_mut(walker);
    }
}
