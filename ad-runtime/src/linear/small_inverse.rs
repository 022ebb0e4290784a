//! The inverse of a small matrix. The general rule would spend most of its time allocating.

use super::grid::Grid;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Block, Link, Scalar, Source};

/// The most rows that it serves.
const ROWS: usize = 6;

pub fn is_small<M: Mode>(rows: usize) -> bool {
    // A traced number has to depend on every entry, even through a zero of the inverse.
    rows <= ROWS && !Jet::<M>::IS_TRACED
}

/// Shows `visit` each entry of the product of three square matrices, which are given by row and column.
#[inline]
fn each_of_product<N: Number>(
    rows: usize,
    outer: impl Fn(usize, usize) -> N,
    middle: impl Fn(usize, usize) -> N,
    last: impl Fn(usize, usize) -> N,
    mut visit: impl FnMut(usize, N),
) {
    let dot = |term: &dyn Fn(usize) -> N| (0..rows).fold(N::ZERO, |sum, k| sum + term(k));
    for j in 0..rows {
        let mut column = [N::ZERO; ROWS];
        for (i, entry) in column[..rows].iter_mut().enumerate() {
            *entry = dot(&|k| middle(i, k).guarded_mul(last(k, j)));
        }
        (0..rows).for_each(|i| visit(j * rows + i, dot(&|k| outer(i, k).guarded_mul(column[k]))));
    }
}

/// The shadow of the inverse of `matrix`. `value` gives the plain inverse's entries, by column.
#[inline]
pub fn inverse<'t, M: Mode>(matrix: Grid<'t, M>, value: impl Fn(usize) -> f64) -> Source<'t, M> {
    let (cx, rows, inputs) = (matrix.cx, matrix.layout.rows, matrix.scalars());
    if inputs.is_empty() {
        return Source::CONSTANT;
    }
    let outputs = &*cx.tape().fill(inputs.len(), Scalar::<M>::zero_at);
    let number = |at: usize| M::Order::join(value(at), outputs[at].tail.get());
    // Where `E` has the tangents alone, each round of `X = X₀ - X₀ E X` makes one more order right.
    for _ in 0..M::Order::LEVELS {
        each_of_product(
            rows,
            |i, j| Number::constant(-value(j * rows + i)),
            |i, j| M::Order::join(0.0, inputs[j * rows + i].tail.get()),
            |i, j| number(j * rows + i),
            |at, change| outputs[at].tail.set(M::Order::tail(change)),
        );
    }
    if M::REVERSE {
        let kept = &*cx.tape().fill(outputs.len(), |at| M::keep(number(at)));
        cx.event(move || {
            let transposed = |i: usize, j: usize| kept[i * rows + j];
            let bar = |i: usize, j: usize| outputs[j * rows + i].bar.get();
            each_of_product(rows, transposed, bar, transposed, |at, sum| inputs[at].add(-sum));
        });
    }
    Source::linked(Link::owning(cx.tape().put(Block::new(outputs, &[]))))
}
