//! Algebra that writes its result into a matrix that exists.

use super::edits::{blend, scaled};
use super::pointwise::{fixed, scalar};
use super::{Arithmetic, Field};
use crate::formula::formula;
use crate::mode::Mode;
use crate::real::arithmetic::{Add, Mul, Neg, Sub};
use crate::rules::parts::{constant, optional, place, shared};
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::*;
use nalgebra::*;

type Operand<'m, 't, M, T, R, C, S> = (&'m Matrix<T, R, C, S>, Source<'t, M>);

/// The shadow of `alpha * aᵀ * b`.
fn transposed_product<'t, M: Mode, T: Arithmetic, R: Dim, C: Dim, R2: Dim, C2: Dim>(
    cx: Cx<'t, M>,
    alpha: (T, Source<'t, M>),
    a: Operand<'_, 't, M, T, R, C, impl RawStorage<T, R, C>>,
    b: Operand<'_, 't, M, T, R2, C2, impl RawStorage<T, R2, C2>>,
) -> Source<'t, M> {
    let (factor, source) = scaled(cx, b, alpha);
    cx.product(a, true, (&factor, source))
}

/// The shadow of `alpha * sideᵀ * middle * side`.
fn quadratic_form<'t, M: Mode, T: Arithmetic, D: Dim>(
    cx: Cx<'t, M>,
    alpha: (T, Source<'t, M>),
    middle: Operand<'_, 't, M, T, D, D, impl RawStorage<T, D, D>>,
    side: (&DMatrix<T>, Source<'t, M>),
) -> Source<'t, M> {
    let half = (&(dynamic(middle.0) * side.0), cx.product(middle, false, side));
    transposed_product(cx, alpha, side, half)
}

fn dynamic<T: Scalar, R: Dim, C: Dim>(
    matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
) -> DMatrix<T> {
    DMatrix::from_iterator(matrix.nrows(), matrix.ncols(), matrix.iter().cloned())
}

macro_rules! pointwise_into_output {
    ($($name:ident $operator:ident),*) => {
        #[rules(PointwiseIntoOutput)]
        impl<T: Arithmetic, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {$(
            fn $name<
                R2: Dim,
                C2: Dim,
                S2: Storage<T, R2, C2>,
                R3: Dim,
                C3: Dim,
                S3: StorageMut<T, R3, C3>,
            >(
                &self,
                other: &Matrix<T, R2, C2, S2>,
                out: &mut Matrix<T, R3, C3, S3>,
                [this, that, target]: Sources,
            ) where
                ShapeConstraint: SameNumberOfRows<R, R2>
                    + SameNumberOfColumns<C, C2>
                    + SameNumberOfRows<R, R3>
                    + SameNumberOfColumns<C, C3>,
            {
                self.$name(other, out);
                let result = cx.pointwise(
                    $operator,
                    self.len(),
                    cx.grid(self, this).linear(),
                    cx.grid(other, that).linear(),
                );
                cx.grid_mut(out, target).assign(result);
                constant(())
            }
        )*}
    };
}
pointwise_into_output!(add_to Add, sub_to Sub);

#[rules(IntoOutput)]
impl<T: Arithmetic, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
    fn mul_to<
        R2: Dim,
        C2: Dim,
        S2: Storage<T, R2, C2>,
        R3: Dim,
        C3: Dim,
        S3: StorageMut<T, R3, C3>,
    >(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        out: &mut Matrix<T, R3, C3, S3>,
        [this, that, target]: Sources,
    ) where
        ShapeConstraint:
            SameNumberOfRows<R3, R> + SameNumberOfColumns<C3, C2> + AreMultipliable<R, C, R2, C2>,
    {
        self.mul_to(other, out);
        cx.grid_mut(out, target).assign(cx.product((self, this), false, (other, that)));
        constant(())
    }

    fn tr_mul_to<
        R2: Dim,
        C2: Dim,
        S2: Storage<T, R2, C2>,
        R3: Dim,
        C3: Dim,
        S3: StorageMut<T, R3, C3>,
    >(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        out: &mut Matrix<T, R3, C3, S3>,
        [this, that, target]: Sources,
    ) where
        ShapeConstraint: SameNumberOfRows<R, R2> + DimEq<C, R3> + DimEq<C2, C3>,
    {
        self.tr_mul_to(other, out);
        cx.grid_mut(out, target).assign(cx.product((self, this), true, (other, that)));
        constant(())
    }

    fn transpose_to<R2: Dim, C2: Dim, S2: RawStorageMut<T, R2, C2>>(
        &self,
        out: &mut Matrix<T, R2, C2, S2>,
        [this, target]: Sources,
    ) where
        ShapeConstraint: SameNumberOfRows<R, C2> + SameNumberOfColumns<C, R2>,
    {
        self.transpose_to(out);
        cx.grid_mut(out, target).assign(cx.grid(self, this).transposed());
        constant(())
    }
}

