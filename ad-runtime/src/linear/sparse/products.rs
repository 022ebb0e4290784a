//! The product of a sparse matrix and a dense one.

use crate::formula::{Combine, block_of, terms};
use crate::linear::pointwise::Shadows;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::real::Primitive;
use crate::real::arithmetic::Mul;
use crate::shadow::{Cx, Scalar, Source};
use nalgebra::{Dim, Matrix, RawStorage};
use nalgebra_sparse::{CscMatrix, CsrMatrix};

/// A stored entry's row, column and value.
type Triplet = (usize, usize, f64);

macro_rules! products {
    ($($matrix:ident)*) => {$(
        terms!([T] $matrix<T>;);

        impl<T: Primitive, R: Dim, C: Dim, S: RawStorage<T, R, C>> Combine<Mul, Matrix<T, R, C, S>>
            for $matrix<T>
        {
            fn combine<'t, M: Mode>(
                &self,
                dense: &Matrix<T, R, C, S>,
                cx: Cx<'t, M>,
                [left, right]: [Source<'t, M>; 2],
            ) -> Source<'t, M> {
                if self.ncols() != dense.nrows() {
                    return Source::CONSTANT;
                }
                let triplets = self.triplet_iter().map(|(i, j, entry)| (i, j, entry.number()));
                let (shape, operand) = ([self.nrows(), self.ncols(), dense.ncols()], cx.stream(dense, right));
                let scalars = [stored(cx, left, self.nnz()), cx.grid(dense, right).scalars()];
                product(cx, shape, triplets.collect(), operand.jets().collect(), scalars)
            }
        }
    )*};
}
products!(CscMatrix CsrMatrix);

/// The scalars of the stored entries. A constant has none.
pub(super) fn stored<'t, M: Mode>(
    cx: Cx<'t, M>,
    matrix: Source<'t, M>,
    len: usize,
) -> &'t [Scalar<M>] {
    cx.reserve(matrix, len).map_or(&[], |first| &first.block.scalars.get()[first.index..][..len])
}

fn product<'t, M: Mode>(
    cx: Cx<'t, M>,
    [rows, inner, columns]: [usize; 3],
    triplets: Vec<Triplet>,
    dense: Vec<Jet<M>>,
    [entries, operands]: [&'t [Scalar<M>]; 2],
) -> Source<'t, M> {
    if entries.is_empty() && operands.is_empty() {
        return Source::CONSTANT;
    }
    let jet = |(k, (i, j, value))| (i, j, M::Order::join(value, Shadows::Each(entries).tail(k)));
    let terms = Vec::from_iter(triplets.into_iter().enumerate().map(jet));
    let mut sums = vec![Jet::<M>::ZERO; rows * columns];
    for column in (0..columns).filter(|_| M::Order::LEVELS > 0) {
        for &(i, j, entry) in &terms {
            let sum = &mut sums[i + column * rows];
            *sum = *sum + entry.guarded_mul(dense[j + column * inner]);
        }
    }
    let mut outputs =
        &*cx.tape().fill(sums.len(), |index| Scalar::<M>::new(M::Order::tail(sums[index])));
    if M::REVERSE {
        let terms =
            cx.tape().collect(terms.len(), terms.iter(), |_, &(i, j, a)| (i, j, M::keep(a)));
        let kept = if entries.is_empty() { 0 } else { dense.len() };
        let (dense, results) = (&*cx.tape().fill(kept, |index| M::keep(dense[index])), outputs);
        cx.event(move || {
            for (column, bars) in results.chunks_exact(rows.max(1)).enumerate() {
                for (k, &(i, j, entry)) in terms.iter().enumerate() {
                    let (bar, position) = (bars[i].bar.get(), j + column * inner);
                    if let Some(scalar) = entries.get(k) {
                        scalar.add(bar.guarded_mul(dense[position]));
                    }
                    if let Some(scalar) = operands.get(position) {
                        scalar.add(bar.guarded_mul(entry));
                    }
                }
            }
        });
    }
    block_of(cx, &mut outputs, sums.len())
}
