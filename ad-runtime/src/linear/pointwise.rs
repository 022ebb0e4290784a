//! Rules that pair the entries of two matrices, or those of one with a scalar.

use super::grid::Grid;
use crate::array::{array, repeat};
use crate::cold::apart;
use crate::dispatch::Operator;
use crate::flag::Flag;
use crate::formula::{block_of, formula};
use crate::mode::{Jet, Mode, Tail};
use crate::number::{Kink, Number, Rule, any_nan, linearise};
use crate::order::Order;
use crate::real::Primitive;
use crate::real::arithmetic::Div;
use crate::real::slopes::either;
use crate::shadow::{Cx, Scalar, Shadow, Slot, Source};
use nalgebra::{Dim, Matrix, RawStorage};
use std::iter::{Repeat, repeat};

/// The shadows of an operand's floats.
#[derive(Clone, Copy)]
pub enum Shadows<'t, M: Mode> {
    /// A matrix's, by column. A constant has none.
    Each(&'t [Scalar<M>]),
    /// A scalar's, which goes with every entry.
    Same(Source<'t, M>),
}

impl<'t, M: Mode> Shadows<'t, M> {
    /// For a rule that is linear, and so needs no values.
    #[inline]
    pub fn linear(self) -> Stream<'t, M, Repeat<f64>> {
        Stream { values: repeat(0.0), shadows: self }
    }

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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_multiple(self, bar: M::Bar, slopes: &[M::Bar]) {
        if bar.is_ordinary() {
            self.add(slopes.iter().map(|&slope| bar * slope));
        } else {
            self.add(slopes.iter().map(|&slope| bar.guarded_mul(slope)));
        }
    }

    /// Adds the cotangents of one input of a rule, which has made these results and kept the two parts of each record.
    #[inline]
    pub(super) fn add_pulled<const INPUT: usize>(
        self,
        rule: impl Rule<2>,
        results: &[Scalar<M>],
        [first, second]: [&[M::Bar]; 2],
    ) {
        // With one guard for so many products, they are vectorised.
        const RUN: usize = 8;
        let pull =
            move |result: &Scalar<M>, record| rule.pull(result.bar.get(), record, INPUT, false);
        let (mut rest, mut done) = (self, 0);
        if const { M::Bar::IS_PLAIN }
            && !rule.selects()
            && let Shadows::Each(adjoints) = self
        {
            let records = first.as_chunks::<RUN>().0.iter().zip(second.as_chunks::<RUN>().0);
            let ends = adjoints.as_chunks::<RUN>().0.iter().zip(results.as_chunks::<RUN>().0);
            for ((adjoints, results), (first, second)) in ends.zip(records) {
                let mut is_special = false;
                let terms: [_; RUN] = array!(M::Bar::ZERO; |at| {
                    let record = [first[at], second[at]];
                    let slope = rule.recorded_slope(record, INPUT);
                    is_special |= rule.factors(record, slope, INPUT).is_some();
                    results[at].bar.get() * slope
                });
                if is_special | any_nan(terms) {
                    apart(move || {
                        repeat!(RUN, |at| adjoints[at]
                            .add(pull(&results[at], [first[at], second[at]])))
                    });
                } else {
                    repeat!(RUN, |at| adjoints[at].add(terms[at]));
                }
                done += RUN;
            }
            rest = Shadows::Each(&adjoints[done..]);
        }
        let records = first.iter().zip(second).skip(done);
        rest.add(
            results[done..].iter().zip(records).map(|(result, (&a, &b))| pull(result, [a, b])),
        );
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

pub trait Values: Iterator<Item = f64> + Clone {}

impl<I: Iterator<Item = f64> + Clone> Values for I {}

/// An operand's floats, by column.
pub struct Stream<'t, M: Mode, I> {
    pub values: I,
    pub shadows: Shadows<'t, M>,
}

impl<M: Mode, I: Values> Stream<'_, M, I> {
    #[inline]
    pub fn jets(self) -> impl Iterator<Item = Jet<M>> + Clone {
        self.values
            .enumerate()
            .map(move |(index, value)| M::Order::join(value, self.shadows.tail(index)))
    }
}

