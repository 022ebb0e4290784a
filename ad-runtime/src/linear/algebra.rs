//! The methods of matrices that compute with their entries.

use super::geometry::smooth;
use super::outputs::with_magnitude;
use super::pointwise::{Bound, Stream, entries, fixed, made, numbers, scalar};
use super::{Arithmetic, Field};
use crate::dispatch::Operator;
use crate::formula::{Lifted, formula, formulas};
use crate::mode::Mode;
use crate::real::Primitive;
use crate::real::arithmetic::{Add, Div, Mul, Sub};
use crate::real::slopes;
use crate::rules::parts::optional;
use crate::shadow::{Cx, Source};
use ad_macros::rules;
use nalgebra::allocator::{Allocator, SameShapeAllocator};
use nalgebra::constraint::*;
use nalgebra::*;
use num_traits::Signed;

/// The shadow of the first entry, or of its magnitude, that is `extremum`. nalgebra starts afresh
/// after each NaN.
fn chosen<'t, M: Mode, T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    cx: Cx<'t, M>,
    (matrix, source): (&Matrix<T, R, C, S>, Source<'t, M>),
    extremum: T,
    by_magnitude: bool,
) -> (T, Source<'t, M>) {
    let key = |entry: &T| if by_magnitude { entry.number().abs() } else { entry.number() };
    let found = match matrix.iter().rposition(|entry| entry.number().is_nan()) {
        last_nan if extremum.number().is_nan() => last_nan,
        last_nan => {
            let mut rest = matrix.iter().enumerate().skip(last_nan.unwrap_or(0));
            rest.find(|(_, entry)| key(entry) == extremum.number()).map(|(index, _)| index)
        }
    };
    let Some(index) = found else { return (extremum, Source::CONSTANT) };
    let entry = cx.grid(matrix, source).nth(index);
    (
        extremum,
        if by_magnitude { formula!(cx, |at| at.lift(&matrix[index], entry).abs()) } else { entry },
    )
}

/// The shadow of `entry operator number`, for each entry.
#[inline]
fn by_scalar<'t, M: Mode, T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    cx: Cx<'t, M>,
    operator: impl Operator,
    (matrix, entries): (&Matrix<T, R, C, S>, Source<'t, M>),
    (number, source): (T, Source<'t, M>),
) -> Source<'t, M> {
    cx.pointwise(
        operator,
        matrix.len(),
        cx.stream(matrix, entries),
        scalar(number.number(), source),
    )
}

/// The sum or the mean of each column, or else of each row.
fn sums<'t, M: Mode, T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    cx: Cx<'t, M>,
    matrix: (&Matrix<T, R, C, S>, Source<'t, M>),
    of_columns: bool,
    is_mean: bool,
) -> Source<'t, M> {
    let len = if of_columns { matrix.0.nrows() } else { matrix.0.ncols() };
    let weight = if is_mean { 1.0 / len as f64 } else { 1.0 };
    let weights = DVector::from_element(len, T::__ad_literal(weight as f32, weight));
    cx.product(matrix, of_columns, (&weights, Source::CONSTANT))
}

/// The same for variances.
fn variances<'t, M: Mode, T: Field, R: Dim, C: Dim, S: Storage<T, R, C>>(
    cx: Cx<'t, M>,
    (matrix, source): (&Matrix<T, R, C, S>, Source<'t, M>),
    of_columns: bool,
) -> Source<'t, M> {
    let (shape, len, line) = (matrix.shape(), matrix.len(), |i, j| if of_columns { j } else { i });
    let means: Vec<T> = match of_columns {
        true => matrix.column_iter().map(|column| column.mean()).collect(),
        false => matrix.row_iter().map(|row| row.mean()).collect(),
    };
    let centres = sums(cx, (matrix, source), of_columns, true);
    let centres = cx.matrix(shape, |i, j| centres.part(line(i, j)));
    let gaps = DMatrix::from_fn(shape.0, shape.1, |i, j| matrix[(i, j)] - means[line(i, j)]);
    let shadows = cx.pointwise(Sub, len, cx.grid(matrix, source).linear(), made(centres));
    let squares = cx.pointwise(Mul, len, cx.stream(&gaps, shadows), cx.stream(&gaps, shadows));
    sums(cx, (&gaps.component_mul(&gaps), squares), of_columns, true)
}

