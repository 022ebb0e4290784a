//! A `Cow` of a slice has the shadow, the tangent and the methods of that slice, in either variant.

use super::Offset;
use super::conversions::conversions;
use super::parts::{copy, store, taken};
use super::slice::SliceHow;
use crate::dispatch::{Both, HarmlessDeref, Indexed, Probe, Sliced, Step, default};
use crate::flag::{No, Yes};
use crate::mode::Mode;
use crate::shadow::{Cx, Source};
use crate::shape::Whole;
use crate::structure::{Class, Field, WHOLE, carriers, key};
use crate::tangent::private::{Walker, WalkerMut};
use crate::tangent::{Tangent, TangentOf};
use ad_macros::rules;
use std::borrow::Cow;

carriers!([T: Clone] Cow<'_, [T]>);

impl<T: Clone> HarmlessDeref for Cow<'_, [T]> {}
impl<T: Clone> SliceHow for Cow<'_, [T]> {}

impl<T: Clone, const VARIANT: u64> Field<VARIANT, { key("0") }> for Cow<'_, [T]> {
    const INDEX: usize = WHOLE;
    type Key = Whole;
    type Followed = Yes;
}

impl<T: Clone, U: ?Sized> Probe<Both<Cow<'_, [T]>, U>, 1> {
    #[inline]
    pub fn pointer(&self) -> Step<Yes, Yes, Yes> {
        default()
    }
}

impl<T: Clone> Sliced for Cow<'_, [T]> {
    type Element = T;

    #[inline]
    fn elements(&self) -> &[T] {
        self
    }
}

impl<T: Clone + Tangent> Tangent for Cow<'_, [T]> {
    type Tangent = TangentOf<[T]>;
    type Active = T::Active;

    #[inline]
    fn sequence_len(&self) -> Option<usize> {
        self.elements().sequence_len()
    }

    fn zero_tangent(&self) -> Self::Tangent {
        self.elements().zero_tangent()
    }

    #[inline]
    fn walk(&self, walker: &mut impl Walker) {
        self.elements().walk(walker);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        self.to_mut().walk_mut(walker);
    }
}

impl<T: Clone, I: Offset> Indexed<I> for Cow<'_, [T]> {
    type Eventful = No;

    #[inline]
    fn element<'t, M: Mode>(
        &self,
        index: I,
        _: Cx<'t, M>,
        whole: Source<'t, M>,
        class: Class,
    ) -> Source<'t, M> {
        index.read(whole, class)
    }
}

conversions! {
    ['a, T: Clone] &'a [T] => Cow<'a, [T]>, |_, _, source| source;
    ['a, T: Clone] &'a Vec<T> => Cow<'a, [T]>, |_, _, source| source;
    ['a, T: Clone, const N: usize] &'a [T; N] => Cow<'a, [T]>, |_, _, source| source;
    ['a, T: Clone] Vec<T> => Cow<'a, [T]>, |_, _, source| source;
}

// Only `Copy` promises that the elements' clones are exact.
#[rules(Cow)]
impl<'a, T: Copy> Cow<'a, [T]> {
    fn into_owned(self, [this]: Sources) -> Vec<T> {
        let source = match self {
            Cow::Borrowed(slice) => copy(cx, this, slice.len()),
            Cow::Owned(_) => taken(this),
        };
        (self.into_owned(), source)
    }

    fn to_mut(&mut self, [this]: Sources) -> &mut Vec<T> {
        if let Cow::Borrowed(slice) = self {
            store(cx, this.shadow.link.slot_of::<Self>(), copy(cx, this, slice.len()));
        }
        (self.to_mut(), this)
    }
}