/// A matrix's floats, by column. Unlike its `iter`, this can be cloned, and a vector's is vectorised.
#[inline]
pub fn numbers<T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    matrix: &Matrix<T, R, C, S>,
) -> impl Values {
    let (mut row, mut column) = (0, 0);
    (0..matrix.len()).map(move |index| {
        if C::try_to_usize() == Some(1) {
            return matrix[(index, 0)].number();
        } else if let (Some(rows), Some(_)) = (R::try_to_usize(), C::try_to_usize()) {
            return matrix[(index % rows, index / rows)].number();
        }
        let entry = matrix[(row, column)];
        (row, column) = if row + 1 < matrix.nrows() { (row + 1, column) } else { (0, column + 1) };
        entry.number()
    })
}

#[inline]
pub fn scalar<M: Mode>(value: f64, source: Source<'_, M>) -> Stream<'_, M, Repeat<f64>> {
    Stream { values: repeat(value), shadows: Shadows::Same(source.resolved()) }
}

#[inline]
pub fn fixed<'t, M: Mode>(value: f64) -> Stream<'t, M, Repeat<f64>> {
    Stream { values: repeat(value), shadows: Shadows::Each(&[]) }
}

impl<'t, M: Mode> Grid<'t, M> {
    #[inline]
    pub fn linear(self) -> Stream<'t, M, Repeat<f64>> {
        Shadows::Each(self.scalars()).linear()
    }
}

