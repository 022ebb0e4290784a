//! Views and references, whose slots are found by their addresses.

use super::slots::{locator, locator_mut};
use crate::iteration::Pair;
use crate::linear::views::{Locator, Part};
use crate::mode::Mode;
use crate::rules::parts::{Elements, constant, optional, packed};
use ad_macros::rules;
use ndarray::*;

/// `name[generics](arguments) -> Dimension where [..];`, shared and exclusive.
macro_rules! views {
    ($($rules:ident[$($own:tt)*] $dimension:ty { $(
        $name:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> $output:ty $(where [$($clause:tt)*])?;
    )* })*) => {
        pastey::paste! {$(
            #[rules($rules)]
            impl<A, $($own)*> ArrayRef<A, $dimension> {$(
                fn $name<$($generics)*>(&self, $($argument: $type,)* [this, ..]: Sources) -> ArrayView<'_, A, $output>
                where
                    $($($clause)*)?
                {
                    locator(cx, self, this).find(self.$name($($argument),*))
                }

                fn [<$name _mut>]<$($generics)*>(&mut self, $($argument: $type,)* [this, ..]: Sources) -> ArrayViewMut<'_, A, $output>
                where
                    $($($clause)*)?
                {
                    locator_mut(cx, self, this).find(self.[<$name _mut>]($($argument),*))
                }
            )*}
        )*}
    };
}

views! {
    View[D: Dimension] D {
        view[]() -> D;
        slice[I: SliceArg<D>](info: I) -> I::OutDim;
        slice_axis[](axis: Axis, indices: Slice) -> D;
        index_axis[](axis: Axis, index: usize) -> D::Smaller where [D: RemoveAxis];
        diag[]() -> Ix1;
    }
    Lines[] Ix2 {
        row[](index: usize) -> Ix1;
        column[](index: usize) -> Ix1;
    }
}

fn found<M: Mode, P: Part>(locator: Locator<'_, M>, part: Option<P>) -> Pair<'_, M, Option<P>> {
    packed(locator.cx, part.map(|part| locator.find(part)))
}

#[rules(Element)]
impl<A, D: Dimension> ArrayRef<A, D> {
    // A generic dimension has no `Tangent` to tell that it is inactive.
    fn raw_dim(&self, _: Sources) -> D {
        constant(self.raw_dim())
    }

    fn dim(&self, _: Sources) -> D::Pattern {
        constant(self.dim())
    }

    fn t(&self, [this]: Sources) -> ArrayView<'_, A, D> {
        locator(cx, self, this).find(self.t())
    }

    fn broadcast<E: IntoDimension>(
        &self,
        shape: E,
        [this, _]: Sources,
    ) -> Option<ArrayView<'_, A, E::Dim>> {
        found(locator(cx, self, this), self.broadcast(shape))
    }

    fn multi_slice_mut<'a, I: MultiSliceArg<'a, A, D, Output: Part>>(
        &'a mut self,
        info: I,
        [this, _]: Sources,
    ) -> I::Output
    where
        A: 'a,
    {
        locator_mut(cx, self, this).find(self.multi_slice_mut(info))
    }

    fn get<I: NdIndex<D>>(&self, index: I, [this, _]: Sources) -> Option<&A> {
        found(locator(cx, self, this), self.get(index))
    }

    fn get_mut<I: NdIndex<D>>(&mut self, index: I, [this, _]: Sources) -> Option<&mut A> {
        found(locator_mut(cx, self, this), self.get_mut(index))
    }

    fn first(&self, [this]: Sources) -> Option<&A> {
        found(locator(cx, self, this), self.first())
    }

    fn last(&self, [this]: Sources) -> Option<&A> {
        found(locator(cx, self, this), self.last())
    }

    fn first_mut(&mut self, [this]: Sources) -> Option<&mut A> {
        found(locator_mut(cx, self, this), self.first_mut())
    }

    fn last_mut(&mut self, [this]: Sources) -> Option<&mut A> {
        found(locator_mut(cx, self, this), self.last_mut())
    }

    fn as_slice(&self, [this]: Sources) -> Option<&[A]> {
        optional(cx, self.as_slice(), || this.suffix(0))
    }

    fn as_slice_memory_order(&self, [this]: Sources) -> Option<&[A]> {
        optional(cx, self.as_slice_memory_order(), || this.suffix(0))
    }

    fn as_slice_mut(&mut self, [this]: Sources) -> Option<&mut [A]> {
        let first = locator_mut(cx, self, this).first;
        optional(cx, self.as_slice_mut(), || Elements { cx, first }.suffix(0))
    }

    // These two change the strides, and leave each element where it is.
    fn swap_axes(&mut self, a: usize, b: usize, _: Sources) {
        self.swap_axes(a, b);
        constant(())
    }

    fn invert_axis(&mut self, axis: Axis, _: Sources) {
        self.invert_axis(axis);
        constant(())
    }
}

#[rules(Split)]
impl<'a, A, D: Dimension> ArrayView<'a, A, D> {
    fn split_at(
        self,
        axis: Axis,
        index: usize,
        [this, _, _]: Sources,
    ) -> (ArrayView<'a, A, D>, ArrayView<'a, A, D>) {
        locator(cx, &self, this).find(self.split_at(axis, index))
    }

    fn to_slice(&self, [this]: Sources) -> Option<&'a [A]> {
        optional(cx, self.to_slice(), || this.suffix(0))
    }
}

#[rules(SplitMut)]
impl<'a, A, D: Dimension> ArrayViewMut<'a, A, D> {
    fn split_at(
        self,
        axis: Axis,
        index: usize,
        [this, _, _]: Sources,
    ) -> (ArrayViewMut<'a, A, D>, ArrayViewMut<'a, A, D>) {
        locator_mut(cx, &self, this).find(self.split_at(axis, index))
    }
}
