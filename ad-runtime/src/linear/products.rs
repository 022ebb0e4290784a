//! The product of two matrices.

use super::dense::{Node, Product, Weights, plain, sum_of_products};
use super::grid::{Grid, Layout};
use super::pointwise::{Shadows, numbers};
use crate::array::array;
use crate::formula::block_of;
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::real::Primitive;
use crate::rules::parts::shared;
use crate::shadow::{Basis, Cx, Scalar, Snapshot, Source, Span};
use nalgebra::{Dim, Matrix, RawStorage};
use std::cell::Cell;

/// From this size on in every direction, a tuned product repays the copies that it needs.
const LARGE: usize = 12;

/// From this many entries on, products share one copy of a matrix for as long as it does not change.
const SHARED: usize = 32;

type Copied<'t, M> = &'t [Cell<<M as Mode>::Bar>];

/// Of a matrix that lies by column. One that is not needed is empty, and so are its columns.
#[inline]
fn column<T>(entries: &[T], index: usize, len: usize) -> &[T] {
    entries.get(index * len..(index + 1) * len).unwrap_or_default()
}

#[inline]
fn add_multiple<M: Mode>(
    adjoints: &[Scalar<M>],
    factor: M::Bar,
    terms: impl Iterator<Item = M::Bar>,
) {
    let pairs = adjoints.iter().zip(terms);
    if factor.is_ordinary() {
        pairs.for_each(|(adjoint, term)| adjoint.add(term * factor));
    } else {
        pairs.for_each(|(adjoint, term)| adjoint.add(term.guarded_mul(factor)));
    }
}