/// A matrix that a rule has just made, for a rule that is linear.
#[inline]
pub fn made<M: Mode>(owned: Source<'_, M>) -> Stream<'_, M, Repeat<f64>> {
    Shadows::Each(entries(owned)).linear()
}

/// The scalars of a matrix that a rule has just made.
#[inline]
pub fn entries<M: Mode>(owned: Source<'_, M>) -> &[Scalar<M>] {
    Slot::scalars_from(owned.shadow.link.first())
}

impl<'t, M: Mode> Cx<'t, M> {
    #[inline]
    pub(crate) fn stream<'m, T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        self,
        matrix: &'m Matrix<T, R, C, S>,
        source: Source<'t, M>,
    ) -> Stream<'t, M, impl Values + use<'m, M, T, R, C, S>> {
        let shadows = Shadows::Each(self.grid(matrix, source).scalars());
        Stream { values: numbers(matrix), shadows }
    }

    /// The matrix of `left operator right`.
    #[inline]
    pub(crate) fn pointwise<Op: Operator>(
        self,
        operator: Op,
        len: usize,
        left: Stream<'t, M, impl Values>,
        right: Stream<'t, M, impl Values>,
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
        left: Stream<'t, M, impl Values>,
        right: Stream<'t, M, impl Values>,
    ) -> Source<'t, M> {
        let sides = [left.shadows, right.shadows];
        let vary = [!sides[0].is_constant(), !sides[1].is_constant()];
        if vary == [false; 2] {
            return Source::CONSTANT;
        }
        let kept = |is_needed: bool| if is_curved && is_needed && M::REVERSE { len } else { 0 };
        let lens = [kept(vary[0] || rule.shares_record()), kept(vary[1])];
        let pairs = left.jets().zip(right.jets());
        let step = |(a, b): (Jet<M>, Jet<M>)| {
            let value = rule.value([a.value(), b.value()]);
            let (output, record) = linearise(rule, [a, b], [true; 2], value, M::REVERSE);
            (Scalar::new(M::Order::tail(output)), [M::keep(record[0]), M::keep(record[1])])
        };
        let (outputs, first, second): (&[_], &[_], &[_]) = if const { M::Order::LEVELS == 0 } {
            // A loop that writes one slice is vectorised.
            (
                self.tape().fill(len, Scalar::zero_at),
                self.tape().collect(lens[0], pairs.clone(), |_, pair| step(pair).1[0]),
                self.tape().collect(lens[1], pairs, |_, pair| step(pair).1[1]),
            )
        } else {
            let mut records = [self.room(lens[0]), self.room(lens[1])];
            let outputs = self.tape().collect(len, pairs, |index, pair| {
                let (output, record) = step(pair);
                keep(&mut records, index, record);
                output
            });
            let [first, second] = records;
            (outputs, first, second)
        };
        self.conclude_pairs((rule, is_curved), sides, outputs, [first, second])
    }

    /// The rest of `paired`, which is compiled once for all the types of its operands.
    #[inline]
    fn conclude_pairs(
        self,
        (rule, is_curved): (impl Rule<2>, bool),
        sides: [Shadows<'t, M>; 2],
        results: &'t [Scalar<M>],
        [first, second]: [&'t [M::Bar]; 2],
    ) -> Source<'t, M> {
        self.event(move || {
            let bars = || results.iter().map(|result| result.bar.get());
            if !is_curved {
                let steady = rule.slopes([M::Bar::ZERO; 2], M::Bar::ZERO);
                sides[0].add(bars().map(|bar| bar * steady[0]));
                return sides[1].add(bars().map(|bar| bar * steady[1]));
            }
            // A part that was not kept is not read either, so the other stands in for it.
            sides[0].add_pulled::<0>(rule, results, [first, first]);
            let shared = if rule.shares_record() { first } else { second };
            sides[1].add_pulled::<1>(rule, results, [shared, second]);
        });
        block_of(self, &mut { results }, results.len())
    }

    /// The sum of some entries, times a constant.
    #[inline]
    pub(crate) fn weighted_sum(self, entries: &'t [Scalar<M>], weight: f64) -> Source<'t, M> {
        let jets = entries.iter().map(|entry| M::Order::join(0.0, entry.tail.get()));
        let total = jets.fold(Jet::<M>::ZERO, |sum, jet| sum + jet);
        let result = self.source(Shadow::of(total.guarded_mul(Number::constant(weight))));
        if let Some(sum) = result.scalar {
            self.event(move || {
                let bar = sum.bar.get().guarded_mul(Number::constant(weight));
                entries.iter().for_each(|entry| entry.add(bar));
            });
        }
        result
    }

    /// The sum of the products of the pairs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn dot(
        self,
        len: usize,
        left: Stream<'t, M, impl Values>,
        right: Stream<'t, M, impl Values>,
    ) -> Source<'t, M> {
        let (sides, left, right) = ([left.shadows, right.shadows], left.jets(), right.jets());
        let slopes =
            [self.factors(sides[0], len, right.clone()), self.factors(sides[1], len, left.clone())];
        let terms = left.zip(right).take(if M::Order::LEVELS == 0 { 0 } else { len });
        let total = terms.fold(Jet::<M>::ZERO, |sum, (a, b)| sum + a.guarded_mul(b));
        let result = self.source(Shadow::of(total));
        if let Some(sum) = result.scalar {
            self.event(move || {
                let bar = sum.bar.get();
                sides[0].add_multiple(bar, slopes[0]);
                sides[1].add_multiple(bar, slopes[1]);
            });
        }
        result
    }

    /// The sum of the squares.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn squares(self, len: usize, entries: Stream<'t, M, impl Values>) -> Source<'t, M> {
        let (side, jets) = (entries.shadows, entries.jets());
        let slopes = self.factors(side, len, jets.clone().map(|jet| jet + jet));
        let terms = jets.take(if M::Order::LEVELS == 0 { 0 } else { len });
        let total = terms.fold(Jet::<M>::ZERO, |sum, jet| sum + jet.guarded_mul(jet));
        let result = self.source(Shadow::of(total));
        if let Some(sum) = result.scalar {
            self.event(move || side.add_multiple(sum.bar.get(), slopes));
        }
        result
    }

    /// Keeps the slopes by one side's floats, if the backward sweep needs them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn factors(
        self,
        side: Shadows<'t, M>,
        len: usize,
        slopes: impl Iterator<Item = Jet<M>>,
    ) -> &'t [M::Bar] {
        if side.is_constant() || !M::REVERSE {
            return &[];
        }
        self.tape().collect(len, slopes, |_, jet| M::keep(jet))
    }

    /// The Euclidean norm, whose slopes at the origin are zero.
    #[inline]
    pub(crate) fn norm<T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        self,
        matrix: &Matrix<T, R, C, S>,
        source: Source<'t, M>,
    ) -> (f64, Source<'t, M>) {
        let square: f64 = numbers(matrix).map(|entry| entry * entry).sum();
        let squared = self.squares(matrix.len(), self.stream(matrix, source));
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
    const KINK: Option<Kink> = Some(Kink::Tie);

    fn is_guarded(self) -> bool {
        true
    }

    fn selects(self) -> bool {
        true
    }

    fn value(self, [a, b]: [f64; 2]) -> f64 {
        if self.keeps(a, b) { a } else { b }
    }

    fn slopes<T: Number>(self, [a, b]: [T; 2], _: T) -> [T; 2] {
        either(a.value(), b.value(), !self.keeps(a.value(), b.value()))
    }
}
