//! The tangents and the indices of arrays.

use super::slots::{lowest, offset_of, span};
use crate::dispatch::{Foreign, HarmlessDeref, Indexed, IndexedMut, Mapped};
use crate::flag::{No, Yes};
use crate::library::{Listed, Marker, are_in_order};
use crate::linear::types::Entry;
use crate::mode::Mode;
use crate::shadow::{Cx, Link, Source};
use crate::shape::HasParts;
use crate::structure::{Class, Classed, values};
use crate::tangent::private::{Walker, WalkerMut};
use crate::tangent::{Tangent, inactive};
use crate::typed::Strided;
use ndarray::*;
use std::ptr;

/// Arrays are no `Carrier`s, whose rule for `to_owned` would hide theirs.
pub struct Arrays;

impl<S: RawData, D> Foreign<Arrays> for ArrayBase<S, D> {}
impl<A, D> Foreign<Arrays> for ArrayRef<A, D> {}
impl<S: RawData, D> HarmlessDeref for ArrayBase<S, D> {}
impl<A, D> HarmlessDeref for ArrayRef<A, D> {}

values!([A, D] Array<A, D>);

// It moves as a value does, but what is written through it reaches its parent, as with a `&mut`.
impl<A, D> Classed for ArrayViewMut<'_, A, D> {
    const CLASS: Class = Class::Value;
    type Pointee = Self;
    type Exclusive = Yes;
    type Unit = No;
}

impl<A, D> Classed for ArrayView<'_, A, D> {
    const CLASS: Class = Class::Shared;
    type Pointee = Self;
    type Exclusive = No;
    type Unit = No;
}

#[diagnostic::do_not_recommend]
impl<A, D: Dimension> Listed for Array<A, D> {
    type Markers = Array<Marker, D>;

    #[inline]
    fn is_in_order(markers: Self::Markers) -> bool {
        markers.is_standard_layout() && are_in_order(&markers)
    }
}

/// The elements in logical order. Those of a borrow are always shown as lying apart.
fn walk<A: Entry, D: Dimension>(array: &ArrayRef<A, D>, is_borrow: bool, walker: &mut impl Walker) {
    // A vector has the outline of a slice, which can then stand for its tangent.
    array.shape().iter().rev().skip(1).for_each(|&len| walker.rows(len));
    match array.as_slice() {
        Some(elements) if !is_borrow => A::walk_slice(elements, walker),
        Some(elements) => walker.spaced(elements.iter(), |index| index),
        None => {
            let first = (array.as_ptr().addr() - lowest(array)) / size_of::<A>();
            walker.spaced(array.iter(), |mut index| {
                let axes = array.shape().iter().zip(array.strides()).rev();
                axes.fold(first, |slot, (&len, &stride)| {
                    let steps = index % len;
                    index /= len;
                    slot.wrapping_add_signed(steps as isize * stride)
                })
            });
        }
    }
}

fn walk_mut<A: Entry, D: Dimension>(array: &mut ArrayRef<A, D>, walker: &mut impl WalkerMut) {
    match array.as_slice_mut() {
        Some(elements) => A::walk_slice_mut(elements, walker),
        None => array.iter_mut().for_each(|element| element.walk_mut(walker)),
    }
}

macro_rules! tangents {
    ($($type:ty, |$this:ident, $walker:ident| $walk:expr, $walk_mut:expr;)*) => {$(
        impl<A: Entry, D: Dimension> Tangent for $type {
            type Tangent = Array<A, D>;
            type Active = Yes;

            fn zero_tangent(&self) -> Array<A, D> {
                let zeros = self.iter().map(A::zero_tangent).collect();
                Array::from_shape_vec(self.raw_dim(), zeros).expect("each element has a zero")
            }

            fn walk(&self, $walker: &mut impl Walker) {
                let $this = self;
                $walk
            }

            #[allow(unused_variables)]
            fn walk_mut(&mut self, $walker: &mut impl WalkerMut) {
                let $this = self;
                $walk_mut
            }
        }
    )*};
}

