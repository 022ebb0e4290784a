//! The tangents, the fields and the indices of matrices.

use super::grid::Layout;
use crate::dispatch::{HarmlessDeref, Indexed, IndexedMut, Window};
use crate::flag::{No, Yes};
use crate::formula::{Holds, Lift, Lifted, Output, Pass, block_of};
use crate::kernel::presumed::Packed;
use crate::library::{Listed, Marker, are_in_order};
use crate::mode::Mode;
use crate::number::Number;
use crate::real::Primitive;
use crate::shadow::{Cx, Link, Scalar, Source};
use crate::shape::{Key, kept_whole};
use crate::structure::{Carrier, Class, Classed, Field, fields, key, values};
use crate::tangent::private::{Walker, WalkerMut};
use crate::tangent::{Tangent, inactive};
use crate::typed::Strided;
use nalgebra::allocator::Allocator;
use nalgebra::{
    ArrayStorage, Const, DefaultAllocator, Dim, Dyn, IsContiguous, Matrix, MatrixView,
    MatrixViewMut, OMatrix, RawStorage, RawStorageMut, SMatrix, VecStorage,
};
use num_complex::Complex;

impl<T, R, C, S> Carrier for Matrix<T, R, C, S> {}

#[diagnostic::do_not_recommend]
impl<T, R: Dim, C: Dim, S> Listed for Matrix<T, R, C, S>
where
    DefaultAllocator: Allocator<R, C>,
{
    type Markers = OMatrix<Marker, R, C>;

    #[inline]
    fn is_in_order(markers: Self::Markers) -> bool {
        are_in_order(&markers)
    }
}

// It derefs to a struct of its entries, in the same order.
impl<T, R, C, S> HarmlessDeref for Matrix<T, R, C, S> {}

values! {
    [T, const R: usize, const C: usize] Matrix<T, Const<R>, Const<C>, ArrayStorage<T, R, C>>,
    [T, R: Dim, C: Dim] Matrix<T, R, C, VecStorage<T, R, C>>,
}

// It moves as a value does, but what is written through it reaches its parent, as with a `&mut`.
impl<T, R: Dim, C: Dim, RS: Dim, CS: Dim> Classed for MatrixViewMut<'_, T, R, C, RS, CS> {
    const CLASS: Class = Class::Value;
    type Pointee = Self;
    type Exclusive = Yes;
    type Unit = No;
}

impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Window for Matrix<T, R, C, S> {
    fn slots(&self) -> impl Iterator<Item = usize> {
        let layout = Layout::of(self);
        (0..layout.columns).flat_map(move |j| (0..layout.rows).map(move |i| layout.offset(i, j)))
    }
}

impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Window for &mut Matrix<T, R, C, S> {
    fn slots(&self) -> impl Iterator<Item = usize> {
        Matrix::slots(self)
    }
}

impl<T, R: Dim, C: Dim, RS: Dim, CS: Dim> Classed for MatrixView<'_, T, R, C, RS, CS> {
    const CLASS: Class = Class::Shared;
    type Pointee = Self;
    type Exclusive = No;
    type Unit = No;
}

fields!([T, R, C, S] Matrix<T, R, C, S>: x 0, y 1, z 2, w 3, a 4, b 5);

/// The key of a field such as `m23`, in a matrix of `R` rows.
#[derive(Clone, Copy, Default)]
pub struct At<const ROW: usize, const COLUMN: usize, const R: usize>;

impl<const ROW: usize, const COLUMN: usize, const R: usize> Key for At<ROW, COLUMN, R> {
    const INDEX: Option<usize> = Some((COLUMN - 1) * R + ROW - 1);
    type Inline = Yes;

    kept_whole!();
}

macro_rules! entry_fields {
    ($columns:tt $($row:literal)*) => { $(entry_fields!(@row $row $columns);)* };
    (@row $row:literal [$($column:literal)*]) => {
        $(impl<T, const R: usize, C, S, const VARIANT: u64>
            Field<VARIANT, { key(concat!("m", $row, $column)) }> for Matrix<T, Const<R>, C, S>
        {
            const INDEX: usize = ($column - 1_usize).wrapping_mul(R) + $row - 1;
            type Key = At<$row, $column, R>;
            type Followed = Yes;
        })*
    };
}
entry_fields!([1 2 3 4 5 6] 1 2 3 4 5 6);

/// What an active matrix holds.
pub trait Entry: nalgebra::Scalar + Tangent<Tangent = Self, Active = Yes> {}

impl<T: Primitive> Entry for T {}
impl<T: Primitive> Entry for Complex<T> {}

macro_rules! owned {
    ($([$($generics:tt)*] $type:ty, [$($clause:tt)*];)*) => {$(
        impl<T: Entry, $($generics)*> Tangent for $type where $($clause)* {
            type Tangent = Self;
            type Active = Yes;

            fn zero_tangent(&self) -> Self {
                let mut zero = self.clone();
                zero.as_mut_slice().iter_mut().for_each(|entry| *entry = entry.zero_tangent());
                zero
            }

            fn walk(&self, walker: &mut impl Walker) {
                walker.rows(self.nrows());
                T::walk_slice(self.as_slice(), walker);
            }

            fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
                T::walk_slice_mut(self.as_mut_slice(), walker);
            }
        }
    )*};
}

owned! {
    [const R: usize, const C: usize] SMatrix<T, R, C>, [];
    [R: Dim, C: Dim] Matrix<T, R, C, VecStorage<T, R, C>>,
        [VecStorage<T, R, C>: RawStorageMut<T, R, C> + IsContiguous];
}