#[rules(MatrixAlgebra)]
impl<T: Arithmetic, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
    fn cast<U: Primitive + Scalar>(self, [this]: Sources) -> OMatrix<U, R, C>
    where
        OMatrix<U, R, C>: simba::scalar::SupersetOf<Matrix<T, R, C, S>>,
        DefaultAllocator: Allocator<R, C>,
    {
        let source = cx.grid(&self, this).copy();
        (convert(self), source)
    }

    fn tr_dot<R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>>(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> T
    where
        ShapeConstraint: DimEq<C, R2> + DimEq<R, C2>,
    {
        let by_row = Stream {
            values: (0..other.nrows())
                .flat_map(|i| (0..other.ncols()).map(move |j| other[(i, j)].number())),
            shadows: made(cx.grid(other, that).transposed()).shadows,
        };
        (self.tr_dot(other), cx.dot(self.len(), cx.stream(self, this), by_row))
    }

    fn row_sum(&self, [this]: Sources) -> RowOVector<T, C>
    where
        DefaultAllocator: Allocator<U1, C>,
    {
        (self.row_sum(), sums(cx, (self, this), true, false))
    }

    fn column_sum(&self, [this]: Sources) -> OVector<T, R>
    where
        DefaultAllocator: Allocator<R>,
    {
        (self.column_sum(), sums(cx, (self, this), false, false))
    }

    fn product(&self, [this]: Sources) -> T {
        let grid = cx.grid(self, this);
        let step = |(total, so_far): (T, _), (index, &entry): (usize, &T)| {
            (
                total * entry,
                formula!(cx, |at| at.lift(&total, so_far) * at.lift(&entry, grid.nth(index))),
            )
        };
        (self.product(), self.iter().enumerate().fold((T::one(), Source::CONSTANT), step).1)
    }

    fn add_scalar(&self, term: T, [this, that]: Sources) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        (
            self.add_scalar(term),
            cx.pointwise(Add, self.len(), cx.grid(self, this).linear(), scalar(0.0, that)),
        )
    }

    fn component_div<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> MatrixSum<T, R, C, R2, C2>
    where
        DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        (
            self.component_div(other),
            cx.pointwise(Div, self.len(), cx.stream(self, this), cx.stream(other, that)),
        )
    }

    fn tr_mul<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> OMatrix<T, C, C2>
    where
        DefaultAllocator: Allocator<C, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2>,
    {
        (self.tr_mul(other), cx.product((self, this), true, (other, that)))
    }

    fn cross<R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>>(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> MatrixCross<T, R, C, R2, C2>
    where
        DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let (product, a, b) = (self.cross(other), cx.grid(self, this), cx.grid(other, that));
        let source = formula!(cx, |at| {
            let left = Vector3::from_fn(|i, _| at.lift(&self[i], a.nth(i)));
            left.cross(&Vector3::from_fn(|i, _| at.lift(&other[i], b.nth(i))))
        });
        (product, source)
    }
}

// Complex matrices have these too.
#[rules(CommonAlgebra)]
impl<T: Arithmetic, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn dot<R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>>(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> T
    where
        ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>,
    {
        (self.dot(other), cx.dot(self.len(), cx.stream(self, this), cx.stream(other, that)))
    }

    fn sum(&self, [this]: Sources) -> T {
        (self.sum(), cx.weighted_sum(cx.grid(self, this).scalars(), 1.0))
    }

    fn component_mul<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> MatrixSum<T, R, C, R2, C2>
    where
        DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        (
            self.component_mul(other),
            cx.pointwise(Mul, self.len(), cx.stream(self, this), cx.stream(other, that)),
        )
    }

    fn kronecker<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> OMatrix<T, DimProd<R, R2>, DimProd<C, C2>>
    where
        R: DimMul<R2>,
        C: DimMul<C2>,
        DefaultAllocator: Allocator<DimProd<R, R2>, DimProd<C, C2>>,
    {
        let (product, (rows, columns)) = (self.kronecker(other), other.shape());
        let layout = super::grid::Layout::of(&product);
        let (outer, inner) = (|i, j| (i / rows, j / columns), |i, j| (i % rows, j % columns));
        let positions = || (0..layout.len()).map(|index| layout.position(index));
        let left = Stream {
            values: positions().map(|(i, j)| self[outer(i, j)].number()),
            shadows: made(cx.grid(self, this).select(product.shape(), |i, j| Some(outer(i, j))))
                .shadows,
        };
        let right = Stream {
            values: positions().map(|(i, j)| other[inner(i, j)].number()),
            shadows: made(cx.grid(other, that).select(product.shape(), |i, j| Some(inner(i, j))))
                .shadows,
        };
        (product, cx.pointwise(Mul, layout.len(), left, right))
    }
}