tangents! {
    ArrayRef<A, D>, |array, walker| walk(array, false, walker), walk_mut(array, walker);
    Array<A, D>, |array, walker| walk(array, false, walker), walk_mut(array, walker);
    ArrayViewMut<'_, A, D>, |view, walker| walk(view, true, walker), walk_mut(view, walker);
    ArrayView<'_, A, D>, |view, walker| walker.shared::<ArrayRef<A, D>>(view),
        assert!(view.is_empty(), "cannot change floats through a shared view of an array");
}

macro_rules! inactive_arrays {
    ($($element:ty)*) => {$(
        inactive!([D] Array<$element, D>, [D] ArrayRef<$element, D>);
        inactive!([D] ArrayView<'_, $element, D>, [D] ArrayViewMut<'_, $element, D>);
    )*};
}
inactive_arrays!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
inactive!([] Axis, [] Slice, [] Order, [] ShapeError, [I] Dim<I>, [D] Shape<D>, [D] StrideShape<D>);
inactive!([T, Input: Dimension, Output: Dimension] SliceInfo<T, Input, Output>);

impl<S: RawData, D> HasParts for ArrayBase<S, D> {}
impl<A, D> HasParts for ArrayRef<A, D> {}
impl<S: RawData, D> Mapped for ArrayBase<S, D> {}
impl<A, D> Mapped for ArrayRef<A, D> {}

impl<A, D: Dimension, I: NdIndex<D> + Clone> Strided<I> for ArrayRef<A, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slot(&self, index: &I) -> usize {
        slot_of(self, index.clone())
    }
}

impl<S: Data, D: Dimension, I: NdIndex<D> + Clone> Strided<I> for ArrayBase<S, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slot(&self, index: &I) -> usize {
        slot_of(self, index.clone())
    }
}

/// The plain code is about to panic if the index is out of range.
#[cfg_attr(not(debug_assertions), inline(always))]
fn slot_of<A, D: Dimension>(array: &ArrayRef<A, D>, index: impl NdIndex<D>) -> usize {
    let Some(element) = array.get(index) else {
        std::hint::cold_path();
        return 0;
    };
    offset_of(ptr::from_ref(element), lowest(array))
}

impl<A, D: Dimension, I: NdIndex<D>> Indexed<I> for ArrayRef<A, D> {
    type Eventful = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element<'t, M: Mode>(
        &self,
        index: I,
        _: Cx<'t, M>,
        whole: Source<'t, M>,
        class: Class,
    ) -> Source<'t, M> {
        whole.part_of(slot_of(self, index), class)
    }
}

impl<A, D: Dimension, I: NdIndex<D>> IndexedMut<I> for ArrayRef<A, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element_mut<'t, M: Mode>(
        &mut self,
        index: I,
        cx: Cx<'t, M>,
        whole: Link<'t, M>,
    ) -> Link<'t, M> {
        Link::to_part(cx.open(whole, span(self)), slot_of(self, index))
    }
}

impl<S: Data, D: Dimension, I: NdIndex<D>> Indexed<I> for ArrayBase<S, D> {
    type Eventful = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element<'t, M: Mode>(
        &self,
        index: I,
        cx: Cx<'t, M>,
        whole: Source<'t, M>,
        class: Class,
    ) -> Source<'t, M> {
        <ArrayRef<S::Elem, D>>::element(self, index, cx, whole, class)
    }
}

impl<S: DataMut, D: Dimension, I: NdIndex<D>> IndexedMut<I> for ArrayBase<S, D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn element_mut<'t, M: Mode>(
        &mut self,
        index: I,
        cx: Cx<'t, M>,
        whole: Link<'t, M>,
    ) -> Link<'t, M> {
        <ArrayRef<S::Elem, D>>::element_mut(self, index, cx, whole)
    }
}
