//! Rules that pair the entries of two matrices, or those of one with a scalar.

use super::grid::Grid;
use crate::dispatch::Operator;
use crate::flag::Flag;
use crate::formula::{block_of, formula};
use crate::mode::{Jet, Mode, Tail};
use crate::number::{Kink, Number, Rule, linearise};
use crate::order::Order;
use crate::real::Primitive;
use crate::real::arithmetic::Div;
use crate::real::slopes::either;
use crate::shadow::{Cx, Scalar, Shadow, Source};
use nalgebra::{Dim, Matrix, RawStorage};
use std::iter::repeat;

/// The shadows of an operand's floats.
#[derive(Clone, Copy)]
pub enum Shadows<'t, M: Mode> {
    /// A matrix's, by column. A constant has none.
    Each(&'t [Scalar<M>]),
    /// A scalar's, which goes with every entry.
    Same(Source<'t, M>),
}

impl<M: Mode> Shadows<'_, M> {
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self, Shadows::Each([]))
    }

    #[inline]
    pub fn tail(self, index: usize) -> Tail<M> {
        match self {
            Shadows::Each(scalars) => {
                scalars.get(index).map_or(M::Order::NO_TAIL, |scalar| scalar.tail.get())
            }
            Shadows::Same(source) => source.shadow.tail,
        }
    }

    #[inline]
    fn add(self, bars: impl Iterator<Item = M::Bar>) {
        match self {
            Shadows::Each(scalars) => {
                scalars.iter().zip(bars).for_each(|(scalar, bar)| scalar.add(bar))
            }
            Shadows::Same(source) => source.add(bars.fold(M::Bar::ZERO, |sum, bar| sum + bar)),
        }
    }
}

/// An operand's floats, by column.
pub struct Stream<'t, M: Mode, I> {
    pub values: I,
    pub shadows: Shadows<'t, M>,
}

impl<M: Mode, I: Iterator<Item = f64>> Stream<'_, M, I> {
    #[inline]
    pub fn jets(self) -> impl Iterator<Item = Jet<M>> {
        self.values
            .enumerate()
            .map(move |(index, value)| M::Order::join(value, self.shadows.tail(index)))
    }
}

#[inline]
pub fn scalar<M: Mode>(
    value: f64,
    source: Source<'_, M>,
) -> Stream<'_, M, impl Iterator<Item = f64> + use<M>> {
    Stream { values: repeat(value), shadows: Shadows::Same(source.resolved()) }
}

#[inline]
pub fn fixed<'t, M: Mode>(value: f64) -> Stream<'t, M, impl Iterator<Item = f64> + use<M>> {
    Stream { values: repeat(value), shadows: Shadows::Each(&[]) }
}

impl<'t, M: Mode> Grid<'t, M> {
    /// For a rule that is linear, and so needs no values.
    #[inline]
    pub fn linear(self) -> Stream<'t, M, impl Iterator<Item = f64> + use<M>> {
        Stream { values: repeat(0.0), shadows: Shadows::Each(self.scalars()) }
    }
}

