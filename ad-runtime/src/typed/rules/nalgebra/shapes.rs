//! The shapes of nalgebra's types, and their fields and indices.
//!
//! A static matrix travels by value, and a dynamic one is a sequence. Both go by columns. A point, a
//! translation, a quaternion and a `Unit` have the shape of the vector that they wrap.

use crate::flag::{No, Yes};
use crate::typed::language::{
    At, Computed, Convert, Faithful, InOrder, Keyed, Walks, items, parts,
};
use crate::typed::mode::Mode;
use crate::typed::rules::Scalar;
use crate::typed::shape::{
    Address, Array, Builtin, Field, Float, Inert, Member, Owned, Position, Record, Seq, Sequences,
    Shape, ShapeOf, Shaped, named_fields, shaped, total_floats,
};
use nalgebra::iter::MatrixIter;
use nalgebra::{
    ArrayStorage, Cholesky, Const, DVector, Dim, Dyn, Isometry, Matrix, Point, Quaternion,
    RawStorage, SMatrix, SVector, Translation, Unit, VecStorage,
};

pub struct Grid<const R: usize, const C: usize>;

type Columns<const R: usize, const C: usize> = Array<Array<Float, R>, C>;

impl<const R: usize, const C: usize> Owned for Grid<R, C> {}
impl<const R: usize, const C: usize> Record for Grid<R, C> {}

