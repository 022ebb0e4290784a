//! `from` and `into` among matrices, views, arrays and `Vec`s.

use crate::dispatch::Operand;
use crate::flag::Flag;
use crate::library::Rules;
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::real::Primitive;
use crate::rules::conversions::conversions;
use crate::rules::parts::{Elements, copy};
use crate::shadow::Source;
use nalgebra::*;

type Dynamic<T, R, C> = Matrix<T, R, C, VecStorage<T, R, C>>;

conversions! {
    [T: Primitive, const N: usize] [T; N] => SVector<T, N>, |_, _, source| source;
    [T: Primitive, const N: usize] SVector<T, N> => [T; N], |_, _, source| source;
    [T: Primitive, const R: usize, const C: usize] [[T; R]; C] => SMatrix<T, R, C>,
        |cx, _, source| cx.matrix((R, C), |i, j| source.part(j).part(i));
    [T: Primitive, const R: usize, const C: usize] SMatrix<T, R, C> => [[T; R]; C],
        |cx, _, source| cx.matrix((C, 1), |j, _| copy(cx, source.suffix(j * R), R));
    [T, R: Dim, C: Dim] Vec<T> => Dynamic<T, R, C>, |_, _, source| source;
    [T, R: Dim, C: Dim] Dynamic<T, R, C> => Dynamic<T, R, C>, |_, _, source| source;
    [T, const R: usize, const C: usize] SMatrix<T, R, C> => SMatrix<T, R, C>, |_, _, source| source;

    ['a, T, R: Dim, C: Dim, RS: Dim, CS: Dim] MatrixView<'a, T, R, C, RS, CS> => Dynamic<T, R, C>,
        |cx, view, source| cx.grid(view, source).copy();
    ['a, T, R: Dim, C: Dim, RS: Dim, CS: Dim] MatrixViewMut<'a, T, R, C, RS, CS> => Dynamic<T, R, C>,
        |cx, view, source| cx.grid(view, source).copy();
    ['a, T, const R: usize, const C: usize, RS: Dim, CS: Dim]
        MatrixView<'a, T, Const<R>, Const<C>, RS, CS> => SMatrix<T, R, C>,
        |cx, view, source| cx.grid(view, source).copy();
    ['a, T, const R: usize, const C: usize, RS: Dim, CS: Dim]
        MatrixViewMut<'a, T, Const<R>, Const<C>, RS, CS> => SMatrix<T, R, C>,
        |cx, view, source| cx.grid(view, source).copy();

    ['a, T, R: Dim, C: Dim, S, R2: Dim, C2: Dim, RS: Dim, CS: Dim]
        &'a Matrix<T, R, C, S> => MatrixView<'a, T, R2, C2, RS, CS>, |_, _, source| source.suffix(0);
    ['a, T, R: Dim, C: Dim, S: RawStorage<T, R, C>, R2: Dim, C2: Dim, RS: Dim, CS: Dim]
        &'a mut Matrix<T, R, C, S> => MatrixViewMut<'a, T, R2, C2, RS, CS>,
        |cx, matrix, place| Elements { cx, first: cx.grid_mut(matrix, place).first }.suffix(0);
    ['a, T] &'a [T] => DVectorView<'a, T>, |_, _, source| source.suffix(0);
    ['a, T] &'a mut [T] => DVectorViewMut<'a, T>, |cx, entries, place| Elements::open(cx, place, entries.len()).suffix(0);
}

impl Rules {
    #[inline]
    pub fn convert<'t, M: Mode, From: Operand, To: Operand + simba::scalar::SupersetOf<From>>(
        self,
        value: From,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, To, 1> {
        call.defer(|_, [source]| {
            (convert(value), if To::Float::IS_SET { source } else { Source::CONSTANT })
        })
    }
}
