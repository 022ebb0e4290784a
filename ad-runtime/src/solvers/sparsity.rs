//! Sparse Jacobians and Hessians: find the pattern, colour it, and take a few directions.

use crate::order::WIDTH;
use crate::tape::large::{HugePages, copy_of_pattern};
use ad_sparse::{Fingerprint, Memory, Plan, Support, Tracing};
use nalgebra_sparse::CscMatrix;
use nalgebra_sparse::pattern::SparsityPattern;

/// A function whose Jacobian is wanted. For a Hessian it is a gradient. Each method is one pass, whose
/// `seed` and `read` get positions in flat order.
pub trait Compressible {
    /// Whether its Jacobian is a Hessian.
    const IS_SYMMETRIC: bool;

    fn inputs(&self) -> usize;
    fn supports(&mut self, seed: impl Fn(usize) -> Support, read: impl FnMut(Support));
    fn columns(&mut self, seed: impl Fn(usize) -> [f64; WIDTH], read: impl FnMut(usize, &[f64]));
    /// `seed` weights the outputs, and `read` gets the slope by each input.
    fn row(&mut self, seed: impl Fn(usize) -> f64, read: impl FnMut(usize, &[f64]));
}

/// The pattern of a sparse Jacobian or Hessian and its colouring, kept from one call to the next.
///
/// Each call checks that the function still has this pattern, and replaces it if not.
///
/// ```
/// use ad_runtime::prelude::*;
///
/// let mut sparsity = Sparsity::default();
/// for x in [vec![1.0; 100], vec![2.0; 100]] {
///     let slopes = sparse_jacobian!(
///         |x: &[f64]| x.windows(2).map(|pair| pair[0] * pair[1]).collect::<Vec<_>>(),
///         &x,
///         reuse = &mut sparsity
///     );
///     assert_eq!((slopes.nnz(), sparsity.colors()), (198, 2));
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sparsity(Option<(Key, Plan)>);

/// What a plan was made for.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Key {
    inputs: usize,
    is_symmetric: bool,
    outputs: Fingerprint,
}

impl Sparsity {
    /// How many directions the last call took, in both modes together. It is zero before the first.
    pub fn colors(&self) -> usize {
        self.0.as_ref().map_or(0, |(_, plan)| plan.columns.count() + plan.rows.count())
    }

    pub(crate) fn matrix<F: Compressible>(
        kept: Option<&mut Self>,
        function: &mut F,
    ) -> CscMatrix<f64> {
        let Some(Sparsity(kept)) = kept else {
            let plan = plan(function);
            return assembled(entries(&plan, function), plan.pattern);
        };
        let mut outputs = Fingerprint::default();
        function.supports(Support::hashed, |output| outputs.add(output));
        let key = Key { inputs: function.inputs(), is_symmetric: F::IS_SYMMETRIC, outputs };
        kept.take_if(|(old, _)| *old != key);
        let (_, plan) = kept.get_or_insert_with(|| (key, plan(function)));
        assembled(entries(plan, function), copy_of_pattern(&plan.pattern))
    }
}

fn plan<F: Compressible>(function: &mut F) -> Plan {
    let mut tracing = Tracing::begin::<HugePages>(function.inputs());
    function.supports(Support::listed, |output| tracing.add(output));
    let rows = tracing.finish();
    if F::IS_SYMMETRIC {
        Plan::hessian::<HugePages>(&rows)
    } else {
        Plan::jacobian::<HugePages>(&rows)
    }
}

fn assembled(entries: Vec<f64>, pattern: SparsityPattern) -> CscMatrix<f64> {
    CscMatrix::try_from_pattern_and_values(pattern, entries).expect("each entry has a value")
}

fn entries(Plan { pattern, columns, rows }: &Plan, function: &mut impl Compressible) -> Vec<f64> {
    let mut entries = HugePages::filled(pattern.nnz(), 0.0);
    for first in (0..columns.count()).step_by(WIDTH) {
        function.columns(
            |input| columns.seed(first, input),
            |output, lanes| columns.scatter(first, output, lanes, &mut entries),
        );
    }
    for colour in 0..rows.count() {
        function.row(
            |output| rows.seed::<1>(colour, output)[0],
            |input, slope| rows.scatter(colour, input, slope, &mut entries),
        );
    }
    entries
}
