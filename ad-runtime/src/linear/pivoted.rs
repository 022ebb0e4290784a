//! The factorisations that pivot columns. Each has the shadow of its matrix, and solves by the inverse.

use super::Field;
use super::dense::{Determinant, Solver, widened};
use crate::formula::constructors;
use crate::rules::parts::optional;
use crate::structure::carriers;
use ad_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::*;

macro_rules! pivoted {
    ($($rules:ident $solving:ident $type:ident $method:ident $storage:ident;)*) => {$(
        carriers! {
            [T: ComplexField, R: DimMin<C>, C: Dim] $type<T, R, C>
                where [DefaultAllocator: Allocator<R, C> + Allocator<DimMinimum<R, C>>],
        }

        #[rules($rules)]
        impl<T: Field, R: DimMin<C>, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
            fn $method(self, [this]: Sources) -> $type<T, R, C>
            where
                DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<DimMinimum<R, C>>,
            {
                let source = cx.grid(&self, this).copy();
                (self.$method(), source)
            }
        }

        constructors! {
            [T: Field, R: DimMin<C>, C: Dim] $type<T, R, C> {
                fn new[S](matrix: Matrix<T, R, C, S>) -> Self
                    where [DefaultAllocator: Allocator<R, C, Buffer<T> = S> + Allocator<R> + Allocator<DimMinimum<R, C>>] = {
                    |_, sources| sources[0]
                };
            }
        }

        #[rules($solving)]
        impl<T: Field, D: DimMin<D, Output = D>> $type<T, D, D>
        where
            DefaultAllocator: Allocator<D, D> + Allocator<D>,
        {
            fn solve<R2: Dim, C2: Dim, S2: $storage<T, R2, C2>>(&self, b: &Matrix<T, R2, C2, S2>, [this, that]: Sources)
                -> Option<OMatrix<T, R2, C2>>
            where
                DefaultAllocator: Allocator<R2, C2>,
                ShapeConstraint: SameNumberOfRows<R2, D>,
            {
                optional(cx, self.solve(b), || {
                    let inverse = self.try_inverse().expect("the same pivots have just solved a system");
                    // The rule reads only the tangents of the matrix, so any of its shape serves.
                    let a = cx.node(&inverse, this);
                    cx.solve(Solver::Inverse(widened(&inverse)), false, &a, &cx.node(b, that)).source(cx)
                })
            }

            fn try_inverse(&self, [this]: Sources) -> Option<OMatrix<T, D, D>> {
                cx.inverse(self.try_inverse(), this)
            }
        }
    )*};
}

pivoted! {
    ColumnPivoting ColumnPivoted ColPivQR col_piv_qr StorageMut;
    FullPivoting FullyPivoted FullPivLU full_piv_lu Storage;
}

#[rules(PivotedDeterminant)]
impl<T: Field, D: DimMin<D, Output = D>> FullPivLU<T, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn determinant(&self, [this]: Sources) -> T {
        let mut matrix = self.l() * self.u();
        self.p().inv_permute_rows(&mut matrix);
        self.q().inv_permute_columns(&mut matrix);
        let a = cx.node(&matrix, this);
        let (rule, output) = Determinant::of(a.numbers.value());
        (self.determinant(), cx.determinant(rule, &a, output).1)
    }
}
