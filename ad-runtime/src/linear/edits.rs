//! Writing a matrix in place.

use super::grid::Grid;
use super::pointwise::{Weighting, made, scalar};
use super::{Arithmetic, Field};
use crate::dispatch::ApplyInPlace;
use crate::formula::{Combine, Term};
use crate::mode::Mode;
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Div, Mul, Sub};
use crate::rules::parts::{constant, exchange, place};
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use nalgebra::constraint::*;
use nalgebra::*;
use std::ops;

fn swap<M: Mode>(grid: Grid<'_, M>, (a, b): (usize, usize), (i, j): (usize, usize)) {
    grid.set(i, j, exchange(grid.cx, grid.slot(a, b), grid.get(i, j)));
}

#[rules(MatrixEdit)]
impl<T: Scalar, R: Dim, C: Dim, S: RawStorageMut<T, R, C>> Matrix<T, R, C, S> {
    fn copy_from<R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>>(
        &mut self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) where
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        self.copy_from(other);
        cx.grid_mut(self, this).fill(|i, j| cx.grid(other, that).get(i, j));
        constant(())
    }

    fn tr_copy_from<R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>>(
        &mut self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) where
        ShapeConstraint: DimEq<R, C2> + SameNumberOfColumns<C, R2>,
    {
        self.tr_copy_from(other);
        cx.grid_mut(self, this).fill(|i, j| cx.grid(other, that).get(j, i));
        constant(())
    }

    fn copy_from_slice(&mut self, entries: &[T], [this, that]: Sources) {
        self.copy_from_slice(entries);
        cx.grid_mut(self, this).assign(that);
        constant(())
    }

    fn fill(&mut self, value: T, [this, item]: Sources) {
        self.fill(value);
        cx.grid_mut(self, this).fill(|_, _| item);
        constant(())
    }

    fn fill_with_identity(&mut self, [this]: Sources)
    where
        T: num_traits::Zero + num_traits::One,
    {
        self.fill_with_identity();
        cx.grid_mut(self, this).assign(Source::CONSTANT);
        constant(())
    }

    fn fill_diagonal(&mut self, value: T, [this, item]: Sources) {
        self.fill_diagonal(value);
        let grid = cx.grid_mut(self, this);
        (0..self.nrows().min(self.ncols())).for_each(|i| grid.set(i, i, item));
        constant(())
    }

    fn fill_row(&mut self, row: usize, value: T, [this, _, item]: Sources) {
        self.fill_row(row, value);
        let grid = cx.grid_mut(self, this);
        (0..self.ncols()).for_each(|j| grid.set(row, j, item));
        constant(())
    }

    fn fill_column(&mut self, column: usize, value: T, [this, _, item]: Sources) {
        self.fill_column(column, value);
        let grid = cx.grid_mut(self, this);
        (0..self.nrows()).for_each(|i| grid.set(i, column, item));
        constant(())
    }

    fn fill_lower_triangle(&mut self, value: T, shift: usize, [this, item, _]: Sources) {
        self.fill_lower_triangle(value, shift);
        let (grid, (rows, columns)) = (cx.grid_mut(self, this), self.shape());
        (0..columns).for_each(|j| (j + shift..rows).for_each(|i| grid.set(i, j, item)));
        constant(())
    }

    fn fill_upper_triangle(&mut self, value: T, shift: usize, [this, item, _]: Sources) {
        self.fill_upper_triangle(value, shift);
        let (grid, (rows, columns)) = (cx.grid_mut(self, this), self.shape());
        (0..rows).for_each(|i| (i + shift..columns).for_each(|j| grid.set(i, j, item)));
        constant(())
    }

    fn set_row<C2: Dim, S2: RawStorage<T, U1, C2>>(
        &mut self,
        row: usize,
        entries: &RowVector<T, C2, S2>,
        [this, _, that]: Sources,
    ) where
        ShapeConstraint: SameNumberOfColumns<C, C2>,
    {
        self.set_row(row, entries);
        let (grid, from) = (cx.grid_mut(self, this), cx.grid(entries, that));
        (0..self.ncols()).for_each(|j| grid.set(row, j, from.get(0, j)));
        constant(())
    }

    fn set_column<R2: Dim, S2: RawStorage<T, R2>>(
        &mut self,
        column: usize,
        entries: &Vector<T, R2, S2>,
        [this, _, that]: Sources,
    ) where
        ShapeConstraint: SameNumberOfRows<R, R2>,
    {
        self.set_column(column, entries);
        let (grid, from) = (cx.grid_mut(self, this), cx.grid(entries, that));
        (0..self.nrows()).for_each(|i| grid.set(i, column, from.nth(i)));
        constant(())
    }

    fn set_diagonal<R2: Dim, S2: RawStorage<T, R2>>(
        &mut self,
        entries: &Vector<T, R2, S2>,
        [this, that]: Sources,
    ) where
        R: DimMin<C>,
        ShapeConstraint: DimEq<DimMinimum<R, C>, R2>,
    {
        self.set_diagonal(entries);
        let (grid, from) = (cx.grid_mut(self, this), cx.grid(entries, that));
        (0..entries.len()).for_each(|i| grid.set(i, i, from.nth(i)));
        constant(())
    }

    fn swap(&mut self, first: (usize, usize), second: (usize, usize), [this, _, _]: Sources) {
        self.swap(first, second);
        swap(cx.grid_mut(self, this), first, second);
        constant(())
    }

    fn swap_rows(&mut self, a: usize, b: usize, [this, _, _]: Sources) {
        self.swap_rows(a, b);
        let grid = cx.grid_mut(self, this);
        (0..self.ncols()).for_each(|j| swap(grid, (a, j), (b, j)));
        constant(())
    }

    fn swap_columns(&mut self, a: usize, b: usize, [this, _, _]: Sources) {
        self.swap_columns(a, b);
        let grid = cx.grid_mut(self, this);
        (0..self.nrows()).for_each(|i| swap(grid, (i, a), (i, b)));
        constant(())
    }

    fn apply<F: FnMut(&mut T)>(&mut self, mut f: F, [this, _]: Sources) {
        let grid = cx.grid_mut(self, this);
        for (index, entry) in self.iter_mut().enumerate() {
            let (row, column) = grid.layout.position(index);
            cx.invoke([place(grid.slot(row, column))], || f(entry));
        }
        constant(())
    }
}

