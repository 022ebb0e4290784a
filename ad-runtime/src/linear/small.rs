//! Matrices of up to sixteen floats, which have flat shapes.

use super::Field;
use crate::dispatch::{Additive, FlatConstructor};
use crate::flag::Flag;
use crate::mode::Mode;
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Div, Mul, Neg, Sub};
use crate::shadow::{Cx, Link, Source};
use crate::shape::{Float, HasParts, Record, Repeated, Shape, Shaped};
use crate::small::*;
use crate::structure::key;
use crate::typed::{Back, Given, Positioned, positioned};
use nalgebra::*;
use std::marker::PhantomData;

/// The rows and the columns of a matrix that is flat.
pub trait Size {
    type Shape: Shape;
}

pub struct Sides<const R: usize, const C: usize>;

macro_rules! sizes {
    ($($rows:literal: $($columns:literal)*;)*) => {$($(
        impl Size for Sides<$rows, $columns> {
            type Shape = Record<Repeated<Float, { $rows * $columns }>>;
        }
    )*)*};
}
sizes!(1: 1 2 3 4 5 6; 2: 1 2 3 4 5 6; 3: 1 2 3 4; 4: 1 2 3 4; 5: 1 2; 6: 1 2; 7: 1; 8: 1; 9: 1; 12: 1;);

impl<T, R, C, S> HasParts for Matrix<T, R, C, S> {}
impl<T, R, C, S> crate::dispatch::Mapped for Matrix<T, R, C, S> {}

/// Any other matrix stays where it is stored, since `Repeating` goes by that.
impl<T: Primitive, const R: usize> Shaped for SVector<T, R>
where
    Sides<R, 1>: Size,
{
    type Shape = <Sides<R, 1> as Size>::Shape;
}

impl<T: Primitive, const R: usize> Additive for SVector<T, R> where Sides<R, 1>: Size {}

impl<T: Primitive, const R: usize, const C: usize> Small for SMatrix<T, R, C>
where
    Sides<R, C>: Size,
{
    type Core = Self;
    type Shape = <Sides<R, C> as Size>::Shape;

    #[inline(always)]
    fn spell(&self, floats: &mut [f64]) {
        crate::array::unrolled!([(); C], |column| spell_all(
            &self.data.0[column],
            &mut floats[column * R..]
        ));
    }
}

positioned! {
    [T, const R: usize, const C: usize] SMatrix<T, R, C>,
    [T, R: Dim, C: Dim] Matrix<T, R, C, VecStorage<T, R, C>>
}

impl<T, R: Dim, C: Dim> Positioned<(usize, usize)> for Matrix<T, R, C, VecStorage<T, R, C>>
where
    VecStorage<T, R, C>: RawStorage<T, R, C>,
{
    #[inline(always)]
    fn position(&self, &(row, column): &(usize, usize)) -> usize {
        column.wrapping_mul(self.nrows()).wrapping_add(row)
    }
}

impl<T, const R: usize, const C: usize> Positioned<(usize, usize)> for SMatrix<T, R, C> {
    #[inline(always)]
    fn position(&self, &(row, column): &(usize, usize)) -> usize {
        column.wrapping_mul(R).wrapping_add(row)
    }
}

overloads!([T, const R: usize, const C: usize] SMatrix<T, R, C>);

listing! {
    [T: Primitive] Vector2<T>: new(T: x 0 y 1) 2;
    [T: Primitive] Vector3<T>: new(T: x 0 y 1 z 2) 3;
    [T: Primitive] Vector4<T>: new(T: x 0 y 1 z 2 w 3) 4;
    [T: Primitive] Matrix2<T>: new(T: a 0 b 2 c 1 d 3) 4;
    [T: Primitive] Matrix3<T>: new(T: a 0 b 3 c 6 d 1 e 4 f 7 g 2 h 5 i 8) 9;
}

laws! {
    [T, const R: usize, const C: usize] SMatrix<T, R, C>, Add, Self => Sums<Plus<R, C>>;
    [T, const R: usize, const C: usize] SMatrix<T, R, C>, Sub, Self => Sums<Minus<R, C>>;
    [T, const R: usize, const C: usize] SMatrix<T, R, C>, Neg, () => Sums<Negated<R, C>>;
    [T, const R: usize, const C: usize] SMatrix<T, R, C>, Mul, f64 => Products<Scaled<R, C>>;
    [T, const R: usize, const C: usize] SMatrix<T, R, C>, Div, f64 => Quotients<R, C>;
    [T, const R: usize, const C: usize] f64, Mul, SMatrix<T, R, C> => Products<Scaling<R, C>>;
    [T, const R: usize, const K: usize, const C: usize] SMatrix<T, R, K>, Mul, SMatrix<T, K, C>
        => Unless<Repeating<R, K, C>, Products<Product<R, K, C>>>;
}