/// The entries of a view, as what it points to.
struct Viewed<'m, T, R, C, S>(&'m Matrix<T, R, C, S>);

impl<T: Entry, R: Dim, C: Dim, S: RawStorage<T, R, C>> Tangent for Viewed<'_, T, R, C, S> {
    type Tangent = Vec<T>;
    type Active = Yes;

    fn zero_tangent(&self) -> Vec<T> {
        self.0.iter().map(T::zero_tangent).collect()
    }

    fn walk(&self, walker: &mut impl Walker) {
        let layout = Layout::of(self.0);
        walker.rows(layout.rows);
        walker.spaced(self.0.iter(), |index| {
            let (row, column) = layout.position(index);
            layout.offset(row, column)
        });
    }

    fn walk_mut(&mut self, _: &mut impl WalkerMut) {
        assert!(self.0.is_empty(), "cannot change floats through a shared view of a matrix");
    }
}

macro_rules! views {
    ($($view:ident: |$this:ident, $walker:ident| $walk:expr, $walk_mut:expr;)*) => {$(
        impl<T: Entry, R: Dim, C: Dim, RS: Dim, CS: Dim> Tangent for $view<'_, T, R, C, RS, CS>
        where
            DefaultAllocator: Allocator<R, C>,
            OMatrix<T, R, C>: Tangent<Tangent = OMatrix<T, R, C>, Active = Yes>,
        {
            type Tangent = OMatrix<T, R, C>;
            type Active = Yes;

            fn zero_tangent(&self) -> OMatrix<T, R, C> {
                self.map(|entry| entry.zero_tangent())
            }

            fn walk(&self, $walker: &mut impl Walker) {
                let $this = self;
                $walk
            }

            fn walk_mut(&mut self, $walker: &mut impl WalkerMut) {
                let $this = self;
                $walk_mut
            }
        }
    )*};
}

views! {
    MatrixView: |view, walker| walker.shared(&Viewed(view)), Viewed(view).walk_mut(walker);
    MatrixViewMut: |view, walker| Viewed(view).walk(walker),
        view.iter_mut().for_each(|entry| entry.walk_mut(walker));
}

macro_rules! inactive_matrices {
    ($($entry:ty)*) => { inactive!($([R, C, S] Matrix<$entry, R, C, S>),*); };
}
inactive_matrices!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
inactive!([] Dyn, [const N: usize] Const<N>);

/// An index into a matrix.
pub trait Position: Copy {
    fn position(self, layout: Layout) -> (usize, usize);

    /// Any slot will do for an index that is out of range.
    #[inline]
    fn slot(self, layout: Layout) -> usize {
        let (row, column) = self.position(layout);
        layout.offset(row, column)
    }
}

impl Position for usize {
    #[inline]
    fn position(self, layout: Layout) -> (usize, usize) {
        layout.position(self)
    }
}

impl Position for (usize, usize) {
    #[inline]
    fn position(self, _: Layout) -> (usize, usize) {
        self
    }
}

impl<I: Position, T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Strided<I> for Matrix<T, R, C, S> {
    #[inline]
    fn slot(&self, index: &I) -> usize {
        index.slot(Layout::of(self))
    }
}

impl<I: Position, T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Indexed<I> for Matrix<T, R, C, S> {
    type Eventful = No;

    #[inline]
    fn element<'t, M: Mode>(
        &self,
        index: I,
        cx: Cx<'t, M>,
        whole: Source<'t, M>,
        _: Class,
    ) -> Source<'t, M> {
        let (row, column) = index.position(Layout::of(self));
        cx.grid(self, whole).get(row, column)
    }
}

impl<I: Position, T, R: Dim, C: Dim, S: RawStorageMut<T, R, C>> IndexedMut<I>
    for Matrix<T, R, C, S>
{
    #[inline]
    fn element_mut<'t, M: Mode>(
        &mut self,
        index: I,
        cx: Cx<'t, M>,
        whole: Link<'t, M>,
    ) -> Link<'t, M> {
        let grid = cx.grid_mut(self, Source::linked(whole));
        Link::to_part(grid.first, index.slot(grid.layout))
    }
}

impl<M: Mode, N: Holds<M::Sloped>, T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>> Lift<M, N>
    for Matrix<T, R, C, S>
where
    DefaultAllocator: Allocator<R, C>,
{
    type Lifted = OMatrix<Lifted<N>, R, C>;

    #[inline]
    fn lift<'t>(&self, source: Source<'t, M>, at: &Pass<'t, M, N>) -> Self::Lifted {
        let layout = Layout::of(self);
        self.map_with_location(|i, j, entry| at.lift(&entry, source.part(layout.offset(i, j))))
    }
}

impl<M: Mode, N: Number, R: Dim, C: Dim, S: RawStorage<Lifted<N>, R, C>> Output<M, N>
    for Matrix<Lifted<N>, R, C, S>
{
    #[inline]
    fn each(&self, visit: &mut impl FnMut(Lifted<N>)) {
        // Adapters would be compiled again for each closure.
        for &entry in self {
            visit(entry);
        }
    }

    #[inline]
    fn arrange<'t>(&self, cx: Cx<'t, M>, scalars: &mut &'t [Scalar<M>]) -> Source<'t, M> {
        block_of(cx, scalars, self.len())
    }
}

impl<T, R: Dim, C: Dim> Packed for Matrix<T, R, C, VecStorage<T, R, C>>
where
    VecStorage<T, R, C>: RawStorage<T, R, C>,
{
    type Item = T;

    #[inline]
    fn items(&self) -> &[T] {
        self.data.as_slice()
    }

    #[inline]
    fn height(&self) -> usize {
        self.nrows()
    }
}