#[rules(MatrixAnalysis)]
impl<T: Field, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
    fn magnitude(&self, [this]: Sources) -> T {
        (self.magnitude(), cx.norm(self, this).1)
    }

    fn magnitude_squared(&self, [this]: Sources) -> T {
        (self.magnitude_squared(), cx.squares(self.len(), cx.stream(self, this)))
    }

    fn lp_norm(&self, p: i32, [this, _]: Sources) -> T {
        let (norm, len) = (self.lp_norm(p), self.len());
        let (bases, exponent) = (cx.stream(self, this), fixed(p.into()));
        // An even power is smooth at zero, where the kink of `abs` would hide its curvature.
        let powers = if p % 2 == 0 {
            cx.paired(slopes::powf, true, len, bases, exponent)
        } else {
            let magnitudes = Stream {
                values: numbers(self).map(f64::abs),
                shadows: made(cx.paired(slopes::copysign, true, len, bases, fixed(1.0))).shadows,
            };
            cx.paired(slopes::powf, true, len, magnitudes, exponent)
        };
        let (total, sum) = (norm.number().powi(p), cx.weighted_sum(entries(powers), 1.0));
        let root = || formula!(cx, |at| at.lift(&total, sum).powf(Lifted::of(1.0 / f64::from(p))));
        let at_origin = || if p == 2 { cx.norm(self, this).1 } else { Source::CONSTANT };
        (norm, if total == 0.0 { at_origin() } else { root() })
    }

    fn metric_distance<R2: Dim, C2: Dim, S2: Storage<T, R2, C2>>(
        &self,
        other: &Matrix<T, R2, C2, S2>,
        [this, that]: Sources,
    ) -> T
    where
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let distance = self.metric_distance(other);
        let gaps = DVector::from_iterator(self.len(), self.iter().zip(other).map(|(&a, &b)| a - b));
        let source = cx.pointwise(
            Sub,
            self.len(),
            cx.grid(self, this).linear(),
            cx.grid(other, that).linear(),
        );
        (distance, cx.norm(&gaps, source).1)
    }

    fn try_normalize(&self, least: T, [this, _]: Sources) -> Option<OMatrix<T, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        optional(cx, self.try_normalize(least), || cx.normalised(self, this)[0])
    }

    fn cap_magnitude(&self, most: T, [this, that]: Sources) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let source = match self.norm() > most {
            true => with_magnitude(cx, (self, this), (most, that)),
            false => cx.grid(self, this).copy(),
        };
        (self.cap_magnitude(most), source)
    }

    fn unscale(&self, divisor: T, [this, that]: Sources) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        (self.unscale(divisor), by_scalar(cx, Div, (self, this), (divisor, that)))
    }

    fn abs(&self, [this]: Sources) -> OMatrix<T, R, C>
    where
        T: Signed,
        DefaultAllocator: Allocator<R, C>,
    {
        (
            self.abs(),
            cx.paired(slopes::copysign, true, self.len(), cx.stream(self, this), fixed(1.0)),
        )
    }

    fn inf(&self, other: &Self, [this, that]: Sources) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        (
            self.inf(other),
            cx.paired(
                Bound::Lower,
                true,
                self.len(),
                cx.stream(self, this),
                cx.stream(other, that),
            ),
        )
    }

    fn sup(&self, other: &Self, [this, that]: Sources) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        (
            self.sup(other),
            cx.paired(
                Bound::Upper,
                true,
                self.len(),
                cx.stream(self, this),
                cx.stream(other, that),
            ),
        )
    }

    fn max(&self, [this]: Sources) -> T {
        chosen(cx, (self, this), self.max(), false)
    }

    fn min(&self, [this]: Sources) -> T {
        chosen(cx, (self, this), self.min(), false)
    }

    fn amax(&self, [this]: Sources) -> T
    where
        T: Signed,
    {
        chosen(cx, (self, this), self.amax(), true)
    }

    fn amin(&self, [this]: Sources) -> T
    where
        T: Signed,
    {
        chosen(cx, (self, this), self.amin(), true)
    }

    fn mean(&self, [this]: Sources) -> T {
        (self.mean(), cx.weighted_sum(cx.grid(self, this).scalars(), 1.0 / self.len() as f64))
    }

    fn variance(&self, [this]: Sources) -> T {
        let (len, share) = (self.len(), 1.0 / self.len().max(1) as f64);
        let (mean, centre) =
            (self.mean().number(), cx.weighted_sum(cx.grid(self, this).scalars(), share));
        let shadows =
            made(cx.pointwise(Sub, len, cx.grid(self, this).linear(), scalar(mean, centre)))
                .shadows;
        let gaps = || Stream { values: numbers(self).map(move |entry| entry - mean), shadows };
        (self.variance(), cx.dot(1, scalar(0.0, cx.dot(len, gaps(), gaps())), fixed(share)))
    }

    fn row_variance(&self, [this]: Sources) -> RowOVector<T, C>
    where
        DefaultAllocator: Allocator<U1, C>,
    {
        (self.row_variance(), variances(cx, (self, this), true))
    }

    fn column_variance(&self, [this]: Sources) -> OVector<T, R>
    where
        DefaultAllocator: Allocator<R>,
    {
        (self.column_variance(), variances(cx, (self, this), false))
    }

    fn row_mean(&self, [this]: Sources) -> RowOVector<T, C>
    where
        DefaultAllocator: Allocator<U1, C>,
    {
        (self.row_mean(), sums(cx, (self, this), true, true))
    }

    fn column_mean(&self, [this]: Sources) -> OVector<T, R>
    where
        DefaultAllocator: Allocator<R>,
    {
        (self.column_mean(), sums(cx, (self, this), false, true))
    }
}