#[rules(InPlace)]
impl<T: Arithmetic, R: Dim, C: Dim, S: StorageMut<T, R, C>> Matrix<T, R, C, S> {
    fn gemm_tr<R2: Dim, C2: Dim, R3: Dim, C3: Dim, S2: Storage<T, R2, C2>, S3: Storage<T, R3, C3>>(
        &mut self,
        alpha: T,
        a: &Matrix<T, R2, C2, S2>,
        b: &Matrix<T, R3, C3, S3>,
        beta: T,
        [this, by, left, right, weight]: Sources,
    ) where
        ShapeConstraint:
            SameNumberOfRows<R, C2> + SameNumberOfColumns<C, C3> + AreMultipliable<C2, R2, R3, C3>,
    {
        let update = transposed_product(cx, (alpha, by), (a, left), (b, right));
        let new = blend(cx, (self, this), update, (beta, weight));
        self.gemm_tr(alpha, a, b, beta);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn neg_mut(&mut self, [this]: Sources) {
        let new = cx.pointwise(Neg, self.len(), cx.grid(self, this).linear(), fixed(0.0));
        self.neg_mut();
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn try_normalize_mut(&mut self, least: T, [this, _]: Sources) -> Option<T>
    where
        T: Field,
    {
        let [new, norm] = cx.normalised(self, this);
        optional(cx, self.try_normalize_mut(least), || {
            cx.grid_mut(self, this).assign(new);
            norm
        })
    }

    fn set_magnitude(&mut self, magnitude: T, [this, that]: Sources)
    where
        T: Field,
    {
        let new = with_magnitude(cx, (self, this), (magnitude, that));
        self.set_magnitude(magnitude);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn zip_apply<U: Scalar, R2: Dim, C2: Dim, S2: RawStorage<U, R2, C2>>(
        &mut self,
        other: &Matrix<U, R2, C2, S2>,
        mut f: impl FnMut(&mut T, U),
        [this, that, _]: Sources,
    ) where
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let (grid, from, mut count) = (cx.grid_mut(self, this), cx.grid(other, that), 0);
        self.zip_apply(other, |entry, given| {
            let (i, j) = grid.layout.position(count);
            cx.invoke([place(grid.slot(i, j)), shared(from.get(i, j))], || f(entry, given));
            count += 1;
        });
        constant(())
    }
}

/// The shadow of the matrix, scaled to this norm.
pub(super) fn with_magnitude<'t, M: Mode, T: Field, R: Dim, C: Dim>(
    cx: Cx<'t, M>,
    (matrix, source): Operand<'_, 't, M, T, R, C, impl RawStorage<T, R, C>>,
    (magnitude, wanted): (T, Source<'t, M>),
) -> Source<'t, M> {
    let (length, norm) = cx.norm(matrix, source);
    let ratio = formula!(cx, |at| at.lift(&magnitude, wanted) / at.lift(&length, norm));
    cx.pointwise(
        Mul,
        matrix.len(),
        cx.stream(matrix, source),
        scalar(magnitude.number() / length, ratio),
    )
}

#[rules(SquareInPlace)]
impl<T: Arithmetic, D: Dim, S: StorageMut<T, D, D>> Matrix<T, D, D, S> {
    fn transpose_mut(&mut self, [this]: Sources) {
        let new = cx.grid(self, this).transposed();
        self.transpose_mut();
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn quadform<D2: Dim, S2: Storage<T, D2, D2>, R3: Dim, C3: Dim, S3: Storage<T, R3, C3>>(
        &mut self,
        alpha: T,
        middle: &Matrix<T, D2, D2, S2>,
        side: &Matrix<T, R3, C3, S3>,
        beta: T,
        [this, by, inner, outer, weight]: Sources,
    ) where
        ShapeConstraint: DimEq<D2, R3> + DimEq<D, C3> + AreMultipliable<C3, R3, D2, U1>,
        DefaultAllocator: Allocator<D2>,
    {
        let right = (&dynamic(side), cx.grid(side, outer).copy());
        let update = quadratic_form(cx, (alpha, by), (middle, inner), right);
        let new = blend(cx, (self, this), update, (beta, weight));
        self.quadform(alpha, middle, side, beta);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }

    fn quadform_tr<R3: Dim, C3: Dim, S3: Storage<T, R3, C3>, D2: Dim, S2: Storage<T, D2, D2>>(
        &mut self,
        alpha: T,
        side: &Matrix<T, R3, C3, S3>,
        middle: &Matrix<T, D2, D2, S2>,
        beta: T,
        [this, by, outer, inner, weight]: Sources,
    ) where
        ShapeConstraint: DimEq<D, D> + DimEq<D, R3> + DimEq<C3, D2>,
        DefaultAllocator: Allocator<D>,
    {
        let right = (&dynamic(side).transpose(), cx.grid(side, outer).transposed());
        let update = quadratic_form(cx, (alpha, by), (middle, inner), right);
        let new = blend(cx, (self, this), update, (beta, weight));
        self.quadform_tr(alpha, side, middle, beta);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }
}

#[rules(VectorInPlace)]
impl<T: Arithmetic, D: Dim, S: StorageMut<T, D>> Vector<T, D, S> {
    fn gemv_tr<R2: Dim, C2: Dim, D3: Dim, S2: Storage<T, R2, C2>, S3: Storage<T, D3>>(
        &mut self,
        alpha: T,
        a: &Matrix<T, R2, C2, S2>,
        x: &Vector<T, D3, S3>,
        beta: T,
        [this, by, left, right, weight]: Sources,
    ) where
        ShapeConstraint: DimEq<D, C2> + AreMultipliable<C2, R2, D3, U1>,
    {
        let update = transposed_product(cx, (alpha, by), (a, left), (x, right));
        let new = blend(cx, (self, this), update, (beta, weight));
        self.gemv_tr(alpha, a, x, beta);
        cx.grid_mut(self, this).assign(new);
        constant(())
    }
}
