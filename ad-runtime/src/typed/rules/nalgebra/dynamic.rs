//! Dynamic matrices and vectors, and the Cholesky factorisation.

use ad_macros::{typed_differentiate as differentiate, typed_rules as rules};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn, RealField};
use std::iter::Sum;

#[rules(DVectorRules)]
impl<T: RealField + Copy + Sum> DVector<T> {
    fn dot(&self, other: &Self) -> T {
        self.iter().zip(other.iter()).map(|(&left, &right)| left * right).sum::<T>()
    }

    fn norm_squared(&self) -> T {
        self.iter().map(|&entry| entry * entry).sum::<T>()
    }
}

#[rules(DVectorEntries, exact)]
impl<T: RealField + Copy + Sum> DVector<T> {
    fn from_vec(entries: Vec<T>) -> Self {
        Self::from(entries)
    }

    fn component_div(&self, other: &Self) -> Self {
        assert_eq!(self.shape(), other.shape(), "the operands' dimensions differ");
        let entries: Vec<T> =
            self.iter().zip(other.iter()).map(|(&left, &right)| left / right).collect();
        Self::from(entries)
    }
}

#[rules(DMatrixRules, exact)]
impl<T: RealField + Copy + Sum> DMatrix<T> {
    fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        let mut entries: Vec<T> = Vec::with_capacity(rows * columns);
        for column in 0..columns {
            for row in 0..rows {
                entries.push(entry(row, column));
            }
        }
        relabelled(Self::from_vec(rows, columns, entries), entries)
    }

    fn diagonal(&self) -> DVector<T> {
        assert!(self.is_square(), "only a square matrix has a diagonal");
        let entries: Vec<T> = self.iter().step_by(self.nrows() + 1).copied().collect();
        DVector::from(entries)
    }
}

/// `$trait<$right> for $left`, entry by entry.
macro_rules! entrywise {
    ($($trait:ident $method:ident $token:tt $matrix:ident: $($left:ty, $right:ty);*)|*) => {$($(
        #[rules(exact)]
        impl<T: RealField + Copy + Sum> $trait<$right> for $left {
            fn $method(self, right: $right) -> $matrix<T> {
                assert_eq!(self.shape(), right.shape(), "the operands' dimensions differ");
                let entries: Vec<T> = self.iter().zip(right.iter()).map(|(&a, &b)| a $token b).collect();
                let (rows, columns) = self.shape_generic();
                relabelled($matrix::from_vec_generic(rows, columns, entries), entries)
            }
        }
    )*)*};
}

entrywise! {
    Add add + DVector: DVector<T>, DVector<T>; &DVector<T>, &DVector<T>
    | Sub sub - DVector: DVector<T>, DVector<T>; &DVector<T>, &DVector<T>
    | Add add + DMatrix: DMatrix<T>, DMatrix<T>; &DMatrix<T>, &DMatrix<T>
    | Sub sub - DMatrix: DMatrix<T>, DMatrix<T>; &DMatrix<T>, &DMatrix<T>
}

macro_rules! scaled {
    ($($matrix:ident),*) => {$(
        #[rules(exact)]
        impl<T: RealField + Copy + Sum> Mul<T> for $matrix<T> {
            fn mul(self, factor: T) -> $matrix<T> {
                let entries: Vec<T> = self.iter().map(|&entry| entry * factor).collect();
                let (rows, columns) = self.shape_generic();
                relabelled($matrix::from_vec_generic(rows, columns, entries), entries)
            }
        }
    )*};
}
scaled!(DVector, DMatrix);

/// The sum of the products of the first `count` entries in two rows of a matrix of `len` rows.
#[differentiate]
fn rows_dot<T: RealField + Copy + Sum>(
    entries: &[T],
    len: usize,
    [first, second]: [usize; 2],
    count: usize,
) -> T {
    entries[first..]
        .iter()
        .step_by(len)
        .zip(entries[second..].iter().step_by(len))
        .take(count)
        .map(|(&a, &b)| a * b)
        .sum::<T>()
}

#[rules(Factorisations)]
impl<T: RealField + Copy + Sum> DMatrix<T> {
    // Like nalgebra's, it reads the lower triangle alone.
    fn cholesky(self) -> Option<Cholesky<T, Dyn>> {
        let (len, mut entries): (usize, Vec<T>) = (self.nrows(), self.iter().copied().collect());
        for j in 0..len {
            let pivot = (entries[j + j * len] - rows_dot(&entries, len, [j, j], j)).sqrt();
            entries[j + j * len] = pivot;
            for i in j + 1..len {
                entries[i + j * len] =
                    (entries[i + j * len] - rows_dot(&entries, len, [i, j], j)) / pivot;
            }
        }
        Some(relabelled(Cholesky::pack_dirty(DMatrix::from_vec(len, len, entries)), entries))
    }
}

#[rules(CholeskyRules)]
impl<T: RealField + Copy + Sum> Cholesky<T, Dyn> {
    fn l(&self) -> DMatrix<T> {
        let factor: &DMatrix<T> = relabelled(self.l_dirty(), self);
        let len: usize = factor.nrows();
        DMatrix::from_fn(
            len,
            len,
            |i: usize, j: usize| if i >= j { factor[(i, j)] } else { T::zero() },
        )
    }

    fn solve(&self, right: &DVector<T>) -> DVector<T> {
        let (factor, mut x): (&DMatrix<T>, DVector<T>) =
            (relabelled(self.l_dirty(), self), right.clone());
        let len: usize = factor.nrows();
        for j in 0..len {
            let known = x[j] / factor[(j, j)];
            x[j] = known;
            for i in j + 1..len {
                x[i] -= factor[(i, j)] * known;
            }
        }
        for j in (0..len).rev() {
            let below = (j + 1..len).map(|i| factor[(i, j)] * x[i]).sum::<T>();
            x[j] = (x[j] - below) / factor[(j, j)];
        }
        x
    }
}
