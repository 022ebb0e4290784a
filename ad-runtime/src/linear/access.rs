//! Iterating over a matrix, and copying its entries into a new one. These hold for any entries.

use super::samples::samples;
use super::views::{Locator, Parts};
use crate::iteration::{Iterable, Traced};
use crate::mode::Mode;
use crate::rules::parts::{Elements, constant, gather, shared};
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::iter::{ColumnIter, ColumnIterMut, MatrixIter, MatrixIterMut, RowIter, RowIterMut};
use nalgebra::*;

type Over<'t, M, I> = Traced<'t, M, Parts<'t, M, I>>;

#[rules(MatrixAccess)]
impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Matrix<T, R, C, S> {
    // A generic `Dim` has no `Tangent` to tell that it is inactive.
    fn shape_generic(&self, _: Sources) -> (R, C) {
        constant(self.shape_generic())
    }

    fn iter(&self, [this]: Sources) -> Over<'t, M, MatrixIter<'_, T, R, C, S>> {
        Locator::new(cx.grid(self, this), self.as_ptr()).trace(self.iter())
    }

    fn row_iter(&self, [this]: Sources) -> Over<'t, M, RowIter<'_, T, R, C, S>> {
        Locator::new(cx.grid(self, this), self.as_ptr()).trace(self.row_iter())
    }

    fn column_iter(&self, [this]: Sources) -> Over<'t, M, ColumnIter<'_, T, R, C, S>> {
        Locator::new(cx.grid(self, this), self.as_ptr()).trace(self.column_iter())
    }

    fn iter_mut(&mut self, [this]: Sources) -> Over<'t, M, MatrixIterMut<'_, T, R, C, S>>
    where
        S: RawStorageMut<T, R, C>,
    {
        Locator::new(cx.grid_mut(self, this), self.as_ptr()).trace(self.iter_mut())
    }

    fn row_iter_mut(&mut self, [this]: Sources) -> Over<'t, M, RowIterMut<'_, T, R, C, S>>
    where
        S: RawStorageMut<T, R, C>,
    {
        Locator::new(cx.grid_mut(self, this), self.as_ptr()).trace(self.row_iter_mut())
    }

    fn column_iter_mut(&mut self, [this]: Sources) -> Over<'t, M, ColumnIterMut<'_, T, R, C, S>>
    where
        S: RawStorageMut<T, R, C>,
    {
        Locator::new(cx.grid_mut(self, this), self.as_ptr()).trace(self.column_iter_mut())
    }

    fn as_slice(&self, [this]: Sources) -> &[T]
    where
        S: IsContiguous,
    {
        (self.as_slice(), this.suffix(0))
    }

    fn as_mut_slice(&mut self, [this]: Sources) -> &mut [T]
    where
        S: RawStorageMut<T, R, C> + IsContiguous,
    {
        let source = Elements::open(cx, this, self.len()).suffix(0);
        (self.as_mut_slice(), source)
    }
}

impl<'m, T: Scalar, R: Dim, C: Dim, S: RawStorage<T, R, C>> Iterable for &'m Matrix<T, R, C, S> {
    type Pairs<'t, M: Mode> = Parts<'t, M, MatrixIter<'m, T, R, C, S>>;

    fn pairs<'t, M: Mode>(self, cx: Cx<'t, M>, source: Source<'t, M>) -> Self::Pairs<'t, M> {
        Locator::new(cx.grid(self, source), self.as_ptr()).each(self.iter())
    }
}

impl<'m, T: Scalar, R: Dim, C: Dim, S: RawStorageMut<T, R, C>> Iterable
    for &'m mut Matrix<T, R, C, S>
{
    type Pairs<'t, M: Mode> = Parts<'t, M, MatrixIterMut<'m, T, R, C, S>>;

    fn pairs<'t, M: Mode>(self, cx: Cx<'t, M>, place: Source<'t, M>) -> Self::Pairs<'t, M> {
        Locator::new(cx.grid_mut(self, place), self.as_ptr()).each(self.iter_mut())
    }
}

impl<'m, T: Scalar, R: Dim, C: Dim, RS: Dim, CS: Dim> Iterable for MatrixView<'m, T, R, C, RS, CS> {
    type Pairs<'t, M: Mode> = Parts<'t, M, Self::IntoIter>;

    fn pairs<'t, M: Mode>(self, cx: Cx<'t, M>, source: Source<'t, M>) -> Self::Pairs<'t, M> {
        Locator::new(cx.grid(&self, source), self.as_ptr()).each(self.into_iter())
    }
}

