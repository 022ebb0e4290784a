//! Views, whose slots are found by their addresses.
#![expect(deprecated, reason = "existing code calls `slice` and its kin")]

use super::grid::Grid;
use crate::iteration::{Pair, Traced};
use crate::mode::Mode;
use crate::rules::parts::{gather, lent, load, place};
use crate::rules::stages::{Staged, staged, stages};
use crate::shadow::{Cx, Link, Slot, Source, Tie};
use nalgebra::constraint::{DimEq, ShapeConstraint};
use nalgebra::{
    Const, Dim, DimRange, Dyn, Matrix, MatrixView, MatrixViewMut, RawStorage, RawStorageMut, U1,
};
use std::ptr;

/// Finds the slots of a part of a matrix.
#[derive(Clone, Copy)]
pub struct Locator<'t, M: Mode> {
    pub cx: Cx<'t, M>,
    pub first: Option<Slot<'t, M>>,
    /// The address of the entry in the first slot.
    pub base: usize,
}

/// What a `Locator` can find.
pub trait Part {
    fn source<'t, M: Mode>(&self, locator: Locator<'t, M>) -> Source<'t, M>;
}

pub type Parts<'t, M, I> = Staged<'t, M, I, Locator<'t, M>>;

impl<'t, M: Mode> Locator<'t, M> {
    #[inline]
    pub fn new<T>(grid: Grid<'t, M>, base: *const T) -> Self {
        Locator { cx: grid.cx, first: grid.first, base: base.addr() }
    }

    #[inline]
    pub fn slot<T>(self, address: *const T) -> Option<Slot<'t, M>> {
        self.first.map(|first| first.offset((address.addr() - self.base) / size_of::<T>().max(1)))
    }

    #[inline]
    fn tied<T>(self, tie: Tie, address: *const T) -> Source<'t, M> {
        Source::linked(self.slot(address).map_or(Link::NONE, |slot| Link::new(tie, slot)))
    }

    #[inline]
    pub fn find<P: Part>(self, part: P) -> Pair<'t, M, P> {
        let source = part.source(self);
        (part, source)
    }

    #[inline]
    pub fn each<I>(self, parts: I) -> Parts<'t, M, I> {
        staged(self.cx, parts, self)
    }

    #[inline]
    pub fn trace<I>(self, parts: I) -> Pair<'t, M, Traced<'t, M, Parts<'t, M, I>>> {
        self.cx.trace(self.each(parts))
    }
}

stages! {
    [P: Part] Locator<'t, M>, pure: true, P => Pair<'t, M, P>, |locator, _, part| locator.find(part);
}

macro_rules! parts {
    ($([$($generics:tt)*] $type:ty, |$part:ident, $locator:ident| $source:expr;)*) => {$(
        impl<$($generics)*> Part for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn source<'t, M: Mode>(&self, $locator: Locator<'t, M>) -> Source<'t, M> {
                let $part = self;
                $source
            }
        }
    )*};
}

parts! {
    [T] &T, |entry, locator| lent(load(locator.slot(ptr::from_ref::<T>(entry))));
    [T] &mut T, |entry, locator| place(locator.slot(ptr::from_ref::<T>(entry)));
    [T, R: Dim, C: Dim, RS: Dim, CS: Dim] MatrixView<'_, T, R, C, RS, CS>,
        |view, locator| locator.tied(Tie::View, view.as_ptr());
    [T, R: Dim, C: Dim, RS: Dim, CS: Dim] MatrixViewMut<'_, T, R, C, RS, CS>,
        |view, locator| locator.tied(Tie::ViewMut, view.as_ptr());
    [A: Part, B: Part] (A, B), |pair, locator| gather(locator.cx, [pair.0.source(locator), pair.1.source(locator)]);
}

