//! The product of two matrices.

use super::dense::{Node, Product, Weights, plain, sum_of_products};
use super::grid::{Grid, Layout};
use super::pointwise::Shadows;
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
            let (i, j) = result.position(index);
            let factors = |l| {
                let (row, column) = turn(i, l);
                let first = M::Order::join(
                    a[(row, column)].number(),
                    Shadows::Each(x).tail(row + column * a_rows),
                );
                (first, M::Order::join(b[(l, j)].number(), Shadows::Each(y).tail(l + j * inner)))
            };
            let turns = if M::Order::LEVELS == 0 { 0 } else { inner };
            Scalar::<M>::new(M::Order::tail(sum_of_products((0..turns).map(factors))))
        });
        if M::REVERSE {
            let a_values = if y.is_empty() { &[] } else { self.remember(a, grids[0], x) };
            let (b_values, results) =
                (if x.is_empty() { &[] } else { self.remember(b, grids[1], y) }, outputs);
            self.event(move || {
                for (j, bars) in results.chunks_exact(rows.max(1)).enumerate() {
                    for l in 0..inner {
                        let (start, step) = if is_transposed { (l, inner) } else { (l * rows, 1) };
                        let terms = bars
                            .iter()
                            .enumerate()
                            .map(|(i, bar)| (start + i * step, bar.bar.get()));
                        match b_values.get(l + j * inner).map(Cell::get) {
                            Some(factor) if factor.is_ordinary() => {
                                terms.clone().for_each(|(index, bar)| x[index].add(bar * factor))
                            }
                            Some(factor) => terms
                                .clone()
                                .for_each(|(index, bar)| x[index].add(bar.guarded_mul(factor))),
                            None => {}
                        }
                        if let Some(scalar) = y.get(l + j * inner) {
                            let pairs = terms.map(|(index, bar)| (bar, a_values[index].get()));
                            scalar.add(sum_of_products(pairs));
                        }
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
            let numbers = || matrix.iter().map(T::number);
            let is_current = |copy: Copied<'t, M>| {
                copy.iter().zip(numbers()).all(|(a, b)| a.get().value().to_bits() == b.to_bits())
            };
            return self.copy_constants(span, len, numbers(), is_current);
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
        let values = self.tape().collect(len, matrix.iter(), |index, entry| {
            Cell::new(M::keep(M::Order::join(entry.number(), Shadows::Each(scalars).tail(index))))
        });
        if let Some(block) = whole {
            let snapshot =
                Snapshot { start: 0, values, filled: Cell::new((0, len)), epoch: self.epoch() };
            block.snapshot.set(Some(self.tape().put(snapshot)));
        }
        values
    }
}
