//! faer's sparse LU, of a matrix whose rows and columns have been scaled to about one.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::LuError;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::lu::{
    LuRef, LuSymbolicParams, NumericLu, SymbolicLu, factorize_symbolic_lu,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Conj, MatMut, Par};
use nalgebra_sparse::CscMatrix;

/// A matrix counts as singular if its inverse magnifies a vector this much, after scaling.
const SINGULAR: f64 = 1.0 / (64.0 * f64::EPSILON);

/// A long row fills the factors if it is a pivot early on, so it is scaled down by this much more.
const DEMOTION: f64 = 1.0 / (1 << 20) as f64;

const MEMORY: &str = "the sparse factors fit in memory";

pub struct Lu {
    symbolic: SymbolicLu<usize>,
    numeric: NumericLu<usize, f64>,
    row_scales: Vec<f64>,
    column_scales: Vec<f64>,
}

impl Lu {
    /// `None` if the square matrix is singular, or has an entry that is not finite.
    pub fn new(matrix: &CscMatrix<f64>) -> Option<Lu> {
        let len = matrix.nrows();
        let (mut row_scales, column_scales) = scales(matrix)?;
        let mut probe = Vec::from_iter((0..len).map(|row| irregular(row) / row_scales[row]));
        let longest = 10 * len.isqrt().max(matrix.nnz() / len.max(1));
        let has_long_rows = demote_long_rows(matrix, longest, &mut row_scales);
        let entries = matrix.triplet_iter();
        let entries =
            Vec::from_iter(entries.map(|(i, j, entry)| row_scales[i] * entry * column_scales[j]));

        let (offsets, indices) = (matrix.col_offsets(), matrix.row_indices());
        let pattern = SymbolicSparseColMatRef::new_checked(len, len, offsets, None, indices);
        let mut parameters = LuSymbolicParams::default();
        parameters.colamd_params.dense_row = longest as f64 / len as f64;
        parameters.colamd_params.dense_col = longest as f64 / len as f64;
        if has_long_rows {
            // Supernodes have room for any order of pivots, and with a full row that is dense.
            parameters.supernodal_flop_ratio_threshold = SupernodalThreshold::FORCE_SIMPLICIAL;
        }
        let symbolic = factorize_symbolic_lu(pattern, parameters).expect(MEMORY);
        let (mut numeric, scaled) = (NumericLu::new(), SparseColMatRef::new(pattern, &entries));
        let room = symbolic.factorize_numeric_lu_scratch::<f64>(Par::Seq, Default::default());
        let mut room = MemBuffer::new(room);
        let stack = MemStack::new(&mut room);
        match symbolic.factorize_numeric_lu(
            &mut numeric,
            scaled,
            Par::Seq,
            stack,
            Default::default(),
        ) {
            Err(LuError::SymbolicSingular { .. }) => return None,
            outcome => _ = outcome.expect(MEMORY),
        }

        let lu = Lu { symbolic, numeric, row_scales, column_scales };
        lu.solve(&mut probe, false);
        probe
            .iter()
            .zip(&lu.column_scales)
            .all(|(x, scale)| x.abs() < SINGULAR * scale)
            .then_some(lu)
    }

    /// Overwrites a right-hand side with the solution.
    pub fn solve(&self, vector: &mut [f64], is_transposed: bool) {
        let (rows, columns, len) = (&self.row_scales, &self.column_scales, vector.len());
        let (before, after) = if is_transposed { (columns, rows) } else { (rows, columns) };
        vector.iter_mut().zip(before).for_each(|(entry, scale)| *entry *= scale);
        let lu = LuRef::new_unchecked(&self.symbolic, &self.numeric);
        let column = MatMut::from_column_major_slice_mut(vector, len, 1);
        if is_transposed {
            let room = self.symbolic.solve_transpose_in_place_scratch::<f64>(1, Par::Seq);
            let mut room = MemBuffer::new(room);
            lu.solve_transpose_in_place_with_conj(
                Conj::No,
                column,
                Par::Seq,
                MemStack::new(&mut room),
            );
        } else {
            let mut room = MemBuffer::new(self.symbolic.solve_in_place_scratch::<f64>(1, Par::Seq));
            lu.solve_in_place_with_conj(Conj::No, column, Par::Seq, MemStack::new(&mut room));
        }
        vector.iter_mut().zip(after).for_each(|(entry, scale)| *entry *= scale);
    }
}

/// A number from a half to one, in no order that a null vector is likely to share.
fn irregular(index: usize) -> f64 {
    1.0 - f64::from((index as u32).wrapping_mul(0x9e37_79b9)) / f64::from(u32::MAX) / 2.0
}

/// Powers of two for the rows and the columns, which take the units out of the entries.
fn scales(matrix: &CscMatrix<f64>) -> Option<(Vec<f64>, Vec<f64>)> {
    const ROUNDS: usize = 3;
    let (mut rows, mut columns) = (vec![1.0; matrix.nrows()], vec![1.0; matrix.ncols()]);
    let inverse = |size: f64| size.is_normal().then(|| (-size.log2().round()).exp2());
    for _ in 0..ROUNDS {
        rows.fill(0.0);
        matrix.triplet_iter().for_each(|(i, j, entry)| rows[i] += entry.abs() * columns[j]);
        rows = rows.into_iter().map(inverse).collect::<Option<_>>()?;
        columns.fill(0.0);
        matrix.triplet_iter().for_each(|(i, j, entry)| columns[j] += entry.abs() * rows[i]);
        columns = columns.into_iter().map(inverse).collect::<Option<_>>()?;
    }
    Some((rows, columns))
}

/// Returns whether any row has more entries than `limit`.
fn demote_long_rows(matrix: &CscMatrix<f64>, limit: usize, scales: &mut [f64]) -> bool {
    let mut lengths = vec![0_usize; matrix.nrows()];
    matrix.row_indices().iter().for_each(|&row| lengths[row] += 1);
    let long = scales.iter_mut().zip(lengths).filter(|(_, len)| *len > limit);
    long.map(|(scale, _)| *scale *= DEMOTION).count() > 0
}
