//! Jacobians and Hessians. Each pass carries several columns, one in each lane.
//!
//! A closure has one mode, so the macro writes the body once for each kind of pass, and only those
//! that suit the point are compiled.

use super::pass::{Pass, Results, Task, run};
use super::products::{Along, Curvature, Gradient, unsigned_zero};
use crate::array::repeat;
use crate::flag::Flag;
use crate::number::{CurvatureOnly, Number};
use crate::operators::{Infallible, Repeatable};
use crate::real::Primitive;
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::typed::mode::{Forward, Mode, Reverse, Split, Tangents};
use crate::typed::pack::Pack;
use crate::typed::shape::Shaped;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, OMatrix};
use std::marker::PhantomData;

/// A pass costs about as much as this many backward sweeps.
const ROWS_A_PASS: usize = 2;

/// The vectors of lanes for a point. More than three spill.
const fn vectors<X: Shaped>() -> usize {
    match X::FLOATS {
        Some(0..=4) => 1,
        Some(9..=12 | 17..=24) => 3,
        _ => 2,
    }
}

/// A matrix of any type that an operator returns.
pub trait Entries {
    /// Its entries have yet to be set.
    fn blank(rows: usize, columns: usize) -> Self;
    fn shape(&self) -> (usize, usize);
    fn set(&mut self, row: usize, column: usize, slope: f64);
}

impl<T: Primitive + nalgebra::Scalar, R: Dim, C: Dim> Entries for OMatrix<T, R, C>
where
    DefaultAllocator: Allocator<R, C>,
{
    #[inline(always)]
    fn blank(rows: usize, columns: usize) -> Self {
        let (rows, columns) = (R::from_usize(rows), C::from_usize(columns));
        // Zeros would come from `calloc`, which is slow for small blocks.
        Self::from_element_generic(rows, columns, T::__ad_literal(f32::NAN, f64::NAN))
    }

    #[inline(always)]
    fn shape(&self) -> (usize, usize) {
        Self::shape(self)
    }

    #[inline(always)]
    fn set(&mut self, row: usize, column: usize, slope: f64) {
        let slope = unsigned_zero(slope);
        self[(row, column)] = T::__ad_literal(slope as f32, slope);
    }
}

/// Names the type of a matrix, from what probes say of an operator's ends.
#[inline(always)]
pub fn matrix_type<T: nalgebra::Scalar, R: Dim, C: Dim>(
    _: PhantomData<R>,
    _: PhantomData<C>,
    _: PhantomData<T>,
) -> PhantomData<OMatrix<T, R, C>>
where
    DefaultAllocator: Allocator<R, C>,
{
    PhantomData
}

/// Fills the columns from `first` on, or all rows. The first pass makes the matrix.
pub struct Filling<E> {
    matrix: Option<E>,
    first: usize,
    has_nan: bool,
}

impl<E: Entries> Filling<E> {
    const EMPTY: Self = Filling { matrix: None, first: 0, has_nan: false };

    #[inline(always)]
    fn of_shape(&mut self, rows: usize, columns: usize) -> &mut E {
        let matrix = self.matrix.get_or_insert_with(|| E::blank(rows, columns));
        assert!(
            matrix.shape() == (rows, columns),
            "the body of a Jacobian runs several times, and has to give the same result each time"
        );
        matrix
    }

    #[inline(always)]
    fn shape(&self) -> (usize, usize) {
        self.matrix.as_ref().map_or((0, 0), E::shape)
    }

    #[inline(always)]
    fn finished(self) -> E {
        self.matrix.unwrap_or_else(|| E::blank(0, 0))
    }
}

impl<M: Mode<Number: Number<Lower = f64>>, Y: Tangent, E: Entries> Task<M, Y> for Filling<E> {
    #[inline(always)]
    fn tangents(&self, index: usize) -> Tangents<M> {
        M::Number::from_lanes(0.0, |lane| f64::from(index == self.first + lane)).tangents()
    }

    #[inline(always)]
    fn finish(&mut self, value: &Y, results: &impl Results<M>) {
        let (first, columns) = (self.first, results.inputs());
        let is_hessian = M::Reverse::IS_SET && M::Number::LEVELS > 0;
        let matrix = self.of_shape(if is_hessian { columns } else { flat_len(value) }, columns);
        if const { M::Number::LEVELS == 0 } {
            return fill_rows(matrix, results);
        }
        // A sum is NaN if any term is, and it is cheaper than a test of each.
        let mut sum = M::Number::ZERO;
        let mut set_row = std::convert::identity(
            #[inline(always)]
            |row, slopes: M::Number| {
                sum = sum + slopes;
                repeat!(M::Number::LANES, |lane| if first + lane < columns {
                    matrix.set(row, first + lane, slopes.lane(lane));
                });
            },
        );
        if const { M::Reverse::IS_SET } {
            results.sweep(|index| f64::from(index == 0), set_row);
        } else {
            results.tangents(
                #[inline(always)]
                |row, tangents| set_row(row, Split::join(0.0, tangents)),
            );
        }
        self.has_nan = false;
        repeat!(M::Number::LANES, |lane| self.has_nan |= sum.lane(lane).is_nan());
    }
}

/// One backward sweep for each row.
#[inline(always)]
fn fill_rows<M: Mode>(matrix: &mut impl Entries, results: &impl Results<M>) {
    for row in 0..matrix.shape().0 {
        results.sweep(
            |index| f64::from(index == row),
            #[inline(always)]
            |column, bar| matrix.set(row, column, bar.value()),
        );
    }
}

