//! The tangents of factorisations, so that a struct can keep one. Each follows the shadow that the rules give it.

use super::Field;
use super::spectra::Stores;
use crate::flag::Yes;
use crate::tangent::private::{Walker, WalkerMut, walk_field};
use crate::tangent::{Tangent, TangentOf};
use nalgebra::allocator::Allocator;
use nalgebra::*;

type Least<R, C> = DimMinimum<R, C>;

/// Implements `Tangent` by way of a matrix, from which the factorisation can be made again.
macro_rules! by_matrix {
    ($([$($generics:tt)*] $type:ty as $matrix:ty where [$($allocators:tt)*],
        |$this:ident| $read:expr, $make:expr;)*) => {$(
        impl<T: Field, $($generics)*> Tangent for $type
        where
            DefaultAllocator: $($allocators)*,
            $matrix: Tangent<Active = Yes>,
        {
            type Tangent = TangentOf<$matrix>;
            type Active = Yes;

            fn zero_tangent(&self) -> Self::Tangent {
                let $this = self;
                $read.zero_tangent()
            }

            fn walk(&self, walker: &mut impl Walker) {
                let $this = self;
                $read.walk(walker);
            }

            fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
                let $this = &*self;
                let mut matrix = $read;
                matrix.walk_mut(walker);
                *self = $make(matrix);
            }
        }
    )*};
}

by_matrix! {
    [D: Dim] Cholesky<T, D> as OMatrix<T, D, D> where [Allocator<D, D>],
        |cholesky| cholesky.l(), Cholesky::pack_dirty;
    [R: DimMin<C>, C: Dim] LU<T, R, C> as OMatrix<T, R, C>
        where [Allocator<R, C> + Stores<R, C>],
        |lu| { let mut product = lu.l() * lu.u(); lu.p().inv_permute_rows(&mut product); product }, LU::new;
    [R: DimMin<C>, C: Dim] QR<T, R, C> as OMatrix<T, R, C>
        where [Allocator<R, C> + Allocator<R> + Stores<R, C>],
        |qr| qr.q() * qr.r(), QR::new;
}

/// Implements `Tangent` as for a tuple of the fields.
macro_rules! by_fields {
    ($([$($generics:tt)*] $type:ty where [$($allocators:tt)*] { $($index:tt $name:ident: $field:ty),* })*) => {$(
        impl<T: Field, $($generics)*> Tangent for $type
        where
            DefaultAllocator: $($allocators)*,
            $($field: Tangent<Active = Yes>,)*
        {
            type Tangent = ($(TangentOf<$field>,)*);
            type Active = Yes;

            fn zero_tangent(&self) -> Self::Tangent {
                ($(self.$name.zero_tangent(),)*)
            }

            fn walk(&self, walker: &mut impl Walker) {
                $(walk_field(walker, $index, stringify!($index), &self.$name);)*
            }

            fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
                $(self.$name.walk_mut(walker);)*
            }
        }
    )*};
}

by_fields! {
    [D: Dim] SymmetricEigen<T, D> where [Allocator<D, D> + Allocator<D>] {
        0 eigenvectors: OMatrix<T, D, D>,
        1 eigenvalues: OVector<T, D>
    }
    [R: DimMin<C>, C: Dim] SVD<T, R, C> where [Stores<R, C>] {
        0 u: Option<OMatrix<T, R, Least<R, C>>>,
        1 singular_values: OVector<T, Least<R, C>>,
        2 v_t: Option<OMatrix<T, Least<R, C>, C>>
    }
}