/// The same, for the shadow of a matrix that a rule has just made.
#[inline]
pub fn made<M: Mode>(owned: Source<'_, M>) -> Stream<'_, M, impl Iterator<Item = f64> + use<M>> {
    let scalars = owned.shadow.link.first().map_or(&[][..], |first| first.block.scalars.get());
    Stream { values: repeat(0.0), shadows: Shadows::Each(scalars) }
}

impl<'t, M: Mode> Cx<'t, M> {
    #[inline]
    pub(crate) fn stream<'m, T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        self,
        matrix: &'m Matrix<T, R, C, S>,
        source: Source<'t, M>,
    ) -> Stream<'t, M, impl Iterator<Item = f64> + use<'m, M, T, R, C, S>> {
        let shadows = Shadows::Each(self.grid(matrix, source).scalars());
        Stream { values: matrix.iter().map(T::number), shadows }
    }

    /// The matrix of `left operator right`.
    #[inline]
    pub(crate) fn pointwise<Op: Operator>(
        self,
        operator: Op,
        len: usize,
        left: Stream<'t, M, impl Iterator<Item = f64>>,
        right: Stream<'t, M, impl Iterator<Item = f64>>,
    ) -> Source<'t, M> {
        self.paired(operator, Op::Curved::IS_SET, len, left, right)
    }

    /// The same for any rule. Its slopes are kept if it `is_curved`.
    #[inline]
    pub(crate) fn paired(
        self,
        rule: impl Rule<2>,
        is_curved: bool,
        len: usize,
        left: Stream<'t, M, impl Iterator<Item = f64>>,
        right: Stream<'t, M, impl Iterator<Item = f64>>,
    ) -> Source<'t, M> {
        let sides = [left.shadows, right.shadows];
        if sides.iter().all(|side| side.is_constant()) {
            return Source::CONSTANT;
        }
        let vary = sides.map(|side| !side.is_constant());
        let kept = [vary[0] || rule.shares_record(), vary[1]];
        let mut records = kept.map(|is_kept| self.room(if is_curved && is_kept { len } else { 0 }));
        let mut pairs = left.jets().zip(right.jets());
        let mut outputs = &*self.tape().fill(len, |index| {
            let inputs = pairs.next().map_or([Number::ZERO; 2], <[_; 2]>::from);
            let value = rule.value([inputs[0].value(), inputs[1].value()]);
            let (output, record) = linearise(rule, inputs, [true; 2], value, M::REVERSE);
            keep(&mut records, index, record.map(M::keep));
            Scalar::new(M::Order::tail(output))
        });
        let ([first, second], results) = (records.map(|records| &*records), outputs);
        self.event(move || {
            let bars = || results.iter().map(|result| result.bar.get());
            if !is_curved {
                let steady = rule.slopes([M::Bar::ZERO; 2], M::Bar::ZERO);
                sides[0].add(bars().map(|bar| bar * steady[0]));
                return sides[1].add(bars().map(|bar| bar * steady[1]));
            }
            // A part that was not kept is not read either, so the other stands in for it.
            sides[0].add(bars().zip(first).map(|(bar, &a)| rule.pull(bar, [a, a], 0, false)));
            let records = if rule.shares_record() { first } else { second }.iter().zip(second);
            sides[1]
                .add(bars().zip(records).map(|(bar, (&a, &b))| rule.pull(bar, [a, b], 1, false)));
        });
        block_of(self, &mut outputs, len)
    }

    /// The sum of the products of the pairs.
    #[inline]
    pub(crate) fn dot(
        self,
        len: usize,
        left: Stream<'t, M, impl Iterator<Item = f64>>,
        right: Stream<'t, M, impl Iterator<Item = f64>>,
    ) -> (f64, Source<'t, M>) {
        let sides = [left.shadows, right.shadows];
        let mut slopes = sides.map(|side| self.room(if side.is_constant() { 0 } else { len }));
        let mut total = Jet::<M>::ZERO;
        for (index, (a, b)) in left.jets().zip(right.jets()).take(len).enumerate() {
            total = total + if M::Order::LEVELS == 0 { a * b } else { a.guarded_mul(b) };
            keep(&mut slopes, index, [b, a].map(M::keep));
        }
        let (slopes, result) = (slopes.map(|slopes| &*slopes), self.source(Shadow::of(total)));
        if let Some(sum) = result.scalar {
            self.event(move || {
                let bar = sum.bar.get();
                for (side, slopes) in sides.into_iter().zip(slopes) {
                    if bar.is_ordinary() {
                        side.add(slopes.iter().map(|&slope| bar * slope));
                    } else {
                        side.add(slopes.iter().map(|&slope| bar.guarded_mul(slope)));
                    }
                }
            });
        }
        (total.value(), result)
    }

    /// The Euclidean norm, whose slopes at the origin are zero.
    #[inline]
    pub(crate) fn norm<T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        self,
        matrix: &Matrix<T, R, C, S>,
        source: Source<'t, M>,
    ) -> (f64, Source<'t, M>) {
        let (square, squared) =
            self.dot(matrix.len(), self.stream(matrix, source), self.stream(matrix, source));
        let root = if square == 0.0 {
            let grid = self.grid(matrix, source);
            self.length_at_origin((0..matrix.len()).map(|index| grid.nth(index)))
        } else {
            formula!(self, |at| at.lift(&square, squared).sqrt())
        };
        (square.sqrt(), root)
    }

    /// The matrix over its norm, and the norm.
    #[inline]
    pub(crate) fn normalised<T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        self,
        matrix: &Matrix<T, R, C, S>,
        source: Source<'t, M>,
    ) -> [Source<'t, M>; 2] {
        let (length, norm) = self.norm(matrix, source);
        [self.pointwise(Div, matrix.len(), self.stream(matrix, source), scalar(length, norm)), norm]
    }

    #[inline]
    fn room(self, len: usize) -> &'t mut [M::Bar] {
        self.tape().fill(len, |_| -M::Bar::ZERO)
    }
}

#[inline]
fn keep<B>(rooms: &mut [&mut [B]; 2], index: usize, slopes: [B; 2]) {
    for (room, slope) in rooms.iter_mut().zip(slopes) {
        if let Some(kept) = room.get_mut(index) {
            *kept = slope;
        }
    }
}

/// A product in which a zero factor stops a NaN, as `beta` does in BLAS.
#[derive(Clone, Copy)]
pub struct Weighting;

impl Rule<2> for Weighting {
    fn is_guarded(self) -> bool {
        true
    }

    fn value(self, [a, b]: [f64; 2]) -> f64 {
        a.guarded_mul(b)
    }

    fn slopes<T: Number>(self, [a, b]: [T; 2], _: T) -> [T; 2] {
        [b, a]
    }
}

/// nalgebra's `inf` and `sup`. Unlike std's `min` and `max`, they give the second operand where
/// either is NaN.
#[derive(Clone, Copy)]
pub enum Bound {
    Lower,
    Upper,
}

impl Bound {
    fn keeps(self, first: f64, second: f64) -> bool {
        match self {
            Bound::Lower => first <= second,
            Bound::Upper => first >= second,
        }
    }
}

impl Rule<2> for Bound {
    fn is_guarded(self) -> bool {
        true
    }

    fn selects(self) -> bool {
        true
    }

    fn kink(self) -> Option<Kink> {
        Some(Kink::Tie)
    }

    fn value(self, [a, b]: [f64; 2]) -> f64 {
        if self.keeps(a, b) { a } else { b }
    }

    fn slopes<T: Number>(self, [a, b]: [T; 2], _: T) -> [T; 2] {
        either(a.value(), b.value(), !self.keeps(a.value(), b.value()))
    }
}
