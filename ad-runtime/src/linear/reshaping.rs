//! Adding, removing and picking rows and columns.
//!
//! Most of these take `self`. Their rules borrow it, as that of `into_owned` does.

use super::grid::Grid;
use super::views::{Locator, Part};
use crate::mode::Mode;
use crate::rules::parts::{constant, optional, store};
use crate::shadow::Source;
use ad_macros::rules;
use nalgebra::allocator::{Allocator, Reallocator};
use nalgebra::indexing::{MatrixIndex, MatrixIndexMut};
use nalgebra::*;

/// The row or column that `index` was before `count` were inserted at `start`.
fn before_insertion(index: usize, start: usize, count: usize) -> Option<usize> {
    if index < start { Some(index) } else { (index >= start + count).then(|| index - count) }
}

fn before_removal(index: usize, start: usize, count: usize) -> Option<usize> {
    Some(if index < start { index } else { index + count })
}

fn kept_lines(count: usize, removed: &[usize]) -> Vec<usize> {
    (0..count).filter(|line| !removed.contains(line)).collect()
}

impl<'t, M: Mode> Grid<'t, M> {
    /// A new matrix, whose entries are the `filler` unless they have an origin inside this one.
    fn rearranged(
        self,
        shape: (usize, usize),
        filler: Source<'t, M>,
        origin: impl Fn(usize, usize) -> (Option<usize>, Option<usize>),
    ) -> Source<'t, M> {
        self.cx.matrix(shape, |i, j| match origin(i, j) {
            (Some(i), Some(j)) if i < self.layout.rows && j < self.layout.columns => self.get(i, j),
            _ => filler,
        })
    }

    fn resized(self, shape: (usize, usize), filler: Source<'t, M>) -> Source<'t, M> {
        self.rearranged(shape, filler, |i, j| (Some(i), Some(j)))
    }
}

/// `name[generics](arguments) -> [rows, columns] where [..] = |i, j| origin;` A filler comes last.
macro_rules! reshapings {
    ($($name:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> [$rows:ty, $columns:ty]
        $(where [$($clause:tt)*])? = |$i:ident, $j:ident| $origin:expr;)*) => {
        #[rules(Reshaping)]
        impl<T: Scalar, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {$(
            fn $name<$($generics)*>(&self, $($argument: $type,)* [this, .., last]: Sources) -> OMatrix<T, $rows, $columns>
            where
                DefaultAllocator: Allocator<R, C> + Reallocator<T, R, C, $rows, $columns>,
                $($($clause)*)?
            {
                let new = self.clone_owned().$name($($argument),*);
                let source = cx.grid(self, this).rearranged(new.shape(), last, |$i, $j| $origin);
                (new, source)
            }
        )*}
    };
}

reshapings! {
    remove_row[](row: usize) -> [DimDiff<R, U1>, C] where [R: DimSub<U1>] =
        |i, j| (before_removal(i, row, 1), Some(j));
    remove_rows[](start: usize, count: usize) -> [Dyn, C] where [R: DimSub<Dyn, Output = Dyn>] =
        |i, j| (before_removal(i, start, count), Some(j));
    remove_fixed_rows[const N: usize](start: usize) -> [DimDiff<R, Const<N>>, C] where [R: DimSub<Const<N>>] =
        |i, j| (before_removal(i, start, N), Some(j));
    remove_column[](column: usize) -> [R, DimDiff<C, U1>] where [C: DimSub<U1>] =
        |i, j| (Some(i), before_removal(j, column, 1));
    remove_columns[](start: usize, count: usize) -> [R, Dyn] where [C: DimSub<Dyn, Output = Dyn>] =
        |i, j| (Some(i), before_removal(j, start, count));
    remove_fixed_columns[const N: usize](start: usize) -> [R, DimDiff<C, Const<N>>] where [C: DimSub<Const<N>>] =
        |i, j| (Some(i), before_removal(j, start, N));
    insert_row[](row: usize, filler: T) -> [DimSum<R, U1>, C] where [R: DimAdd<U1>] =
        |i, j| (before_insertion(i, row, 1), Some(j));
    insert_rows[](start: usize, count: usize, filler: T) -> [Dyn, C] where [R: DimAdd<Dyn, Output = Dyn>] =
        |i, j| (before_insertion(i, start, count), Some(j));
    insert_fixed_rows[const N: usize](start: usize, filler: T) -> [DimSum<R, Const<N>>, C] where [R: DimAdd<Const<N>>] =
        |i, j| (before_insertion(i, start, N), Some(j));
    insert_column[](column: usize, filler: T) -> [R, DimSum<C, U1>] where [C: DimAdd<U1>] =
        |i, j| (Some(i), before_insertion(j, column, 1));
    insert_columns[](start: usize, count: usize, filler: T) -> [R, Dyn] where [C: DimAdd<Dyn, Output = Dyn>] =
        |i, j| (Some(i), before_insertion(j, start, count));
    insert_fixed_columns[const N: usize](start: usize, filler: T) -> [R, DimSum<C, Const<N>>] where [C: DimAdd<Const<N>>] =
        |i, j| (Some(i), before_insertion(j, start, N));
    resize[](rows: usize, columns: usize, filler: T) -> [Dyn, Dyn] = |i, j| (Some(i), Some(j));
    resize_vertically[](rows: usize, filler: T) -> [Dyn, C] = |i, j| (Some(i), Some(j));
    resize_horizontally[](columns: usize, filler: T) -> [R, Dyn] = |i, j| (Some(i), Some(j));
    resize_generic[R2: Dim, C2: Dim](rows: R2, columns: C2, filler: T) -> [R2, C2] = |i, j| (Some(i), Some(j));
    fixed_resize[const R2: usize, const C2: usize](filler: T) -> [Const<R2>, Const<C2>] = |i, j| (Some(i), Some(j));
}

