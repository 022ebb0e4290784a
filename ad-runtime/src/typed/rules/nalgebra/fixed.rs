//! Static matrices. The rules go through `array::from_fn`, which unrolls and keeps its records by
//! value.

use ad_macros::{typed_differentiate as differentiate, typed_rules as rules};
use nalgebra::{Matrix2, Matrix3, RealField, SMatrix, SVector, Vector2, Vector3};
use std::array;

#[differentiate]
fn columns<T: RealField + Copy, const R: usize, const C: usize>(
    matrix: &SMatrix<T, R, C>,
) -> [[T; R]; C] {
    (*matrix).into()
}

#[differentiate]
fn inner<T: RealField + Copy, const N: usize>(left: &[T; N], right: &[T; N]) -> T {
    let mut sum = -T::zero();
    let _: [(); N] = array::from_fn(|index| sum += left[index] * right[index]);
    sum
}

#[differentiate]
fn transposed<T: RealField + Copy, const R: usize, const C: usize>(
    columns: &[[T; R]; C],
) -> [[T; C]; R] {
    array::from_fn(|row| array::from_fn(|column| columns[column][row]))
}

#[differentiate(recomputed)]
fn product<T: RealField + Copy, const R: usize, const K: usize, const C: usize>(
    left: [[T; R]; K],
    right: [[T; K]; C],
) -> [[T; R]; C] {
    let rows: [[T; K]; R] = transposed(&left);
    array::from_fn(|j| array::from_fn(|i| inner(&rows[i], &right[j])))
}

#[differentiate(recomputed)]
fn triple_product<T: RealField + Copy>([a, b, c]: [[T; 3]; 3]) -> T {
    a[0] * (b[1] * c[2] - b[2] * c[1]) - b[0] * (a[1] * c[2] - a[2] * c[1])
        + c[0] * (a[1] * b[2] - a[2] * b[1])
}

#[rules(SMatrixRules)]
impl<T: RealField + Copy, const R: usize, const C: usize> SMatrix<T, R, C> {
    fn transpose(&self) -> SMatrix<T, C, R> {
        SMatrix::from(transposed(&columns(self)))
    }

    fn dot(&self, other: &Self) -> T {
        let (left, right, mut sum) = (columns(self), columns(other), -T::zero());
        let _: [(); C] = array::from_fn(|column| sum += inner(&left[column], &right[column]));
        sum
    }

    fn norm_squared(&self) -> T {
        self.dot(self)
    }

    fn component_mul(&self, other: &Self) -> Self {
        let (left, right) = (columns(self), columns(other));
        let entries: [[T; R]; C] = array::from_fn(|j| array::from_fn(|i| left[j][i] * right[j][i]));
        Self::from(entries)
    }
}

#[rules(Constructors)]
impl<T: RealField + Copy, const R: usize, const C: usize> SMatrix<T, R, C> {
    fn from_columns(given: &[SVector<T, R>]) -> Self {
        let all: [[T; R]; C] = array::from_fn(|column| given[column].into());
        Self::from(all)
    }
}

#[rules(SquareRules)]
impl<T: RealField + Copy, const D: usize> SMatrix<T, D, D> {
    fn trace(&self) -> T {
        let (entries, mut sum) = (columns(self), -T::zero());
        let _: [(); D] = array::from_fn(|index| sum += entries[index][index]);
        sum
    }
}

#[rules(Matrix2Rules)]
impl<T: RealField + Copy> Matrix2<T> {
    fn determinant(&self) -> T {
        self[0] * self[3] - self[1] * self[2]
    }
}

#[rules(Matrix3Rules)]
impl<T: RealField + Copy> Matrix3<T> {
    fn determinant(&self) -> T {
        triple_product(columns(self))
    }
}

#[rules(Vector2Rules, exact)]
impl<T: RealField + Copy> Vector2<T> {
    fn new(x: T, y: T) -> Self {
        Self::from([x, y])
    }
}

