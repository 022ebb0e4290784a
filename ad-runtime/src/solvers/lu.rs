//! The factors of a Jacobian, which solve for numbers of any order.

use crate::number::Number;
#[cfg(feature = "sparse")]
use crate::tape::Owned;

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
    /// The row that each step has swapped with its own.
    swaps: &'a [usize],
}

impl<'a> Lu<'a> {
    /// Factors a square matrix that is stored by row, unless it is singular. `sizes` is scratch.
    pub fn new(matrix: &'a mut [f64], swaps: &'a mut [usize], sizes: &mut [f64]) -> Option<Self> {
        let len = swaps.len();
        for (size, row) in sizes.iter_mut().zip(matrix.chunks_exact(len.max(1))) {
            *size = row.iter().map(|entry| entry.abs()).sum();
        }
        if !sizes.iter().all(|size| size.is_finite() && *size > 0.0) {
            return None;
        }
        for step in 0..len {
            let best = pivot(matrix, sizes, step)?;
            swaps[step] = best;
            sizes.swap(step, best);
            (0..len).for_each(|column| matrix.swap(step * len + column, best * len + column));
            let (above, below) = matrix.split_at_mut((step + 1) * len);
            let (pivot, rest) = (above[step * len + step], &above[step * len + step + 1..]);
            for row in below.chunks_exact_mut(len).filter(|row| row[step] != 0.0) {
                row[step] /= pivot;
                let factor = row[step];
                row[step + 1..].iter_mut().zip(rest).for_each(|(entry, u)| *entry -= factor * u);
            }
        }
        Some(Lu { packed: matrix, swaps })
    }

    fn solve<N: Number>(self, vector: &mut [N], is_transposed: bool) {
        let len = self.swaps.len();
        let at = |i, j| self.packed[if is_transposed { j * len + i } else { i * len + j }];
        let substitute = |vector: &mut [N], i: usize, known: std::ops::Range<usize>, divides| {
            // A zero stops an infinite tangent, but it still belongs to a pattern.
            let known = known.filter(|&j| N::IS_TRACED || at(i, j) != 0.0);
            let rest = known.fold(vector[i], |rest, j| rest - vector[j].scaled(at(i, j)));
            vector[i] = if divides { rest.scaled(at(i, i).recip()) } else { rest };
        };
        let swaps = self.swaps.iter().copied().enumerate();
        if !is_transposed {
            swaps.clone().for_each(|(step, row)| vector.swap(step, row));
        }
        (0..len).for_each(|i| substitute(vector, i, 0..i, is_transposed));
        (0..len).rev().for_each(|i| substitute(vector, i, i + 1..len, !is_transposed));
        if is_transposed {
            swaps.rev().for_each(|(step, row)| vector.swap(step, row));
        }
    }
}

/// The row whose entry is largest for its size. An entry that is no more than the
/// rounding of the terms that cancelled in it becomes zero, which takes no units to tell.
fn pivot(matrix: &mut [f64], sizes: &[f64], step: usize) -> Option<usize> {
    let len = sizes.len();
    loop {
        let ratios = (step..len).map(|row| (row, matrix[row * len + step].abs() / sizes[row]));
        let (best, _) = ratios.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 > 0.0)?;
        let terms = (0..step).map(|j| (matrix[best * len + j] * matrix[j * len + step]).abs());
        let rounding = terms.sum::<f64>() * 8.0 * len as f64 * f64::EPSILON;
        if matrix[best * len + step].abs() > rounding {
            return Some(best);
        }
        matrix[best * len + step] = 0.0;
    }
}