/// `name(arguments): rows, columns;` for the resizes in place.
macro_rules! resizes {
    ($($rules:ident[$($generics:tt)*] $name:ident($($argument:ident),*): $rows:ty, $columns:ty;)*) => {$(
        #[rules($rules)]
        impl<T: Scalar, $($generics)*> Matrix<T, $rows, $columns, VecStorage<T, $rows, $columns>>
        where
            VecStorage<T, $rows, $columns>: RawStorage<T, $rows, $columns>,
        {
            fn $name(&mut self, $($argument: usize,)* filler: T, [this, .., last]: Sources) {
                let old = cx.grid(self, this);
                self.$name($($argument,)* filler);
                store(cx, this.shadow.link.last_slot(), old.resized(self.shape(), last));
                constant(())
            }
        }
    )*};
}

resizes! {
    Resize[] resize_mut(rows, columns): Dyn, Dyn;
    ResizeRows[C: Dim] resize_vertically_mut(rows): Dyn, C;
    ResizeColumns[const R: usize] resize_horizontally_mut(columns): Const<R>, Dyn;
    ResizeDynamicColumns[] resize_horizontally_mut(columns): Dyn, Dyn;
}

#[rules(Picking)]
impl<T: Scalar, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
    // The entries keep their order.
    fn reshape_generic<R2: Dim, C2: Dim>(
        self,
        rows: R2,
        columns: C2,
        [this, _, _]: Sources,
    ) -> Matrix<T, R2, C2, S::Output>
    where
        S: ReshapableStorage<T, R, C, R2, C2>,
    {
        (self.reshape_generic(rows, columns), this)
    }

    fn remove_rows_at(&self, rows: &[usize], [this, _]: Sources) -> OMatrix<T, Dyn, C>
    where
        R: DimSub<Dyn, Output = Dyn>,
        DefaultAllocator: Allocator<R, C> + Reallocator<T, R, C, Dyn, C>,
    {
        let (new, kept) = (self.clone_owned().remove_rows_at(rows), kept_lines(self.nrows(), rows));
        let (old, shape) = (cx.grid(self, this), new.shape());
        (new, cx.matrix(shape, |i, j| old.get(kept[i], j)))
    }

    fn remove_columns_at(&self, columns: &[usize], [this, _]: Sources) -> OMatrix<T, R, Dyn>
    where
        C: DimSub<Dyn, Output = Dyn>,
        DefaultAllocator: Allocator<R, C> + Reallocator<T, R, C, R, Dyn>,
    {
        let new = self.clone_owned().remove_columns_at(columns);
        let (old, kept, shape) =
            (cx.grid(self, this), kept_lines(self.ncols(), columns), new.shape());
        (new, cx.matrix(shape, |i, j| old.get(i, kept[j])))
    }

    fn select_rows<'a, I: IntoIterator<Item = &'a usize>>(
        &self,
        rows: I,
        [this, _]: Sources,
    ) -> OMatrix<T, Dyn, C>
    where
        DefaultAllocator: Allocator<Dyn, C>,
    {
        let rows = Vec::from_iter(rows.into_iter().copied());
        let picked = self.select_rows(&rows);
        let source = cx.grid(self, this).select(picked.shape(), |i, j| Some((rows[i], j)));
        (picked, source)
    }

    fn select_columns<'a, I: IntoIterator<Item = &'a usize>>(
        &self,
        columns: I,
        [this, _]: Sources,
    ) -> OMatrix<T, R, Dyn>
    where
        DefaultAllocator: Allocator<R, Dyn>,
    {
        let columns = Vec::from_iter(columns.into_iter().copied());
        let picked = self.select_columns(&columns);
        let source = cx.grid(self, this).select(picked.shape(), |i, j| Some((i, columns[j])));
        (picked, source)
    }

    fn index<'a, I: MatrixIndex<'a, T, R, C, S, Output: Part>>(
        &'a self,
        index: I,
        [this, _]: Sources,
    ) -> I::Output {
        Locator::new(cx.grid(self, this), self.as_ptr()).find(self.index(index))
    }

    fn index_mut<'a, I: MatrixIndexMut<'a, T, R, C, S, OutputMut: Part>>(
        &'a mut self,
        index: I,
        [this, _]: Sources,
    ) -> I::OutputMut
    where
        S: RawStorageMut<T, R, C>,
    {
        Locator::new(cx.grid_mut(self, this), self.as_ptr()).find(self.index_mut(index))
    }

    fn get<'a, I: MatrixIndex<'a, T, R, C, S, Output: Part>>(
        &'a self,
        index: I,
        [this, _]: Sources,
    ) -> Option<I::Output> {
        let (locator, part) = (Locator::new(cx.grid(self, this), self.as_ptr()), self.get(index));
        let source = part.as_ref().map_or(Source::CONSTANT, |part| part.source(locator));
        optional(cx, part, || source)
    }

    fn get_mut<'a, I: MatrixIndexMut<'a, T, R, C, S, OutputMut: Part>>(
        &'a mut self,
        index: I,
        [this, _]: Sources,
    ) -> Option<I::OutputMut>
    where
        S: RawStorageMut<T, R, C>,
    {
        let (locator, part) =
            (Locator::new(cx.grid_mut(self, this), self.as_ptr()), self.get_mut(index));
        let source = part.as_ref().map_or(Source::CONSTANT, |part| part.source(locator));
        optional(cx, part, || source)
    }
}