#[rules(Vector3Rules, exact)]
impl<T: RealField + Copy> Vector3<T> {
    fn new(x: T, y: T, z: T) -> Self {
        Self::from([x, y, z])
    }

    fn cross(&self, other: &Self) -> Self {
        let (a, b) = (self, other);
        Self::from([a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x])
    }
}

#[rules]
impl<T: RealField + Copy, const R: usize, const K: usize, const C: usize> Mul<SMatrix<T, K, C>>
    for SMatrix<T, R, K>
{
    fn mul(self, right: SMatrix<T, K, C>) -> SMatrix<T, R, C> {
        SMatrix::from(product(columns(&self), columns(&right)))
    }
}

#[rules(exact)]
impl<T: RealField + Copy, const R: usize, const C: usize> Neg for SMatrix<T, R, C> {
    fn neg(self) -> Self {
        Self::from(columns(&self).map(|column| column.map(|entry| -entry)))
    }
}

/// The operators that work entry by entry. `$other` is the right operand's part for `[j][i]`.
macro_rules! entrywise {
    ($($trait:ident $method:ident $assigning:ident $assign:ident $token:tt ($right:ty),
        |$given:ident| $prepared:expr, |$j:ident, $i:ident| $other:expr;)*) => {$(
        #[rules(exact)]
        impl<T: RealField + Copy, const R: usize, const C: usize> $trait<$right> for SMatrix<T, R, C> {
            fn $method(self, $given: $right) -> Self {
                let (left, $given) = (columns(&self), $prepared);
                let all: [[T; R]; C] = array::from_fn(|$j| array::from_fn(|$i| left[$j][$i] $token $other));
                Self::from(all)
            }
        }

        #[rules(exact)]
        impl<T: RealField + Copy, const R: usize, const C: usize> $assigning<$right> for SMatrix<T, R, C> {
            fn $assign(&mut self, right: $right) {
                *self = *self $token right;
            }
        }
    )*};
}

entrywise! {
    Add add AddAssign add_assign + (SMatrix<T, R, C>), |right| columns(&right), |j, i| right[j][i];
    Sub sub SubAssign sub_assign - (SMatrix<T, R, C>), |right| columns(&right), |j, i| right[j][i];
    Mul mul MulAssign mul_assign * (T), |right| right, |j, i| right;
    Div div DivAssign div_assign / (T), |right| right, |j, i| right;
}

/// The forms of an operator that borrow an operand.
macro_rules! borrowing {
    ($([$($generics:tt)*] $trait:ident $method:ident $token:tt $left:ty, $right:ty => $result:ty;)*) => {$(
        #[rules(exact)]
        impl<T: RealField + Copy, $($generics)*> $trait<&$right> for $left {
            fn $method(self, right: &$right) -> $result {
                self $token *right
            }
        }

        #[rules(exact)]
        impl<T: RealField + Copy, $($generics)*> $trait<$right> for &$left {
            fn $method(self, right: $right) -> $result {
                *self $token right
            }
        }

        #[rules(exact)]
        impl<T: RealField + Copy, $($generics)*> $trait<&$right> for &$left {
            fn $method(self, right: &$right) -> $result {
                *self $token *right
            }
        }
    )*};
}
pub(super) use borrowing;

borrowing! {
    [const R: usize, const C: usize] Add add + SMatrix<T, R, C>, SMatrix<T, R, C> => SMatrix<T, R, C>;
    [const R: usize, const C: usize] Sub sub - SMatrix<T, R, C>, SMatrix<T, R, C> => SMatrix<T, R, C>;
    [const R: usize, const K: usize, const C: usize] Mul mul * SMatrix<T, R, K>, SMatrix<T, K, C> => SMatrix<T, R, C>;
}

#[rules(exact)]
impl<const R: usize, const C: usize> Mul<SMatrix<f64, R, C>> for f64 {
    fn mul(self, right: SMatrix<f64, R, C>) -> SMatrix<f64, R, C> {
        right * self
    }
}