impl<'m, T: Scalar, R: Dim, C: Dim, RS: Dim, CS: Dim> Iterable
    for MatrixViewMut<'m, T, R, C, RS, CS>
{
    type Pairs<'t, M: Mode> = Parts<'t, M, Self::IntoIter>;

    fn pairs<'t, M: Mode>(self, cx: Cx<'t, M>, source: Source<'t, M>) -> Self::Pairs<'t, M> {
        Locator::new(cx.grid_mut(&self, source), self.as_ptr()).each(self.into_iter())
    }
}

/// The shadows of the entries of a new matrix, as a closure makes them by column.
pub struct Making<'t, M: Mode> {
    entries: Elements<'t, M>,
    pub count: usize,
}

impl<'t, M: Mode> Making<'t, M> {
    #[inline]
    pub fn new(cx: Cx<'t, M>, len: usize) -> Self {
        Making { entries: Elements::new(cx, len), count: 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push<T>(&mut self, (entry, source): (T, Source<'t, M>)) -> T {
        self.entries.set(self.count, source);
        self.count += 1;
        entry
    }

    #[inline]
    pub fn finish(self) -> Source<'t, M> {
        self.entries.owner()
    }
}

#[rules(MatrixCopy)]
impl<T: Scalar, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
    fn clone_owned(&self, [this]: Sources) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        (self.clone_owned(), cx.grid(self, this).copy())
    }

    // It borrows, because a view is no reference to the macros, and would be cloned as a value.
    fn into_owned(&self, [this]: Sources) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        (self.clone_owned(), cx.grid(self, this).copy())
    }

    fn transpose(&self, [this]: Sources) -> OMatrix<T, C, R>
    where
        DefaultAllocator: Allocator<C, R>,
    {
        (self.transpose(), cx.grid(self, this).transposed())
    }

    fn lower_triangle(&self, [this]: Sources) -> OMatrix<T, R, C>
    where
        T: num_traits::Zero,
        DefaultAllocator: Allocator<R, C>,
    {
        (
            self.lower_triangle(),
            cx.grid(self, this).select(self.shape(), |i, j| (i >= j).then_some((i, j))),
        )
    }

    fn upper_triangle(&self, [this]: Sources) -> OMatrix<T, R, C>
    where
        T: num_traits::Zero,
        DefaultAllocator: Allocator<R, C>,
    {
        (
            self.upper_triangle(),
            cx.grid(self, this).select(self.shape(), |i, j| (i <= j).then_some((i, j))),
        )
    }

    fn map<U: Scalar, F: FnMut(T) -> U>(
        &self,
        mut f: F,
        [this, closure]: Sources,
    ) -> OMatrix<U, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let grid = cx.grid(self, this);
        if samples::<M, T, U>(closure) {
            cx.sampled((self.len(), grid.scalars()), |sampler| self.map(sampler.calling(f)))
        } else {
            let mut new = Making::new(cx, self.len());
            let mapped = self.map_with_location(|i, j, entry| {
                new.push(cx.invoke([shared(grid.get(i, j))], || f(entry)))
            });
            (mapped, new.finish())
        }
    }

    fn map_with_location<U: Scalar, F: FnMut(usize, usize, T) -> U>(
        &self,
        mut f: F,
        [this, _]: Sources,
    ) -> OMatrix<U, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let (grid, mut new) = (cx.grid(self, this), Making::new(cx, self.len()));
        let mapped = self.map_with_location(|i, j, entry| {
            new.push(
                cx.invoke([Source::CONSTANT, Source::CONSTANT, shared(grid.get(i, j))], || {
                    f(i, j, entry)
                }),
            )
        });
        (mapped, new.finish())
    }

    fn zip_map<U: Scalar, V: Scalar, S2: RawStorage<U, R, C>, F: FnMut(T, U) -> V>(
        &self,
        other: &Matrix<U, R, C, S2>,
        mut f: F,
        [this, that, _]: Sources,
    ) -> OMatrix<V, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let (grids, mut new) =
            ([cx.grid(self, this), cx.grid(other, that)], Making::new(cx, self.len()));
        let mapped = self.zip_map(other, |a, b| {
            new.push(cx.invoke(grids.map(|grid| shared(grid.nth(new.count))), || f(a, b)))
        });
        (mapped, new.finish())
    }

    fn fold<B>(&self, init: B, mut f: impl FnMut(B, T) -> B, [this, initial, _]: Sources) -> B {
        let grid = cx.grid(self, this);
        self.iter().enumerate().fold((init, initial), |(total, so_far), (index, entry)| {
            cx.invoke([so_far, shared(grid.nth(index))], || f(total, entry.clone()))
        })
    }

    fn zip_fold<U: Scalar, R2: Dim, C2: Dim, S2: RawStorage<U, R2, C2>, B>(
        &self,
        other: &Matrix<U, R2, C2, S2>,
        init: B,
        mut f: impl FnMut(B, T, U) -> B,
        [this, that, initial, _]: Sources,
    ) -> B
    where
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let (grids, mut index) = ([cx.grid(self, this), cx.grid(other, that)], 0);
        self.zip_fold(other, (init, initial), |(total, so_far), a, b| {
            let [left, right] = grids.map(|grid| shared(grid.nth(index)));
            index += 1;
            cx.invoke([so_far, left, right], || f(total, a, b))
        })
    }

    fn zip_zip_map<
        U: Scalar,
        V: Scalar,
        W: Scalar,
        S2: RawStorage<U, R, C>,
        S3: RawStorage<V, R, C>,
        F: FnMut(T, U, V) -> W,
    >(
        &self,
        second: &Matrix<U, R, C, S2>,
        third: &Matrix<V, R, C, S3>,
        mut f: F,
        [this, that, other, _]: Sources,
    ) -> OMatrix<W, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let grids = [cx.grid(self, this), cx.grid(second, that), cx.grid(third, other)];
        let mut new = Making::new(cx, self.len());
        let mapped = self.zip_zip_map(second, third, |a, b, c| {
            new.push(cx.invoke(grids.map(|grid| shared(grid.nth(new.count))), || f(a, b, c)))
        });
        (mapped, new.finish())
    }
}

