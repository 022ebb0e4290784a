//! Slices, arrays, `Vec` and `VecDeque`.

use crate::tangent::activity::{Activity, is_active};
use crate::tangent::{Tangent, Walker, WalkerMut};
use std::collections::VecDeque;

impl<T: Tangent> Tangent for [T] {
    type Tangent = <T::Active as Activity>::Sequence<T>;
    type Active = T::Active;

    #[inline]
    fn sequence_len(&self) -> Option<usize> {
        T::IS_FLOAT.then_some(self.len())
    }

    #[inline]
    fn zero_tangent(&self) -> Self::Tangent {
        T::Active::sequence::<T>(|| T::zero_tangents(self))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(&self, walker: &mut impl Walker) {
        if is_active::<T>() {
            T::walk_slice(self, walker);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        if is_active::<T>() {
            T::walk_slice_mut(self, walker);
        }
    }
}

impl<T: Tangent> Tangent for Vec<T> {
    type Tangent = <T::Active as Activity>::Sequence<T>;
    type Active = T::Active;

    #[inline]
    fn sequence_len(&self) -> Option<usize> {
        T::IS_FLOAT.then_some(self.len())
    }

    #[inline]
    fn zero_tangent(&self) -> Self::Tangent {
        self.as_slice().zero_tangent()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(&self, walker: &mut impl Walker) {
        self.as_slice().walk(walker);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        self.as_mut_slice().walk_mut(walker);
    }
}

impl<T: Tangent, const N: usize> Tangent for [T; N] {
    type Tangent = <T::Active as Activity>::Array<T, N>;
    type Active = T::Active;
    const IS_FIXED: bool = T::IS_FIXED;

    #[inline]
    fn sequence_len(&self) -> Option<usize> {
        T::IS_FLOAT.then_some(self.len())
    }

    #[inline]
    fn zero_tangent(&self) -> Self::Tangent {
        T::Active::array::<T, N>(|| std::array::from_fn(|index| self[index].zero_tangent()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(&self, walker: &mut impl Walker) {
        self.as_slice().walk(walker);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        self.as_mut_slice().walk_mut(walker);
    }
}

impl<T: Tangent> Tangent for VecDeque<T> {
    type Tangent = <T::Active as Activity>::Deque<T>;
    type Active = T::Active;

    #[inline]
    fn zero_tangent(&self) -> Self::Tangent {
        T::Active::deque::<T>(|| self.iter().map(T::zero_tangent).collect())
    }

    #[inline]
    fn walk(&self, walker: &mut impl Walker) {
        if is_active::<T>() {
            walker.items(self.iter());
        }
    }

    #[inline]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        let (front, back) = self.as_mut_slices();
        front.walk_mut(walker);
        back.walk_mut(walker);
    }
}
