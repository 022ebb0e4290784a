//! Square matrices and affine maps.

use super::{Quaternion, Vector, c, operators};
use crate::formula::Lifted;
use crate::number::Number;
use std::array::from_fn;
use std::ops::Neg;

/// By column.
#[derive(Clone, Copy)]
pub struct Matrix<N, const D: usize>(pub [Vector<N, D>; D]);

/// The linear part, and the translation.
#[derive(Clone, Copy)]
pub struct Affine<N, const D: usize>(pub Matrix<N, D>, pub Vector<N, D>);

operators! {
    [const D: usize] Matrix<N, D>, Self => Self: Add add |a, b| Matrix(from_fn(|j| a.0[j] + b.0[j]));
    [const D: usize] Matrix<N, D>, Self => Self: Sub sub |a, b| Matrix(from_fn(|j| a.0[j] - b.0[j]));
    [const D: usize] Matrix<N, D>, Self => Self: Mul mul |a, b| Matrix(b.0.map(|column| a * column));
    [const D: usize] Matrix<N, D>, Lifted<N> => Self: Mul mul |a, b| a.map(|entry| entry * b);
    [const D: usize] Matrix<N, D>, Lifted<N> => Self: Div div |a, b| a.map(|entry| entry / b);
    [const D: usize] Lifted<N>, Matrix<N, D> => Matrix<N, D>: Mul mul |a, b| b * a;
    [const D: usize] Lifted<N>, Matrix<N, D> => Matrix<N, D>: Div div |a, b| b.map(|entry| a / entry);
    [const D: usize] Matrix<N, D>, Vector<N, D> => Vector<N, D>: Mul mul |a, b| Vector::from_fn(|i| a.row(i).dot(b));
    [const D: usize] Affine<N, D>, Self => Self: Mul mul |a, b| Affine(a.0 * b.0, a.transform_point(b.1));
    [const D: usize, const E: usize] Affine<N, D>, Matrix<N, E> => Matrix<N, E>: Mul mul |a, b| a.homogeneous::<E>() * b;
    [const D: usize, const E: usize] Matrix<N, E>, Affine<N, D> => Self: Mul mul |a, b| a * b.homogeneous::<E>();
}

impl<N: Number, const D: usize> Neg for Matrix<N, D> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(Lifted::neg)
    }
}

impl<N: Number, const D: usize> Matrix<N, D> {
    #[inline]
    pub fn from_fn(entry: impl Fn(usize, usize) -> Lifted<N>) -> Self {
        Matrix(from_fn(|j| Vector::from_fn(|i| entry(i, j))))
    }

    pub fn from_diagonal(diagonal: Vector<N, D>) -> Self {
        Self::from_fn(|i, j| if i == j { diagonal.0[i] } else { c(0.0) })
    }

    /// The rotation in the plane of two axes.
    pub fn turn(plane: [usize; 2], angle: Lifted<N>) -> Self {
        Matrix(from_fn(|j| Vector::axis(j).turned(plane, angle)))
    }

    #[inline]
    pub fn at(&self, row: usize, column: usize) -> Lifted<N> {
        self.0[column].0[row]
    }

    #[inline]
    pub fn row(&self, row: usize) -> Vector<N, D> {
        Vector::from_fn(|j| self.at(row, j))
    }

    #[inline]
    pub fn map(self, change: impl Fn(Lifted<N>) -> Lifted<N>) -> Self {
        Self::from_fn(|i, j| change(self.at(i, j)))
    }

    pub fn transpose(self) -> Self {
        Self::from_fn(|i, j| self.at(j, i))
    }

    pub fn scale_columns(self, factors: Vector<N, D>) -> Self {
        Matrix(from_fn(|j| self.0[j] * factors.0[j]))
    }

    /// Cut, or padded with the identity.
    pub fn resized<const E: usize>(self) -> Matrix<N, E> {
        Matrix::from_fn(|i, j| if i.max(j) < D { self.at(i, j) } else { c(f64::from(i == j)) })
    }

    /// All but the last row, where `E` is `D - 1`.
    pub fn affine<const E: usize>(self) -> Affine<N, E> {
        Affine(self.resized(), self.0[E].resized(c(0.0)))
    }

    /// The determinant without the rows and the columns whose bits are set. It has no division, so
    /// its slopes hold for a singular matrix too.
    fn minor(&self, rows: u8, columns: u8) -> Lifted<N> {
        let Some(j) = (0..D).find(|j| columns >> j & 1 == 0) else { return c(1.0) };
        let terms = (0..D).filter(|i| rows >> i & 1 == 0);
        terms.rfold(c(0.0), |rest, i| {
            self.at(i, j) * self.minor(rows | 1 << i, columns | 1 << j) - rest
        })
    }

    pub fn determinant(self) -> Lifted<N> {
        self.minor(0, 0)
    }

    pub fn inverse(self) -> Self {
        let (determinant, sign) =
            (self.determinant(), |i: usize| c(if i.is_multiple_of(2) { 1.0 } else { -1.0 }));
        Self::from_fn(|i, j| self.minor(1 << j, 1 << i) * sign(i + j) / determinant)
    }

    /// The lengths of the columns. The first has the sign of the determinant.
    pub fn scales(self) -> Vector<N, D> {
        let sign = c(self.determinant().value().signum());
        Vector::from_fn(|j| if j == 0 { self.0[j].norm() * sign } else { self.0[j].norm() })
    }
}

impl<N: Number> Matrix<N, 3> {
    pub fn from_axis_angle(axis: Vector<N, 3>, angle: Lifted<N>) -> Self {
        let (sin, cos) = (angle.sin(), angle.cos());
        Matrix(from_fn(|j| {
            let unit = Vector::axis(j);
            unit * cos + axis.cross(unit) * sin + axis * (axis.0[j] * (c(1.0) - cos))
        }))
    }
}

impl<N: Number, const D: usize> Affine<N, D> {
    pub fn linear(matrix: Matrix<N, D>) -> Self {
        Affine(matrix, Vector([c(0.0); D]))
    }

    pub fn shift(translation: Vector<N, D>) -> Self {
        Affine(Matrix(from_fn(Vector::axis)), translation)
    }

    #[inline]
    pub fn transform_point(self, point: Vector<N, D>) -> Vector<N, D> {
        self.0 * point + self.1
    }

    pub fn inverse(self) -> Self {
        let inverse = self.0.inverse();
        Affine(inverse, -(inverse * self.1))
    }

    /// `E` is `D + 1`.
    pub fn homogeneous<const E: usize>(self) -> Matrix<N, E> {
        let mut matrix = self.0.resized();
        matrix.0[D] = self.1.resized(c(1.0));
        matrix
    }
}

impl<N: Number> Affine<N, 3> {
    /// The scale, the rotation on the side of `guide`, and the translation.
    pub fn decompose(self, guide: [f64; 4]) -> (Vector<N, 3>, Quaternion<N>, Vector<N, 3>) {
        let scales = self.0.scales();
        let rotation = Quaternion::from_matrix(self.0.scale_columns(c(1.0) / scales));
        let side = rotation.0.dot(Vector(guide.map(c))).value().signum();
        (scales, rotation * c(side), self.1)
    }
}
