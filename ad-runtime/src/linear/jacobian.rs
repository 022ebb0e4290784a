//! The matrix that `jacobian!` and `hessian!` return, whose type follows from those of their ends.

use crate::dispatch::Probe;
use crate::real::Primitive;
use crate::tape::Tape;
use nalgebra::allocator::Allocator;
use nalgebra::{Const, DefaultAllocator, Dim, Dyn, Matrix, OMatrix, U1};
use num_complex::Complex;
use std::marker::PhantomData;

/// A matrix whose type is not known yet.
pub struct Slopes<'t> {
    pub(crate) rows: usize,
    columns: usize,
    by_column: &'t mut [f64],
}

impl<'t> Slopes<'t> {
    #[inline]
    pub(crate) fn new(tape: &'t Tape, rows: usize, columns: usize) -> Self {
        Slopes { rows, columns, by_column: tape.fill(rows * columns, |_| 0.0) }
    }

    /// Writes a row from column `start` on, as far as either goes.
    #[inline]
    pub(crate) fn set_row(&mut self, row: usize, start: usize, slopes: impl Iterator<Item = f64>) {
        for (column, slope) in (start..self.columns).zip(slopes) {
            self.by_column[column * self.rows + row] = slope;
        }
    }

    #[inline]
    pub fn matrix<T: Primitive, R: Dim, C: Dim>(
        self,
        _: PhantomData<R>,
        _: PhantomData<C>,
        _: PhantomData<T>,
    ) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let entries = self.by_column.iter().map(|&slope| T::__ad_literal(slope as f32, slope));
        OMatrix::from_iterator_generic(
            R::from_usize(self.rows),
            C::from_usize(self.columns),
            entries,
        )
    }
}

/// A type whose number of floats makes a static dimension.
pub trait Counted {
    type Count;
}

impl<T: Primitive> Counted for T {
    type Count = U1;
}

impl<T: Primitive, const N: usize> Counted for [T; N] {
    type Count = Const<N>;
}

impl<T: Primitive, const N: usize, S> Counted for Matrix<T, Const<N>, U1, S> {
    type Count = Const<N>;
}

/// A type whose floats have one type, which the matrix gets too.
pub trait Uniform {
    type Float;
}

impl<T: Primitive> Uniform for T {
    type Float = T;
}

macro_rules! uniform {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T: Uniform, $($generics)*> Uniform for $type {
            type Float = T::Float;
        }
    )*};
}
uniform!([const N: usize] [T; N], [] [T], [] Vec<T>, [] Complex<T>, [R, C, S] Matrix<T, R, C, S>);

macro_rules! probes {
    ($($level:literal [$($bound:tt)*] $name:ident -> $answer:ty;)*) => {$(
        impl<T: ?Sized + $($bound)*> Probe<T, $level> {
            #[inline]
            pub fn $name(&self) -> PhantomData<$answer> {
                PhantomData
            }
        }
    )*};
}

probes! {
    0 [Counted] extent -> T::Count;
    1 [] extent -> Dyn;
    0 [Uniform] entry -> T::Float;
    1 [] entry -> f64;
}