#[rules(SquareCopy)]
impl<T: Scalar, D: Dim, S: RawStorage<T, D, D>> Matrix<T, D, D, S> {
    fn diagonal(&self, [this]: Sources) -> OVector<T, D>
    where
        DefaultAllocator: Allocator<D>,
    {
        (self.diagonal(), cx.grid(self, this).select((self.nrows(), 1), |i, _| Some((i, i))))
    }

    fn map_diagonal<U: Scalar>(
        &self,
        mut f: impl FnMut(T) -> U,
        [this, _]: Sources,
    ) -> OVector<U, D>
    where
        DefaultAllocator: Allocator<D>,
    {
        let (grid, mut new) = (cx.grid(self, this), Making::new(cx, self.nrows()));
        let mapped = self.map_diagonal(|entry| {
            new.push(cx.invoke([shared(grid.get(new.count, new.count))], || f(entry)))
        });
        (mapped, new.finish())
    }
}

#[rules(SingleEntry)]
impl<T: Scalar, S: RawStorage<T, U1, U1>> Matrix<T, U1, U1, S> {
    fn to_scalar(&self, [this]: Sources) -> T {
        (self.to_scalar(), shared(this.part(0)))
    }
}

#[rules(VectorCopy)]
impl<T: Scalar, D: Dim, S: RawStorage<T, D>> Vector<T, D, S> {
    fn push(&self, entry: T, [this, last]: Sources) -> OVector<T, DimSum<D, U1>>
    where
        T: num_traits::Zero,
        D: DimAdd<U1>,
        DefaultAllocator: Allocator<DimSum<D, U1>>,
    {
        let grid = cx.grid(self, this);
        (
            self.push(entry),
            cx.matrix((self.len() + 1, 1), |i, _| if i < self.len() { grid.nth(i) } else { last }),
        )
    }

    fn argmax(&self, [this]: Sources) -> (usize, T)
    where
        T: PartialOrd,
    {
        let found = self.argmax();
        let entry = shared(cx.grid(self, this).nth(found.0));
        (found, gather(cx, [Source::CONSTANT, entry]))
    }

    fn argmin(&self, [this]: Sources) -> (usize, T)
    where
        T: PartialOrd,
    {
        let found = self.argmin();
        let entry = shared(cx.grid(self, this).nth(found.0));
        (found, gather(cx, [Source::CONSTANT, entry]))
    }
}

macro_rules! swizzles {
    ($($name:ident $indices:tt)*) => {
        #[rules(Swizzles)]
        impl<T: Scalar, D: Dim, S: RawStorage<T, D>> Vector<T, D, S> {$(
            fn $name(&self, [this]: Sources) -> SVector<T, { <[usize]>::len(&$indices) }> {
                let picked = SVector::from_fn(|i, _| self[$indices[i]].clone());
                let shape = ($indices.len(), 1);
                (picked, cx.grid(self, this).select(shape, |i, j| Some(($indices[i], j))))
            }
        )*}
    };
}
swizzles! {
    xx [0, 0] xy [0, 1] xz [0, 2] yx [1, 0] yy [1, 1] yz [1, 2] zx [2, 0] zy [2, 1] zz [2, 2]
    xyz [0, 1, 2] xzy [0, 2, 1] yxz [1, 0, 2] yzx [1, 2, 0] zxy [2, 0, 1] zyx [2, 1, 0]
}
