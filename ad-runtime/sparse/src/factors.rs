//! faer's sparse factorisations, with a test for singular matrices that holds in any units.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::solvers::SolveCore;
use faer::sparse::linalg::LuError;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::lu::{
    LuRef, LuSymbolicParams, NumericLu, SymbolicLu, factorize_symbolic_lu,
};
use faer::sparse::linalg::solvers::Llt;
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Conj, MatMut, Par, Side};
use nalgebra_sparse::CscMatrix;

/// A matrix counts as singular if its inverse magnifies a vector this much, after scaling.
const SINGULAR: f64 = 1.0 / (64.0 * f64::EPSILON);

/// A long row fills the factors if it is a pivot early on, so it is scaled down by this much more.
const DEMOTION: f64 = 1.0 / (1 << 20) as f64;

const MEMORY: &str = "the sparse factors fit in memory";

pub struct Factors {
    kind: Kind,
    row_scales: Vec<f64>,
    column_scales: Vec<f64>,
}

enum Kind {
    Cholesky(Llt<usize, f64>),
    Lu(Box<(SymbolicLu<usize>, NumericLu<usize, f64>)>),
}

impl Factors {
    /// `None` if the square matrix is singular, or has an entry that is not finite.
    pub fn new(matrix: &CscMatrix<f64>) -> Option<Factors> {
        let (rows, columns) = scales(matrix)?;
        let mut probe = Vec::from_iter((0..rows.len()).map(|row| irregular(row) / rows[row]));
        let factors = Factors::cholesky(matrix).or_else(|| Factors::lu(matrix, rows, &columns))?;
        factors.solve(&mut probe, false);
        probe.iter().zip(columns).all(|(x, scale)| x.abs() < SINGULAR * scale).then_some(factors)
    }

    /// For a matrix that is symmetric to rounding, and definite. It needs no pivots, so it fills in less.
    fn cholesky(matrix: &CscMatrix<f64>) -> Option<Factors> {
        let turned = matrix.transpose();
        let is_same = |(a, b): (&f64, &f64)| (a - b).abs() <= 4.0 * f64::EPSILON * a.abs();
        if turned.pattern() != matrix.pattern()
            || !matrix.values().iter().zip(turned.values()).all(is_same)
        {
            return None;
        }
        let sign = matrix.get_entry(0, 0)?.into_value().signum();
        let (row_scales, column_scales) = (vec![sign; matrix.nrows()], vec![1.0; matrix.nrows()]);
        let entries = scaled(matrix, &row_scales, &column_scales);
        let factor =
            SparseColMatRef::new(pattern(matrix), &entries).sp_cholesky(Side::Lower).ok()?;
        Some(Factors { kind: Kind::Cholesky(factor), row_scales, column_scales })
    }

    fn lu(matrix: &CscMatrix<f64>, mut row_scales: Vec<f64>, columns: &[f64]) -> Option<Factors> {
        let (len, mut parameters) = (matrix.nrows(), LuSymbolicParams::default());
        let longest = 10 * len.isqrt().max(matrix.nnz() / len.max(1));
        parameters.colamd_params.dense_row = longest as f64 / len as f64;
        parameters.colamd_params.dense_col = longest as f64 / len as f64;
        if demote_long_rows(matrix, longest, &mut row_scales) {
            // Supernodes have room for any order of pivots, and with a full row that is dense.
            parameters.supernodal_flop_ratio_threshold = SupernodalThreshold::FORCE_SIMPLICIAL;
        }
        let (pattern, entries) = (pattern(matrix), scaled(matrix, &row_scales, columns));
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
        let kind = Kind::Lu(Box::new((symbolic, numeric)));
        Some(Factors { kind, row_scales, column_scales: columns.to_vec() })
    }

    /// Overwrites a right-hand side with the solution.
    pub fn solve(&self, vector: &mut [f64], is_transposed: bool) {
        let (rows, columns, len) = (&self.row_scales, &self.column_scales, vector.len());
        let (before, after) = if is_transposed { (columns, rows) } else { (rows, columns) };
        vector.iter_mut().zip(before).for_each(|(entry, scale)| *entry *= scale);
        let column = MatMut::from_column_major_slice_mut(vector, len, 1);
        match &self.kind {
            Kind::Cholesky(factor) => factor.solve_in_place_with_conj(Conj::No, column),
            Kind::Lu(both) => {
                let (symbolic, lu) = (&both.0, LuRef::new_unchecked(&both.0, &both.1));
                let room = symbolic.solve_in_place_scratch::<f64>(1, Par::Seq);
                let room = room.or(symbolic.solve_transpose_in_place_scratch::<f64>(1, Par::Seq));
                let mut room = MemBuffer::new(room);
                let stack = MemStack::new(&mut room);
                if is_transposed {
                    lu.solve_transpose_in_place_with_conj(Conj::No, column, Par::Seq, stack);
                } else {
                    lu.solve_in_place_with_conj(Conj::No, column, Par::Seq, stack);
                }
            }
        }
        vector.iter_mut().zip(after).for_each(|(entry, scale)| *entry *= scale);
    }
}

fn pattern(matrix: &CscMatrix<f64>) -> SymbolicSparseColMatRef<'_, usize> {
    let (len, offsets) = (matrix.nrows(), matrix.col_offsets());
    SymbolicSparseColMatRef::new_checked(len, len, offsets, None, matrix.row_indices())
}

fn scaled(matrix: &CscMatrix<f64>, rows: &[f64], columns: &[f64]) -> Vec<f64> {
    matrix.triplet_iter().map(|(i, j, entry)| rows[i] * entry * columns[j]).collect()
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