// Complex matrices have these too.
#[rules(CommonAnalysis)]
impl<T: Field, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
    fn norm(&self, [this]: Sources) -> T {
        (self.norm(), cx.norm(self, this).1)
    }

    fn norm_squared(&self, [this]: Sources) -> T {
        (self.norm_squared(), cx.squares(self.len(), cx.stream(self, this)))
    }

    fn normalize(&self, [this]: Sources) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        (self.normalize(), cx.normalised(self, this)[0])
    }

    fn scale(&self, factor: T, [this, that]: Sources) -> OMatrix<T, R, C>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        (self.scale(factor), by_scalar(cx, Mul, (self, this), (factor, that)))
    }

    fn adjoint(&self, [this]: Sources) -> OMatrix<T, C, R>
    where
        DefaultAllocator: Allocator<C, R>,
    {
        (self.adjoint(), cx.grid(self, this).transposed())
    }
}

#[rules(SquareAlgebra)]
impl<T: Arithmetic, D: Dim, S: Storage<T, D, D>> Matrix<T, D, D, S> {
    fn symmetric_part(&self, [this]: Sources) -> OMatrix<T, D, D>
    where
        T: Field,
        DefaultAllocator: Allocator<D, D>,
    {
        let (grid, len) = (cx.grid(self, this), self.len());
        let part = self.symmetric_part();
        let twice = cx.pointwise(Add, len, grid.linear(), made(grid.transposed()));
        (part, cx.pointwise(Mul, len, made(twice), fixed(0.5)))
    }
}

// Complex matrices have these too.
#[rules(Trace)]
impl<T: Arithmetic, D: Dim, S: Storage<T, D, D>> Matrix<T, D, D, S> {
    fn trace(&self, [this]: Sources) -> T {
        let diagonal = cx.grid(self, this).select((self.nrows(), 1), |i, _| Some((i, i)));
        (self.trace(), cx.weighted_sum(entries(diagonal), 1.0))
    }
}

#[rules(VectorAlgebra)]
impl<T: Arithmetic, D: Dim, S: Storage<T, D>> Vector<T, D, S> {
    fn lerp<S2: Storage<T, D>>(
        &self,
        other: &Vector<T, D, S2>,
        t: T,
        [this, that, share]: Sources,
    ) -> OVector<T, D>
    where
        DefaultAllocator: Allocator<D>,
    {
        let (between, len, start) =
            (self.lerp(other, t), self.len(), || cx.grid(self, this).linear());
        let gaps = Stream {
            values: numbers(other).zip(numbers(self)).map(|(b, a)| b - a),
            shadows: made(cx.pointwise(Sub, len, cx.grid(other, that).linear(), start())).shadows,
        };
        (
            between,
            cx.pointwise(
                Add,
                len,
                start(),
                made(cx.pointwise(Mul, len, gaps, scalar(t.number(), share))),
            ),
        )
    }
}

formulas!(SmallVector: [T: Field, const D: usize, S: Storage<T, Const<D>>] Vector<T, Const<D>, S> {
    fn angle[S2: Storage<T, Const<D>>](a, b: &Vector<T, Const<D>, S2>) -> T = smooth::angle_between(&a, &b);
});

formulas!(PlaneVector: [T: Field, S: Storage<T, U2>] Vector<T, U2, S> {
    fn perp[S2: Storage<T, U2>](a, b: &Vector<T, U2, S2>) -> T = a.perp(&b);
});

formulas!(SpaceVector: [T: Field, S: Storage<T, U3>] Vector<T, U3, S> {
    fn cross_matrix(a) -> Matrix3<T> = a.cross_matrix();
});
