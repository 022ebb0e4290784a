//! Solves with `CscCholesky`.
//!
//! The factors are never differentiated. Their shadow is that of the matrix's lower triangle, each entry
//! in the slot that L has there. With `ΔA` for those tangents, each step of `x = A⁻¹ (b - ΔA x)` makes one
//! more order right.

use super::products::stored;
use crate::formula::{block_of, constructors};
use crate::linear::Float;
use crate::linear::pointwise::Shadows;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::rules::parts::{Elements, gather};
use crate::shadow::{Cx, Scalar, Source};
use crate::solvers::by_planes;
use crate::structure::carriers;
use crate::tangent::inactive;
use ad_macros::rules;
use nalgebra::{DMatrix, DMatrixView, Dim, Matrix, RawStorage};
use nalgebra_sparse::CscMatrix;
use nalgebra_sparse::factorization::{CholeskyError, CscCholesky};
use nalgebra_sparse::ops::Op;
use nalgebra_sparse::ops::serial::spsolve_csc_lower_triangular;

inactive!([] CholeskyError);
carriers!([T] CscCholesky<T>);

constructors! {
    [T: Float] CscCholesky<T> {
        fn factor(matrix: &'a CscMatrix<T>) -> Result<Self, CholeskyError> = pair {
            |cx, sources| {
                let factors = CscCholesky::factor(matrix);
                let source = match &factors {
                    Ok(factors) => gather(cx, [lower_triangle(cx, matrix, sources[0], factors.l())]),
                    Err(_) => Source::CONSTANT,
                };
                (factors, source)
            }
        };
    }
}

fn lower_triangle<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    matrix: &CscMatrix<T>,
    source: Source<'t, M>,
    factor: &CscMatrix<T>,
) -> Source<'t, M> {
    if source.shadow.link.first().is_none() {
        return Source::CONSTANT;
    }
    let (pattern, mut places) = (matrix.pattern(), factor.pattern().entries());
    let entry = |_| {
        let (column, row) = places.next().expect("there is a place for each entry");
        let found = pattern.lane(column).binary_search(&row);
        found.map_or(Source::CONSTANT, |index| source.part(pattern.major_offsets()[column] + index))
    };
    Elements::build(cx, factor.nnz(), entry).owner()
}

#[rules(SparseCholesky)]
impl<T: Float> CscCholesky<T> {
    fn solve<'a, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        &'a self,
        b: &'a Matrix<T, R, C, S>,
        [this, that]: Sources,
    ) -> DMatrix<T>
    where
        &'a Matrix<T, R, C, S>: Into<DMatrixView<'a, T>>,
    {
        let (x, l) = (self.solve(b), self.l());
        let values = l.values().iter().map(T::number).collect();
        let factor = CscMatrix::try_from_pattern_and_values(l.pattern().clone(), values);
        let scalars = [stored(cx, this, l.nnz()), cx.grid(b, that).scalars()];
        let values = x.iter().map(T::number).collect();
        (x, solution(cx, factor.expect("the pattern is the same"), scalars, values))
    }
}

/// L, and the tangents of A in its pattern. A constant has none.
struct System<N> {
    factor: CscMatrix<f64>,
    changes: Vec<N>,
}

impl<N: Number> System<N> {
    /// Shows `visit` the position of each entry of the lower triangle, and its row and column there and
    /// across the diagonal.
    fn each(&self, mut visit: impl FnMut(usize, usize, usize)) {
        for (k, (column, row)) in
            self.factor.pattern().entries().enumerate().take(self.changes.len())
        {
            visit(k, row, column);
            if row != column {
                visit(k, column, row);
            }
        }
    }

    /// `A⁻¹ (b - ΔA x)`.
    fn step(&self, b: &[N], x: &[N]) -> Vec<N> {
        let mut next = b.to_vec();
        self.each(|k, i, j| next[i] = next[i] - self.changes[k].guarded_mul(x[j]));
        by_planes(&mut next, &|plane| substitute(&self.factor, plane));
        next
    }
}

fn substitute(factor: &CscMatrix<f64>, vector: &mut [f64]) {
    let len = vector.len();
    for side in [Op::NoOp(factor), Op::Transpose(factor)] {
        let column = nalgebra::DMatrixViewMut::from_slice(vector, len, 1);
        spsolve_csc_lower_triangular(side, column).expect("a Cholesky factor is regular");
    }
}

fn solution<'t, M: Mode>(
    cx: Cx<'t, M>,
    factor: CscMatrix<f64>,
    [entries, given]: [&'t [Scalar<M>]; 2],
    values: Vec<f64>,
) -> Source<'t, M> {
    let len = factor.nrows().max(1);
    let changes = entries.iter().map(|entry| M::Order::join(0.0, entry.tail.get())).collect();
    let (system, mut x) = (System { factor, changes }, Vec::with_capacity(values.len()));
    for (column, values) in values.chunks(len).enumerate() {
        let tail = |i| Shadows::Each(given).tail(i + column * len);
        let b = Vec::from_iter((0..len).map(|i| M::Order::join(0.0, tail(i))));
        let mut jets = Vec::from_iter(values.iter().copied().map(Jet::<M>::constant));
        for _ in 0..M::Order::LEVELS {
            let next = system.step(&b, &jets).into_iter().zip(values);
            jets = next.map(|(jet, &value)| M::Order::join(value, M::Order::tail(jet))).collect();
        }
        x.extend(jets);
    }
    let mut outputs = &*cx.tape().fill(x.len(), |index| Scalar::<M>::new(M::Order::tail(x[index])));
    if M::REVERSE {
        let (kept, results) = (cx.tape().own((system, x)), outputs);
        cx.event(move || {
            let (system, x) = &*kept.get();
            for (column, (results, x)) in results.chunks(len).zip(x.chunks(len)).enumerate() {
                let bars = Vec::from_iter(results.iter().map(|result| M::recall(result.bar.get())));
                let zero = vec![Jet::<M>::ZERO; len];
                let pulled = (0..=M::Order::LEVELS).fold(zero, |last, _| system.step(&bars, &last));
                let given = given.iter().skip(column * len);
                given.zip(&pulled).for_each(|(scalar, &bar)| scalar.add(M::keep(bar)));
                system.each(|k, i, j| entries[k].add(M::keep(-pulled[i].guarded_mul(x[j]))));
            }
        });
    }
    block_of(cx, &mut outputs, values.len())
}
