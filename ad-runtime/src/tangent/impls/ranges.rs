//! Ranges. The tangent of one is the same kind of range, of its ends' tangents.

use crate::structure::fields;
use crate::tangent::activity::{Activity, is_active};
use crate::tangent::{Tangent, Walker, WalkerMut};
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

#[inline]
fn walk_ends<T: Tangent, const N: usize>(ends: [(&'static str, &T); N], walker: &mut impl Walker) {
    if is_active::<T>() {
        walker.fields(N, T::IS_FLOAT);
        ends.into_iter()
            .enumerate()
            .for_each(|(index, (name, end))| walker.field(index, name, end));
    }
}

macro_rules! ranges {
    ($($range:ident $tangent:ident $build:ident: $($end:ident $index:literal),*;)*) => {$(
        fields!([T] $range<T>: $($end $index),*);

        impl<T: Tangent> Tangent for $range<T> {
            type Tangent = <T::Active as Activity>::$tangent<T>;
            type Active = T::Active;

            fn zero_tangent(&self) -> Self::Tangent {
                T::Active::$build::<T>(|| $range { $($end: self.$end.zero_tangent()),* })
            }

            #[inline]
            fn walk(&self, walker: &mut impl Walker) {
                walk_ends([$((stringify!($end), &self.$end)),*], walker);
            }

            #[inline]
            fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
                $(self.$end.walk_mut(walker);)*
            }
        }
    )*};
}

ranges! {
    Range Between between: start 0, end 1;
    RangeFrom Above above: start 0;
    RangeTo Below below: end 0;
    RangeToInclusive AtMost at_most: end 0;
}

impl<T: Tangent + Clone> Tangent for RangeInclusive<T> {
    type Tangent = <T::Active as Activity>::Within<T>;
    type Active = T::Active;

    fn zero_tangent(&self) -> Self::Tangent {
        T::Active::within::<T>(|| self.start().zero_tangent()..=self.end().zero_tangent())
    }

    #[inline]
    fn walk(&self, walker: &mut impl Walker) {
        walk_ends([("start", self.start()), ("end", self.end())], walker);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        // A new range of integers would forget that it is exhausted.
        if is_active::<T>() {
            let mut ends = self.clone().into_inner();
            ends.walk_mut(walker);
            *self = ends.0..=ends.1;
        }
    }
}