macro_rules! as_columns {
    ($(fn $name:ident[$($lifetime:lifetime)?]($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name<$($lifetime,)? M: Mode>($($argument: $type),*) -> $result {
            Columns::<R, C>::$name::<M>($($argument),*)
        }
    )*};
}

impl<const R: usize, const C: usize> Shape for Grid<R, C> {
    type Active = Yes;
    type Inline = Yes;
    type Lends = No;
    type Indexer = Builtin;
    type Of<'t, M: Mode> = <Columns<R, C> as Shape>::Of<'t, M>;
    type Bar<M: Mode> = <Columns<R, C> as Shape>::Bar<M>;
    type Slot<'t, M: Mode> = <Columns<R, C> as Shape>::Slot<'t, M>;

    as_columns! {
        fn constant['t]() -> Self::Of<'t, M>;
        fn zero[]() -> Self::Bar<M>;
        fn add[](sum: &mut Self::Bar<M>, term: Self::Bar<M>) -> ();
        fn slot['t](shadow: Self::Of<'t, M>) -> Self::Slot<'t, M>;
        fn load['t](slot: &Self::Slot<'t, M>) -> Self::Of<'t, M>;
        fn store['t](slot: &Self::Slot<'t, M>, shadow: Self::Of<'t, M>) -> ();
        fn give[](slot: &Self::Slot<'_, M>, bar: Self::Bar<M>) -> ();
        fn take[](slot: &Self::Slot<'_, M>) -> Self::Bar<M>;
        fn each[](bar: &mut Self::Bar<M>, visit: &mut impl FnMut(&mut M::Number)) -> ();
        fn sequences['t](shadow: &mut Self::Of<'t, M>, visitor: &mut impl Sequences<'t, M>) -> ();
    }
}

shaped! {
    [] Dyn => Inert, Some(0), |_, _, _, _| ();
    [const D: usize] Const<D> => Inert, Some(0), |_, _, _, _| ();
    [T: Scalar, const R: usize, const C: usize] SMatrix<T, R, C> => Grid<R, C>, Some(R * C),
        |matrix, slot, tape, visitor| matrix.data.0.visit::<M>(slot, tape, visitor);
    [T: Scalar, R: Dim, C: Dim] Matrix<T, R, C, VecStorage<T, R, C>> => Seq<Float>, None,
        |matrix, slot, tape, visitor| matrix.data.as_slice().visit::<M>(slot, tape, visitor);
    [T: Scalar, const D: usize] Point<T, D> => Grid<D, 1>, Some(D),
        |point, slot, tape, visitor| point.coords.visit::<M>(slot, tape, visitor);
    [T: Scalar, const D: usize] Translation<T, D> => Grid<D, 1>, Some(D),
        |shift, slot, tape, visitor| shift.vector.visit::<M>(slot, tape, visitor);
    [T: Scalar] Quaternion<T> => Grid<4, 1>, Some(4),
        |quaternion, slot, tape, visitor| quaternion.coords.visit::<M>(slot, tape, visitor);
    [V: Shaped] Unit<V> => V::Shape, V::FLOATS,
        |unit, slot, tape, visitor| V::visit::<M>(unit, slot, tape, visitor);
    [T: Scalar, R: Shaped, const D: usize] Isometry<T, R, D> => (ShapeOf<R>, Grid<D, 1>),
        total_floats(&[R::FLOATS, Some(D)]), |motion, slot, tape, visitor| {
            motion.rotation.visit::<M>(&slot.0, tape, visitor);
            motion.translation.visit::<M>(&slot.1, tape, visitor);
        };
    [T: Scalar + nalgebra::ComplexField] Cholesky<T, Dyn> => Seq<Float>, None,
        |factors, slot, tape, visitor| factors.l_dirty().visit::<M>(slot, tape, visitor);
}

named_fields! {
    [const D: usize] Grid<D, 1>:
    x => Float, [[0][0]]; y => Float, [[0][1]]; z => Float, [[0][2]]; w => Float, [[0][3]];
    i => Float, [[0][0]]; j => Float, [[0][1]]; k => Float, [[0][2]];
    coords => Grid<D, 1>, []; vector => Grid<D, 1>, [];
}

named_fields! {
    [A: Shape, B: Shape] (A, B): rotation => A, [.0]; translation => B, [.1];
}

impl<const R: usize, const C: usize, I: Position> Field<Entry<I>, Float> for Grid<R, C> {
    #[inline(always)]
    fn of<'a, 't, M: Mode>(
        whole: &'a mut Self::Of<'t, M>,
        at: Entry<I>,
    ) -> &'a mut <Float as Shape>::Of<'t, M> {
        &mut whole.as_flattened_mut()[at.0.index()]
    }

    #[inline(always)]
    fn bar<M: Mode>(whole: &mut Self::Bar<M>, at: Entry<I>) -> &mut M::Number {
        &mut whole.as_flattened_mut()[at.0.index()]
    }

    #[inline(always)]
    fn slot_of<'a, 't, M: Mode>(
        whole: &'a Self::Slot<'t, M>,
        at: Entry<I>,
    ) -> &'a <Float as Shape>::Slot<'t, M> {
        &whole.as_flattened()[at.0.index()]
    }
}

/// An entry's position, counted down the columns.
#[derive(Clone, Copy)]
pub struct Entry<I>(I);

impl<I: Position> Address for Entry<I> {
    #[inline(always)]
    fn moved(self, index: usize) -> Self {
        Entry(self.0.moved(index))
    }
}

impl<I: Position> Position for Entry<I> {
    #[inline(always)]
    fn index(self) -> usize {
        self.0.index()
    }
}

macro_rules! keys {
    ($($matrix:ty),*) => {$(
        keys!(@one [] $matrix, usize, Computed => usize, |_, index, _| index);
        keys!(@one [const INDEX: u64] $matrix, usize, Member<0, INDEX> => Member<0, INDEX>, |_, _, literal| literal);
        keys!(@one [] $matrix, (usize, usize), Computed => usize,
            |matrix, (row, column), _| row.wrapping_add(column.wrapping_mul(matrix.nrows())));
    )*};
    (@one [$($generics:tt)*] $matrix:ty, $index:ty, $literal:ty => $position:ty,
        |$base:pat_param, $at:pat_param, $member:pat_param| $find:expr) => {
        impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>, $($generics)*> Keyed<$matrix, $index, $literal> for Builtin {
            type Key = At<Entry<$position>>;

            #[inline(always)]
            fn key(base: &$matrix, $at: $index, $member: $literal) -> Self::Key {
                let $base = base;
                At { position: Entry($find), len: base.len() }
            }
        }
    };
}
keys!(Matrix<T, R, C, S>, &Matrix<T, R, C, S>, &mut Matrix<T, R, C, S>);

impl<T, const R: usize, const C: usize> Walks<InOrder>
    for MatrixIter<'_, T, Const<R>, Const<C>, ArrayStorage<T, R, C>>
{
}

impl<T, R: Dim, C: Dim> Walks<InOrder> for MatrixIter<'_, T, R, C, VecStorage<T, R, C>> where
    VecStorage<T, R, C>: RawStorage<T, R, C>
{
}

items! {
    impl[const R: usize, const C: usize] Grid<R, C> => Float {
        slots: ();
        slots(_, _, _) {}
        item(whole, _, index) { whole.as_flattened()[index] }
        unitem(whole, _, turn, bar) { Float::add::<M>(&mut whole.as_flattened_mut()[turn.number], bar) }
    }
}

/// Implements `Convert` between shapes that store the same floats in the same order.
macro_rules! reshapes {
    ($([$($generics:tt)*] $from:ty => $to:ty, |$whole:pat_param| $there:expr, |$part:pat_param| $back:expr;)*) => {
        parts! {$(
            impl[$($generics)*] $from [Convert<$to>, No] => $to {
                site: ();
                open(&mut $whole, _, _) { ($there, ()) }
                close(_, _, _) {}
                unopen(_, whole, $part) { Self::add::<M>(whole, $back) }
                unclose(_, _) { <$to>::zero::<M>() }
            }
        )*}
    };
}

reshapes! {
    [const R: usize, const C: usize] Grid<R, C> => Columns<R, C>, |whole| whole, |part| part;
    [const R: usize, const C: usize] Columns<R, C> => Grid<R, C>, |whole| whole, |part| part;
    [const R: usize] Grid<R, 1> => Array<Float, R>, |[column]| column, |column| [column];
    [const R: usize] Array<Float, R> => Grid<R, 1>, |column| [column], |[column]| column;
}

macro_rules! faithful {
    ($([$($generics:tt)*] $from:ty => $to:ty;)*) => {
        $(impl<T: Scalar, $($generics)*> Faithful<Yes, $from> for $to {})*
    };
}

faithful! {
    [const R: usize, const C: usize] [[T; R]; C] => SMatrix<T, R, C>;
    [const R: usize, const C: usize] SMatrix<T, R, C> => [[T; R]; C];
    [const D: usize] [T; D] => SVector<T, D>;
    [const D: usize] SVector<T, D> => [T; D];
    [const D: usize] [T; D] => Point<T, D>;
    [const D: usize] SVector<T, D> => Point<T, D>;
    [const D: usize] SVector<T, D> => Translation<T, D>;
    [] [T; 4] => Quaternion<T>;
    [] Vec<T> => DVector<T>;
}