/// The derivative of an operator's body in the mode `M`, for the matrix `E`.
pub trait Body<M: Mode, X: Shaped, Y, E>: Fn(X, Pass<M, X, Filling<E>>) -> Y + Copy {}

impl<M: Mode, X: Shaped, Y, E, F: Fn(X, Pass<M, X, Filling<E>>) -> Y + Copy> Body<M, X, Y, E>
    for F
{
}

/// Fills the columns of one pass of `wide`. Any NaN has them filled again by `guarded`.
#[inline(always)]
fn pass<W: Mode, G: Mode, X: Shaped + Clone, Y, E: Entries>(
    point: &X,
    filling: &mut Filling<E>,
    wide: impl Body<W, X, Y, E>,
    guarded: impl Body<G, X, Y, E>,
) -> Y
where
    Filling<E>: Task<W, Y> + Task<G, Y>,
{
    let value = run(point.clone(), filling, wide);
    if filling.has_nan {
        // The matrix goes by value, so that it can stay in registers unless this happens.
        let columns = filling.first..filling.shape().1.min(filling.first + W::Number::LANES);
        *filling = one_by_one(point, std::mem::replace(filling, Filling::EMPTY), columns, guarded);
    }
    value
}

#[cold]
#[inline(never)]
fn one_by_one<M: Mode, X: Shaped + Clone, Y, E>(
    point: &X,
    mut filling: Filling<E>,
    columns: std::ops::Range<usize>,
    body: impl Body<M, X, Y, E>,
) -> Filling<E>
where
    Filling<E>: Task<M, Y>,
{
    for column in columns {
        filling.first = column;
        run(point.clone(), &mut filling, body);
    }
    filling
}

/// Fills the columns pass by pass. If `rows` is cheaper, it takes over after the first.
#[inline(always)]
fn by_columns<const V: usize, X: Shaped + Clone, Y: Tangent, E: Entries>(
    point: X,
    wide: impl Body<Forward<Pack<V>>, X, Y, E>,
    guarded: impl Body<Along, X, Y, E>,
    rows: impl Body<Gradient, X, Y, E>,
) -> (Y, E) {
    let (mut filling, lanes) = (Filling::EMPTY, Pack::<V>::LANES);
    let value = pass(&point, &mut filling, wide, guarded);
    if const { !matches!(X::FLOATS, Some(floats) if floats <= Pack::<V>::LANES) } {
        let firsts = (lanes..filling.shape().1).step_by(lanes);
        if filling.shape().0 < ROWS_A_PASS * firsts.len() {
            run(point, &mut filling, rows);
        } else {
            for first in firsts {
                filling.first = first;
                pass(&point, &mut filling, wide, guarded);
            }
        }
    }
    (value, filling.finished())
}

#[inline(always)]
pub fn jacobian<X: Shaped + Repeatable, Y: Shaped + Tangent, E: Entries>(
    point: X,
    one: impl Fn(X, Pass<Forward<Pack<1>>, X, Filling<E>>) -> Y + Copy,
    two: impl Fn(X, Pass<Forward<Pack<2>>, X, Filling<E>>) -> Y + Copy,
    three: impl Fn(X, Pass<Forward<Pack<3>>, X, Filling<E>>) -> Y + Copy,
    guarded: impl Fn(X, Pass<Along, X, Filling<E>>) -> Y + Copy,
    rows: impl Fn(X, Pass<Gradient, X, Filling<E>>) -> Y + Copy,
) -> (Y, E) {
    if const {
        matches!((Y::FLOATS, X::FLOATS), (Some(rows), Some(columns)) if 4 * rows <= columns && columns > 12)
    } {
        let mut filling = Filling::EMPTY;
        (run(point, &mut filling, rows), filling.finished())
    } else if const { vectors::<X>() == 1 } {
        by_columns(point, one, guarded, rows)
    } else if const { vectors::<X>() == 2 } {
        by_columns(point, two, guarded, rows)
    } else {
        by_columns(point, three, guarded, rows)
    }
}

#[inline(always)]
fn curvatures<const V: usize, X: Shaped + Repeatable, Y: Tangent, E: Entries>(
    point: X,
    wide: impl Body<Reverse<Pack<V>>, X, Y, E>,
    guarded: impl Body<Curvature, X, Y, E>,
) -> E {
    let (mut filling, _curvature) = (Filling::EMPTY, CurvatureOnly::begin());
    let mut first = 0;
    while first < X::FLOATS.unwrap_or_else(|| flat_len(&point)) {
        filling.first = first;
        pass(&point, &mut filling, wide, guarded);
        first += Pack::<V>::LANES;
    }
    filling.finished()
}

#[inline(always)]
pub fn hessian<X: Shaped + Repeatable, Y: Tangent + Infallible, E: Entries>(
    point: X,
    one: impl Fn(X, Pass<Reverse<Pack<1>>, X, Filling<E>>) -> Y + Copy,
    two: impl Fn(X, Pass<Reverse<Pack<2>>, X, Filling<E>>) -> Y + Copy,
    three: impl Fn(X, Pass<Reverse<Pack<3>>, X, Filling<E>>) -> Y + Copy,
    guarded: impl Fn(X, Pass<Curvature, X, Filling<E>>) -> Y + Copy,
) -> ((), E) {
    let matrix = if const { vectors::<X>() == 1 } {
        curvatures(point, one, guarded)
    } else if const { vectors::<X>() == 2 } {
        curvatures(point, two, guarded)
    } else {
        curvatures(point, three, guarded)
    };
    ((), matrix)
}

/// Says that a matrix has the type that was named.
#[inline(always)]
pub fn of_type<E>(matrix: E, _: PhantomData<E>) -> E {
    matrix
}
