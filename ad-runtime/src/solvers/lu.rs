//! The factors of a Jacobian, which solve for numbers of any order.

use crate::number::Number;
#[cfg(feature = "sparse")]
use crate::tape::Owned;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Factors<'a> {
    Dense(Lu<'a>),
    #[cfg(feature = "sparse")]
    Sparse(Owned<'a, ad_sparse::Factors>),
    /// There is no derivative, so every solution is NaN.
    Unknown,
}

impl Factors<'_> {
    /// Overwrites a right-hand side with the solution.
    pub fn solve<N: Number>(self, vector: &mut [N], is_transposed: bool) {
        match self {
            Factors::Dense(lu) => lu.solve(vector, is_transposed),
            #[cfg(feature = "sparse")]
            Factors::Sparse(sparse) => super::by_planes(vector, &|plane| {
                if plane.iter().any(|&entry| entry != 0.0) {
                    sparse.get().solve(plane, is_transposed);
                }
            }),
            Factors::Unknown => {
                let total = vector.iter().fold(N::ZERO, |total, &entry| total + entry);
                vector.fill(total.scaled(f64::NAN));
            }
        }
    }
}

/// A dense LU in borrowed memory, so that a small system allocates nothing.
#[derive(Clone, Copy)]
pub struct Lu<'a> {
    /// By row. The unit diagonal of L is left out.
    packed: &'a [f64],
    rows: &'a [Row],
}

/// What a dense LU keeps beside each row.
#[derive(Clone, Copy, Default)]
pub struct Row {
    /// The row that its step has swapped with it.
    swap: usize,
    /// Its entries before `start` and from `end` on are zero.
    start: usize,
    end: usize,
}

impl<'a> Lu<'a> {
    /// Factors a square matrix that is stored by row, unless it is singular. `sizes` is scratch.
    pub fn new(matrix: &'a mut [f64], rows: &'a mut [Row], sizes: &mut [f64]) -> Option<Self> {
        let len = rows.len();
        for ((size, row), entries) in
            sizes.iter_mut().zip(&mut *rows).zip(matrix.chunks_exact(len.max(1)))
        {
            row.start = entries.iter().position(|&entry| entry != 0.0)?;
            row.end = entries.iter().rposition(|&entry| entry != 0.0)? + 1;
            *size = entries[row.start..row.end].iter().map(|entry| entry.abs()).sum();
        }
        if !sizes.iter().all(|size| size.is_finite()) {
            return None;
        }
        for step in 0..len {
            let best = pivot(matrix, rows, sizes, step)?;
            let (above, below) = matrix.split_at_mut((step + 1) * len);
            let own = &mut above[step * len..];
            if best != step {
                own.swap_with_slice(&mut below[(best - step - 1) * len..][..len]);
                sizes.swap(step, best);
                rows.swap(step, best);
            }
            rows[step].swap = best;
            let (pivot, end) = (own[step], rows[step].end);
            for (entries, row) in below.chunks_exact_mut(len).zip(&mut rows[step + 1..]) {
                if entries[step] != 0.0 {
                    let factor = entries[step] / pivot;
                    (entries[step], row.end) = (factor, row.end.max(end));
                    let pairs = entries[step + 1..end].iter_mut().zip(&own[step + 1..end]);
                    pairs.for_each(|(entry, u)| *entry -= factor * u);
                }
            }
        }
        Some(Lu { packed: matrix, rows })
    }

    fn solve<N: Number>(self, vector: &mut [N], is_transposed: bool) {
        let len = self.rows.len();
        let swaps = self.rows.iter().map(|row| row.swap).enumerate();
        let inverse = |i: usize| self.packed[i * len + i].recip();
        let reduced = |vector: &[N], i, columns| {
            self.terms::<N>(i, columns)
                .fold(vector[i], |rest, (j, entry)| rest - vector[j].scaled(entry))
        };
        let spread = |vector: &mut [N], i: usize, columns| {
            let known = vector[i];
            self.terms::<N>(i, columns)
                .for_each(|(j, entry)| vector[j] = vector[j] - known.scaled(entry));
        };
        if is_transposed {
            for i in 0..len {
                vector[i] = vector[i].scaled(inverse(i));
                spread(vector, i, i + 1..len);
            }
            (0..len).rev().for_each(|i| spread(vector, i, 0..i));
            swaps.rev().for_each(|(step, row)| vector.swap(step, row));
        } else {
            swaps.for_each(|(step, row)| vector.swap(step, row));
            (0..len).for_each(|i| vector[i] = reduced(vector, i, 0..i));
            (0..len)
                .rev()
                .for_each(|i| vector[i] = reduced(vector, i, i + 1..len).scaled(inverse(i)));
        }
    }

    /// The entries of a row in some columns. A zero stops an infinite tangent, but it still belongs to a pattern.
    fn terms<N: Number>(
        self,
        row: usize,
        columns: Range<usize>,
    ) -> impl Iterator<Item = (usize, f64)> {
        let (len, Row { start, end, .. }) = (self.rows.len(), self.rows[row]);
        let columns =
            if N::IS_TRACED { columns } else { columns.start.max(start)..columns.end.min(end) };
        let entries = &self.packed[row * len..][..len];
        columns.map(|j| (j, entries[j])).filter(|term| N::IS_TRACED || term.1 != 0.0)
    }
}

/// The row whose entry is largest for its size. An entry that is no more than the
/// rounding of the terms that cancelled in it becomes zero, which takes no units to tell.
fn pivot(matrix: &mut [f64], rows: &[Row], sizes: &[f64], step: usize) -> Option<usize> {
    let len = sizes.len();
    loop {
        let entries = (step..len).map(|row| (row, matrix[row * len + step].abs()));
        let ratios =
            entries.filter(|entry| entry.1 != 0.0).map(|(row, entry)| (row, entry / sizes[row]));
        let (best, _) = ratios.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 > 0.0)?;
        let terms = (rows[best].start..step)
            .map(|j| (matrix[best * len + j] * matrix[j * len + step]).abs());
        let rounding = terms.sum::<f64>() * 8.0 * len as f64 * f64::EPSILON;
        if matrix[best * len + step].abs() > rounding {
            return Some(best);
        }
        matrix[best * len + step] = 0.0;
    }
}