/// A product whose left factor has the vectors of repeated eigenvalues or singular values.
#[derive(Clone, Copy)]
pub struct Repeating<const R: usize, const K: usize, const C: usize>;

impl<const R: usize, const K: usize, const C: usize> Exception for Repeating<R, K, C> {
    type IsPossible<IsFlat: Flag, HasTails: Flag> = IsFlat::Not;

    #[inline(always)]
    fn applies<'t, M: Mode>(cx: Cx<'t, M>, _: [&[f64]; 2], link: Link<'t, M>) -> bool {
        let stored = || cx.grid(&SMatrix::<f64, R, K>::zeros(), Source::linked(link)).stored();
        cx.memo().get().is_some() && cx.basis(stored()).is_some()
    }

    fn rule<'t, M: Mode>(
        cx: Cx<'t, M>,
        [a, b]: [&[f64]; 2],
        [left, right]: [Source<'t, M>; 2],
    ) -> Source<'t, M> {
        let (a, b) =
            (SMatrix::<_, R, K>::from_column_slice(a), SMatrix::<_, K, C>::from_column_slice(b));
        cx.product((&a, left), false, (&b, right))
    }
}

method_laws! {
    [T: Field, const R: usize, const C: usize] SMatrix<T, R, C> {
        fn transpose() -> SMatrix<T, C, R> = Sums<Transposed<R, C>>;
        fn norm_squared() -> T = Squares<R, C>;
        fn dot(&SMatrix<T, R, C>) -> T = Products<Dot<R, C>>;
        fn component_mul(&SMatrix<T, R, C>) -> SMatrix<T, R, C> = Products<Entrywise<R, C>>;
    }
    [T: Field, const D: usize] SMatrix<T, D, D> {
        fn trace() -> T = Sums<Trace<D>>;
    }
    [T: Field, const D: usize] SVector<T, D> {
        fn normalize() -> SVector<T, D> = Direction<D>;
        fn norm() -> T = Length<D>;
    }
    [T: Field] Vector3<T> {
        fn cross(&Vector3<T>) -> Vector3<T> = Products<Cross>;
    }
    [T: Field] Matrix2<T> {
        fn determinant() -> T = Smooth<Area, 4, 0, 1>;
    }
    [T: Field] Matrix3<T> {
        fn determinant() -> T = Volume;
    }
}

/// Stands for the columns of a matrix, which have its floats in its order. A sum needs no values.
pub struct Columns<K>(PhantomData<K>);

type ColumnsOf<const R: usize, const C: usize> =
    Columns<Record<Repeated<<Sides<R, 1> as Size>::Shape, C>>>;

impl<K: Shape> Small for Columns<K> {
    type Core = Self;
    type Shape = K;

    #[inline(always)]
    fn spell(&self, _: &mut [f64]) {}
}

macro_rules! from_columns {
    ($($count:literal)*) => {$(
        impl<'a, T: Field, const R: usize> FlatConstructor<{ key("from_columns") }, (&'a [SVector<T, R>; $count],)>
            for SMatrix<T, R, $count>
        where
            Sides<R, 1>: Size,
            Sides<R, $count>: Size,
        {
            type Output = Self;
            type Pullback<'t, M: Mode, C: Given<'t, M>> =
                ObeyedFor<'t, M, C, Sums<Unchanged<R, $count>>, ColumnsOf<R, $count>, (), Self>;

            #[inline(always)]
            fn construct<'t, M: Mode, C: Given<'t, M>>(
                (columns,): (&'a [SVector<T, R>; $count],),
                call: C,
            ) -> (Self, C::Result, Back<Self::Pullback<'t, M, C>>) {
                let given = Columns(PhantomData);
                let (shadow, pullback) = obey::<_, _, _, ColumnsOf<R, $count>, (), Self>(call, (&given, &()));
                (Self::from_columns(columns), shadow, pullback)
            }
        }
    )*};
}
from_columns!(2 3 4);
