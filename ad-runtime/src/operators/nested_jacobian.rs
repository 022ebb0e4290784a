//! Jacobians inside differentiated code: one nested operator for each column or row.

use super::arguments::Repeatable;
use super::body::Answer;
use super::entry::Nested;
use super::nested::{Against, Along, Nest};
use crate::linear::Slopes;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::pullback::{Deferred, Outcome};
use crate::rules::parts::{Elements, gather};
use crate::seeds::{Digest, floats_of, unit};
use crate::shadow::{Adjoint, Cx, Shadow, Source};
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;

/// The shadow of a value and its Jacobian, and their pullback.
pub struct Traces<'t, M: Mode, const N: usize>(Shadow<'t, M>, Deferred<'t, M, N>);

impl<'t, M: Mode, const N: usize> Traces<'t, M, N> {
    /// `result` is the pair, or else the matrix alone.
    pub fn outcome<R>(self, result: R, has_value: bool) -> Outcome<'t, M, R, Deferred<'t, M, N>> {
        (result, if has_value { self.0 } else { self.0.source().part(1).shadow }, self.1)
    }
}

type Line<'t, M> = (Vec<Jet<M>>, Vec<Source<'t, M>>);
type Found<'t, M, Y, const N: usize> = ((Y, Slopes<'t>), Traces<'t, M, N>);

impl<'t, M: Mode, const ALL: usize, const K: usize> Nest<'t, M, ALL, K> {
    pub fn by_columns<X: Repeatable, Y: Tangent>(
        self,
        point: X,
        body: impl for<'i> Fn(X, Nested<'i, '_, Along<M>, K, Y>) -> Answer<'i, Along<M>, Y>,
    ) -> Found<'t, M, Y, ALL> {
        let len = flat_len(&point);
        self.assemble(len, true, |cx, sources, column| {
            Self::push_again(
                cx,
                sources,
                point.clone(),
                &Vec::<f64>::from_iter(unit(column, len)),
                &body,
            )
        })
    }

    pub fn by_rows<X: Repeatable, Y: Tangent>(
        self,
        point: X,
        body: impl for<'i> Fn(X, Nested<'i, '_, Against<M>, K, Y>) -> Answer<'i, Against<M>, Y>,
    ) -> Found<'t, M, Y, ALL> {
        self.assemble(flat_len(&point), false, |cx, sources, row| {
            let weights = Vec::from_iter(unit(row, row + 1).map(|weight| (weight, Adjoint(None))));
            let (pair, source) =
                Self::weighted(cx, sources, point.clone(), &weights, |_| (), &body);
            (pair, [source.part(0), source.part(1)])
        })
    }

    /// `run` gives the value, beside the column or the row of this index.
    fn assemble<Y: Tangent, L: Tangent>(
        self,
        columns: usize,
        is_by_columns: bool,
        run: impl Fn(Cx<'t, M>, &[Source<'t, M>], usize) -> ((Y, L), [Source<'t, M>; 2]),
    ) -> Found<'t, M, Y, ALL> {
        let (found, shadow, pullback) = self.0.defer(|cx, sources| {
            let ((value, first), pair) = run(cx, &sources, 0);
            let (rows, digest) = (flat_len(&value), Digest::of(&value));
            let later = (1..if is_by_columns { columns } else { rows }).map(|index| {
                let ((again, line), pair) = run(cx, &sources, index);
                digest.confirm(Digest::of(&again), "the body of a Jacobian");
                floats_of(&line, pair[1])
            });
            let lines: Vec<Line<M>> =
                [floats_of(&first, pair[1])].into_iter().chain(later).collect();
            let entry = |row: usize, column: usize| {
                let (line, index) = if is_by_columns { (column, row) } else { (row, column) };
                (lines[line].0[index].value(), lines[line].1[index])
            };
            let mut slopes = Slopes::new(cx.tape(), rows, columns);
            (0..rows).for_each(|row| {
                slopes.set_row(row, (0..columns).map(|column| entry(row, column).0))
            });
            let matrix =
                Elements::build(cx, rows * columns, |index| entry(index % rows, index / rows).1);
            ((value, slopes), gather(cx, [pair[0], matrix.owner()]))
        });
        (found, Traces(shadow, pullback))
    }
}