/// The shadow of `update + beta * target`.
pub(super) fn blend<'t, M: Mode, T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    cx: Cx<'t, M>,
    (target, this): (&Matrix<T, R, C, S>, Source<'t, M>),
    update: Source<'t, M>,
    (beta, weight): (T, Source<'t, M>),
) -> Source<'t, M> {
    let kept = cx.paired(
        Weighting,
        true,
        target.len(),
        cx.stream(target, this),
        scalar(beta.number(), weight),
    );
    cx.pointwise(Add, target.len(), made(update), made(kept))
}

/// `alpha * matrix`, whatever its storage.
pub(super) fn scaled<'t, M: Mode, T: Arithmetic, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    cx: Cx<'t, M>,
    (matrix, source): (&Matrix<T, R, C, S>, Source<'t, M>),
    (alpha, weight): (T, Source<'t, M>),
) -> (DMatrix<T>, Source<'t, M>) {
    let entries = matrix.iter().map(|&entry| entry * alpha);
    let source =
        cx.pointwise(Mul, matrix.len(), cx.stream(matrix, source), scalar(alpha.number(), weight));
    (DMatrix::from_iterator(matrix.nrows(), matrix.ncols(), entries), source)
}

/// The shadow of `alpha * x * yᵀ`.
fn outer<'t, M: Mode, T: Arithmetic, R: Dim, C: Dim>(
    cx: Cx<'t, M>,
    x: (&Vector<T, R, impl Storage<T, R>>, Source<'t, M>),
    y: (&Vector<T, C, impl Storage<T, C>>, Source<'t, M>),
    alpha: (T, Source<'t, M>),
) -> Source<'t, M> {
    let (column, right) = scaled(cx, y, alpha);
    cx.product(x, false, (&column.transpose(), right))
}

/// `+=` and its kin by name, which is how a view is written without a variable for it.
fn compound<'t, M: Mode, Op, B: Term, T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    _: Op,
    cx: Cx<'t, M>,
    target: &mut Matrix<T, R, C, S>,
    other: B,
    sources: [Source<'t, M>; 2],
) -> ((), Source<'t, M>)
where
    Op: ApplyInPlace<Matrix<T, R, C, S>, B>,
    Matrix<T, R, C, S>: Combine<Op, B::Core>,
{
    let new = other.with(|other| target.combine(other, cx, sources));
    Op::apply_in_place(target, other);
    cx.grid_mut(target, sources[0]).assign(new);
    constant(())
}

#[rules(MatrixUpdate)]
impl<T: Arithmetic, R: Dim, C: Dim, S: StorageMut<T, R, C>> Matrix<T, R, C, S> {
    fn add_assign<B: Term>(&mut self, other: B, sources: Sources)
    where
        Self: ops::AddAssign<B> + Combine<Add, B::Core>,
    {
        compound(Add, cx, self, other, sources)
    }

    fn sub_assign<B: Term>(&mut self, other: B, sources: Sources)
    where
        Self: ops::SubAssign<B> + Combine<Sub, B::Core>,
    {
        compound(Sub, cx, self, other, sources)
    }

    fn mul_assign<B: Term>(&mut self, other: B, sources: Sources)
    where
        Self: ops::MulAssign<B> + Combine<Mul, B::Core>,
    {
        compound(Mul, cx, self, other, sources)
    }

    fn div_assign<B: Term>(&mut self, other: B, sources: Sources)
    where
        Self: ops::DivAssign<B> + Combine<Div, B::Core>,
    {
        compound(Div, cx, self, other, sources)
    }

    fn add_scalar_mut(&mut self, term: T, [this, that]: Sources) {
        let new = cx.pointwise(Add, self.len(), cx.grid(self, this).linear(), scalar(0.0, that));
        self.add_scalar_mut(term);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn scale_mut(&mut self, factor: T, [this, that]: Sources)
    where
        T: Field,
    {
        let new =
            cx.pointwise(Mul, self.len(), cx.stream(self, this), scalar(factor.number(), that));
        self.scale_mut(factor);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn unscale_mut(&mut self, divisor: T, [this, that]: Sources)
    where
        T: Field,
    {
        let new =
            cx.pointwise(Div, self.len(), cx.stream(self, this), scalar(divisor.number(), that));
        self.unscale_mut(divisor);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn normalize_mut(&mut self, [this]: Sources) -> T
    where
        T: Field,
    {
        let [new, norm] = cx.normalised(self, this);
        cx.grid_mut(self, this).assign(new);
        (self.normalize_mut(), norm)
    }

    fn component_mul_assign<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &mut self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) where
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let new = cx.pointwise(Mul, self.len(), cx.stream(self, this), cx.stream(other, that));
        self.component_mul_assign(other);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn component_div_assign<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &mut self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) where
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let new = cx.pointwise(Div, self.len(), cx.stream(self, this), cx.stream(other, that));
        self.component_div_assign(other);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn gemm<R2: Dim, C2: Dim, R3: Dim, C3: Dim, S2: Storage<T, R2, C2>, S3: Storage<T, R3, C3>>(
        &mut self,
        alpha: T,
        a: &Matrix<T, R2, C2, S2>,
        b: &Matrix<T, R3, C3, S3>,
        beta: T,
        [this, by, left, right, weight]: Sources,
    ) where
        ShapeConstraint:
            SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C3> + AreMultipliable<R2, C2, R3, C3>,
    {
        let (factor, right) = scaled(cx, (b, right), (alpha, by));
        let new =
            blend(cx, (self, this), cx.product((a, left), false, (&factor, right)), (beta, weight));
        self.gemm(alpha, a, b, beta);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn ger<D2: Dim, D3: Dim, S2: Storage<T, D2>, S3: Storage<T, D3>>(
        &mut self,
        alpha: T,
        x: &Vector<T, D2, S2>,
        y: &Vector<T, D3, S3>,
        beta: T,
        [this, by, left, right, weight]: Sources,
    ) where
        ShapeConstraint: DimEq<R, D2> + DimEq<C, D3>,
    {
        let new =
            blend(cx, (self, this), outer(cx, (x, left), (y, right), (alpha, by)), (beta, weight));
        self.ger(alpha, x, y, beta);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn syger<D2: Dim, D3: Dim, S2: Storage<T, D2>, S3: Storage<T, D3>>(
        &mut self,
        alpha: T,
        x: &Vector<T, D2, S2>,
        y: &Vector<T, D3, S3>,
        beta: T,
        [this, by, left, right, weight]: Sources,
    ) where
        ShapeConstraint: DimEq<R, D2> + DimEq<C, D3>,
    {
        let update = outer(cx, (x, left), (y, right), (alpha, by));
        let (new, rows) = (blend(cx, (self, this), update, (beta, weight)), self.nrows());
        self.syger(alpha, x, y, beta);
        let grid = cx.grid_mut(self, this);
        (0..rows).for_each(|j| (j..rows).for_each(|i| grid.set(i, j, new.part(i + j * rows))));
        constant(())
    }
}

#[rules(VectorUpdate)]
impl<T: Arithmetic, D: Dim, S: StorageMut<T, D>> Vector<T, D, S> {
    fn axpy<D2: Dim, S2: Storage<T, D2>>(
        &mut self,
        alpha: T,
        x: &Vector<T, D2, S2>,
        beta: T,
        [this, by, that, weight]: Sources,
    ) where
        ShapeConstraint: DimEq<D, D2>,
    {
        let update = cx.pointwise(Mul, x.len(), cx.stream(x, that), scalar(alpha.number(), by));
        let new = blend(cx, (self, this), update, (beta, weight));
        self.axpy(alpha, x, beta);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn gemv<R2: Dim, C2: Dim, D3: Dim, S2: Storage<T, R2, C2>, S3: Storage<T, D3>>(
        &mut self,
        alpha: T,
        a: &Matrix<T, R2, C2, S2>,
        x: &Vector<T, D3, S3>,
        beta: T,
        [this, by, left, right, weight]: Sources,
    ) where
        ShapeConstraint: DimEq<D, R2> + AreMultipliable<R2, C2, D3, U1>,
    {
        let (factor, right) = scaled(cx, (x, right), (alpha, by));
        let new =
            blend(cx, (self, this), cx.product((a, left), false, (&factor, right)), (beta, weight));
        self.gemv(alpha, a, x, beta);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }
}
