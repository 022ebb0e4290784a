//! The matrix that `jacobian!` and `hessian!` return, whose type follows from those of their ends.

use crate::dispatch::Probe;
use crate::order::WIDTH;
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
    /// Each row is padded to a whole number of passes.
    by_row: &'t mut [[f64; WIDTH]],
}

impl<'t> Slopes<'t> {
    #[inline]
    pub(crate) fn new(tape: &'t Tape, rows: usize, columns: usize) -> Self {
        Slopes {
            rows,
            columns,
            by_row: tape.fill(rows * columns.div_ceil(WIDTH), |_| [0.0; WIDTH]),
        }
    }

    #[inline]
    pub(crate) fn set_lanes(&mut self, row: usize, start: usize, lanes: [f64; WIDTH]) {
        if start < self.columns {
            self.by_row[row * self.columns.div_ceil(WIDTH) + start / WIDTH] = lanes;
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, row: usize, column: usize, slope: f64) {
        self.by_row[row * self.columns.div_ceil(WIDTH) + column / WIDTH][column % WIDTH] = slope;
    }

    #[inline]
    pub(crate) fn set_row(&mut self, row: usize, slopes: impl Iterator<Item = f64>) {
        let entries = self.by_row[row * self.columns.div_ceil(WIDTH)..].as_flattened_mut();
        entries.iter_mut().zip(slopes).for_each(|(entry, slope)| *entry = slope);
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
        let (rows, columns) = (R::from_usize(self.rows), C::from_usize(self.columns));
        let passes = columns.value().div_ceil(WIDTH);
        let by_row = &self.by_row[..rows.value() * passes];
        OMatrix::from_fn_generic(rows, columns, |row, column| {
            // A negative zero only shows the order of some sums.
            let slope = by_row[row * passes + column / WIDTH][column % WIDTH] + 0.0;
            T::__ad_literal(slope as f32, slope)
        })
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

macro_rules! tuples {
    ($(($($rest:ident),*))*) => {$(
        impl<T: Uniform, $($rest: Uniform<Float = T::Float>),*> Uniform for (T, $($rest,)*) {
            type Float = T::Float;
        }
    )*};
}
tuples!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));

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