/// `name[generics](arguments) -> [rows, columns, row stride, column stride]..;`, shared and exclusive.
macro_rules! views {
    ($($name:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> $([$($shape:ty),*])+
        $(where [$($clause:tt)*])?;)*) => {
        pastey::paste! {
            #[ad_macros::rules(MatrixView)]
            impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Matrix<T, R, C, S> {$(
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn $name<$($generics)*>(&self, $($argument: $type,)* [this, ..]: Sources)
                    -> views!(@type MatrixView<'_> $([$($shape),*])+)
                where
                    $($($clause)*)?
                {
                    Locator::new(cx.grid(self, this), self.as_ptr()).find(self.$name($($argument),*))
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn [<$name _mut>]<$($generics)*>(&mut self, $($argument: $type,)* [this, ..]: Sources)
                    -> views!(@type MatrixViewMut<'_> $([$($shape),*])+)
                where
                    S: RawStorageMut<T, R, C>,
                    $($($clause)*)?
                {
                    Locator::new(cx.grid_mut(self, this), self.as_ptr()).find(self.[<$name _mut>]($($argument),*))
                }
            )*}
        }
    };
    (@type $view:ident<$life:lifetime> [$rows:ty, $columns:ty]) => {
        $view<$life, T, $rows, $columns, S::RStride, S::CStride>
    };
    (@type $view:ident<$life:lifetime> [$($shape:ty),*]) => { $view<$life, T, $($shape),*> };
    (@type $view:ident<$life:lifetime> $first:tt $second:tt) => {
        (views!(@type $view<$life> $first), views!(@type $view<$life> $second))
    };
}

type Span = (usize, usize);

views! {
    row[](index: usize) -> [U1, C];
    row_part[](index: usize, len: usize) -> [U1, Dyn];
    rows[](first: usize, count: usize) -> [Dyn, C];
    fixed_rows[const N: usize](first: usize) -> [Const<N>, C];
    rows_generic[N: Dim](first: usize, count: N) -> [N, C];
    rows_range[A: DimRange<R>](range: A) -> [A::Size, C];
    rows_range_pair[A: DimRange<R>, B: DimRange<R>](first: A, second: B) -> [A::Size, C][B::Size, C];
    rows_with_step[](first: usize, count: usize, step: usize) -> [Dyn, C, Dyn, S::CStride];
    column[](index: usize) -> [R, U1];
    column_part[](index: usize, len: usize) -> [Dyn, U1];
    columns[](first: usize, count: usize) -> [R, Dyn];
    fixed_columns[const N: usize](first: usize) -> [R, Const<N>];
    columns_generic[N: Dim](first: usize, count: N) -> [R, N];
    columns_range[A: DimRange<C>](range: A) -> [R, A::Size];
    columns_range_pair[A: DimRange<C>, B: DimRange<C>](first: A, second: B) -> [R, A::Size][R, B::Size];
    columns_with_step[](first: usize, count: usize, step: usize) -> [R, Dyn, S::RStride, Dyn];
    view[](start: Span, shape: Span) -> [Dyn, Dyn];
    fixed_view[const N: usize, const K: usize](row: usize, column: usize) -> [Const<N>, Const<K>];
    generic_view[N: Dim, K: Dim](start: Span, shape: (N, K)) -> [N, K];
    view_range[A: DimRange<R>, B: DimRange<C>](rows: A, columns: B) -> [A::Size, B::Size];
    view_with_steps[](start: Span, shape: Span, steps: Span) -> [Dyn, Dyn, Dyn, Dyn];
    slice[](start: Span, shape: Span) -> [Dyn, Dyn];
    fixed_slice[const N: usize, const K: usize](row: usize, column: usize) -> [Const<N>, Const<K>];
    generic_slice[N: Dim, K: Dim](start: Span, shape: (N, K)) -> [N, K];
    slice_range[A: DimRange<R>, B: DimRange<C>](rows: A, columns: B) -> [A::Size, B::Size];
    slice_with_steps[](start: Span, shape: Span, steps: Span) -> [Dyn, Dyn, Dyn, Dyn];
    as_view[N: Dim, K: Dim, RS: Dim, CS: Dim]() -> [N, K, RS, CS]
        where [ShapeConstraint: DimEq<R, N> + DimEq<C, K> + DimEq<RS, S::RStride> + DimEq<CS, S::CStride>];
}