/// The sum of some adjoints, each times its weight. It is taken in parts, so that it is vectorised.
#[inline]
fn weighed<M: Mode>(adjoints: &[Scalar<M>], weights: Copied<'_, M>) -> M::Bar {
    const PARTS: usize = 4;
    let pairs = |start: usize| {
        let pairs = adjoints[start..].iter().zip(&weights[start..]);
        pairs.map(|(adjoint, weight)| (adjoint.bar.get(), weight.get()))
    };
    let (chunks, mut parts) = (adjoints.as_chunks::<PARTS>().0, [M::Bar::ZERO; PARTS]);
    for (adjoints, weights) in chunks.iter().zip(weights.as_chunks::<PARTS>().0) {
        parts = array!(M::Bar::ZERO; |at| parts[at] + adjoints[at].bar.get() * weights[at].get());
    }
    let most = (parts[0] + parts[2]) + (parts[1] + parts[3]);
    let sum = pairs(chunks.len() * PARTS).fold(most, |sum, (bar, weight)| sum + bar * weight);
    if sum.has_nan() { sum_of_products(pairs(0)) } else { sum }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of `a * b`, or of `a.tr_mul(b)` if it `is_transposed`.
    #[inline]
    pub(crate) fn product<T: Primitive, R: Dim, C: Dim, R2: Dim, C2: Dim>(
        self,
        (a, left): (&Matrix<T, R, C, impl RawStorage<T, R, C>>, Source<'t, M>),
        is_transposed: bool,
        (b, mut right): (&Matrix<T, R2, C2, impl RawStorage<T, R2, C2>>, Source<'t, M>),
    ) -> Source<'t, M> {
        let turn = move |i, l| if is_transposed { (l, i) } else { (i, l) };
        let ((rows, inner), columns) = (turn(a.nrows(), a.ncols()), b.ncols());
        let mut grids = [self.grid(a, left), self.grid(b, right)];
        if inner != b.nrows() || grids.iter().all(|grid| grid.first.is_none()) {
            return Source::CONSTANT;
        }
        if let Some(basis) = self.basis(grids[0].stored()).filter(|_| !is_transposed) {
            std::hint::cold_path();
            if let Some((_, polar)) =
                basis.polar.filter(|(v_t, _)| std::ptr::eq(*v_t, grids[1].stored()))
            {
                return shared(polar);
            } else if !grids[1].stored().is_empty() {
                right =
                    self.weights(basis, self.node(a, left), self.node(b, right)).unwrap_or(right);
                grids[1] = self.grid(b, right);
            }
        }
        if rows.min(inner).min(columns) >= LARGE && !M::Sloped::IS_TRACED {
            let needed = grids.map(|grid| grid.first.is_some());
            // The rule never looks at the result.
            let [product] = self.by_rule(
                Product { is_transposed, needed },
                [&self.node(a, left), &self.node(b, right)],
                [plain(rows, columns)],
            );
            return product.source(self);
        }

        let [x, y] = grids.map(Grid::scalars);
        let (a_rows, result) = (a.nrows(), Layout::packed(rows, columns));
        let mut outputs = &*self.tape().fill(result.len(), |index| {
            if const { M::Order::LEVELS == 0 } {
                return Scalar::zero();
            }
            let (i, j) = result.position(index);
            let factors = |l| {
                let at = turn(i, l);
                let first =
                    M::Order::join(a[at].number(), Shadows::Each(x).tail(at.0 + at.1 * a_rows));
                (first, M::Order::join(b[(l, j)].number(), Shadows::Each(y).tail(l + j * inner)))
            };

            Scalar::<M>::new(M::Order::tail(sum_of_products((0..inner).map(factors))))
        });
        if M::REVERSE {
            let a_values = if y.is_empty() { &[] } else { self.remember(a, grids[0], x) };
            let (b_values, results) =
                (if x.is_empty() { &[] } else { self.remember(b, grids[1], y) }, outputs);
            self.event(move || {
                for (j, bars) in results.chunks_exact(rows.max(1)).enumerate() {
                    let (b_values, y) = (column(b_values, j, inner), column(y, j, inner));
                    if is_transposed {
                        for (i, bar) in bars.iter().map(|bar| bar.bar.get()).enumerate() {
                            add_multiple(column(x, i, inner), bar, b_values.iter().map(Cell::get));
                            add_multiple(y, bar, column(a_values, i, inner).iter().map(Cell::get));
                        }
                        continue;
                    }
                    for (l, factor) in b_values.iter().enumerate() {
                        add_multiple(
                            column(x, l, rows),
                            factor.get(),
                            bars.iter().map(|bar| bar.bar.get()),
                        );
                    }
                    for (l, scalar) in y.iter().enumerate() {
                        scalar.add(weighed(bars, column(a_values, l, rows)));
                    }
                }
            });
        }
        block_of(self, &mut outputs, result.len())
    }

    /// What is known of the matrix with these scalars, if it has the vectors of values that are close.
    #[inline]
    pub(crate) fn basis(self, scalars: &[Scalar<M>]) -> Option<Basis<'t, M>> {
        Some(self.memo().get()?.bases.get(Span::of(scalars))?.get())
    }

    /// The shadow to use for a matrix that multiplies these vectors, if it is not its own.
    fn weights(
        self,
        basis: Basis<'t, M>,
        vectors: Node<'t, M>,
        weights: Node<'t, M>,
    ) -> Option<Source<'t, M>> {
        let (rule, value) = (Weights { groups: basis.groups.to_vec() }, weights.numbers.value());
        rule.matters(value).then(|| {
            let [same] = self.by_rule(rule, [&vectors, &weights], [value.clone()]);
            same.source(self)
        })
    }

    /// A copy of the entries, for the backward sweep.
    #[inline]
    fn remember<T: Primitive, R: Dim, C: Dim>(
        self,
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
        grid: Grid<'t, M>,
        scalars: &'t [Scalar<M>],
    ) -> Copied<'t, M> {
        let len = matrix.len();
        if scalars.is_empty() && len >= SHARED {
            let span = Span { address: matrix.as_ptr().addr(), bytes: len * size_of::<T>() };

            let is_current = |copy: Copied<'t, M>| {
                let differences = copy
                    .iter()
                    .zip(numbers(matrix))
                    .map(|(a, b)| a.get().value().to_bits() ^ b.to_bits());
                // Without an early exit, the comparisons are vectorised.
                differences.fold(0, |all, bits| all | bits) == 0
            };
            return self.copy_constants(span, len, numbers(matrix), is_current);
        }
        let whole = grid
            .first
            .map(|first| first.block)
            .filter(|block| len >= SHARED && std::ptr::eq(block.scalars.get(), scalars));
        if let Some(snapshot) = whole.and_then(|block| block.snapshot.get())
            && (snapshot.epoch, snapshot.filled.get()) == (self.epoch(), (0, len))
        {
            return snapshot.values;
        }
        let values = self.tape().collect(len, numbers(matrix), |index, entry| {
            Cell::new(M::keep(M::Order::join(entry, Shadows::Each(scalars).tail(index))))
        });
        if let Some(block) = whole {
            let snapshot =
                Snapshot { start: 0, values, filled: Cell::new((0, len)), epoch: self.epoch() };
            block.snapshot.set(Some(self.tape().put(snapshot)));
        }
        values
    }
}
