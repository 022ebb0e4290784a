//! The sparse operators in plain code. Their bodies come in each mode that `solvers` may ask for.

use super::arguments::{Infallible, Repeatable};
use super::body::{Answer, Inputs};
use super::passes::{Body, Columns, Passes};
use crate::mode::{Forward, Mode, Reverse};
use crate::number::{CurvatureOnly, Number};
use crate::order::{Base, Traced, WIDTH, WideFirst};
use crate::solvers::{Compressible, Sparsity};
use crate::tangent::Tangent;
use crate::tangent::private::flat_len;
use crate::tape::Tape;
use ad_sparse::Support;
use nalgebra_sparse::CscMatrix;

pub(super) type Supports = Forward<Traced>;
pub(super) type Rows = Reverse<Base>;

/// The passes of a body, beside its closures.
struct Jacobian<'t, X, Y, B>(Passes<'t, X, Y>, B);
struct Hessian<'t, X, B>(Passes<'t, X, f64>, B);

impl<X: Repeatable, Y: Tangent, C, S, R> Compressible for Jacobian<'_, X, Y, (C, S, R)>
where
    C: Body<Columns, X, Y>,
    S: Body<Supports, X, Y>,
    R: Body<Rows, X, Y>,
{
    const IS_SYMMETRIC: bool = false;

    fn inputs(&self) -> usize {
        flat_len(&self.0.at)
    }

    fn supports(&mut self, seed: impl Fn(usize) -> Support, mut read: impl FnMut(Support)) {
        self.0.push(&self.1.1, seed, |_, output| read(output.1));
    }

    fn columns(
        &mut self,
        seed: impl Fn(usize) -> [f64; WIDTH],
        mut read: impl FnMut(usize, &[f64]),
    ) {
        self.0.push(&self.1.0, |input| ((), seed(input)), |row, output| read(row, &output.1));
    }

    fn row(&mut self, seed: impl Fn(usize) -> f64, mut read: impl FnMut(usize, &[f64])) {
        self.0.pull(&self.1.2, |_| (), seed, |column, bar| read(column, &[bar]));
    }
}

impl<X: Repeatable, C, S> Compressible for Hessian<'_, X, (C, S)>
where
    C: Body<Reverse<WideFirst>, X, f64>,
    S: Body<Reverse<Traced>, X, f64>,
{
    const IS_SYMMETRIC: bool = true;

    fn inputs(&self) -> usize {
        flat_len(&self.0.at)
    }

    fn supports(&mut self, seed: impl Fn(usize) -> Support, mut read: impl FnMut(Support)) {
        self.0.pull(&self.1.1, seed, |_| Number::constant(1.0), |_, bar| read(bar.1));
    }

    fn columns(
        &mut self,
        seed: impl Fn(usize) -> [f64; WIDTH],
        mut read: impl FnMut(usize, &[f64]),
    ) {
        let (seed, one) = (|input| ((), seed(input)), |_| Number::constant(1.0));
        self.0.pull(&self.1.0, seed, one, |row, bar| read(row, &bar.1));
    }

    fn row(&mut self, _: impl Fn(usize) -> f64, _: impl FnMut(usize, &[f64])) {
        unreachable!("a Hessian's plan has only columns");
    }
}

pub fn sparse_jacobian<X: Repeatable, Y: Tangent>(
    tape: &Tape,
    at: X,
    reuse: Option<&mut Sparsity>,
    columns: impl for<'i> Fn(X, Inputs<'i, Columns, 1>) -> Answer<'i, Columns, Y>,
    supports: impl for<'i> Fn(X, Inputs<'i, Supports, 1>) -> Answer<'i, Supports, Y>,
    rows: impl for<'i> Fn(X, Inputs<'i, Rows, 1>) -> Answer<'i, Rows, Y>,
) -> (Y, CscMatrix<f64>) {
    let passes = Passes::new(tape, at, "the body of a Jacobian");
    let mut function = Jacobian(passes, (columns, supports, rows));
    let matrix = Sparsity::matrix(reuse, &mut function);
    (function.0.value(), matrix)
}

pub fn sparse_hessian<X: Repeatable, Y: Infallible>(
    tape: &Tape,
    at: X,
    reuse: Option<&mut Sparsity>,
    columns: impl for<'i> Fn(X, Inputs<'i, Reverse<WideFirst>, 1>) -> Answer<'i, Reverse<WideFirst>, Y>,
    supports: impl for<'i> Fn(X, Inputs<'i, Reverse<Traced>, 1>) -> Answer<'i, Reverse<Traced>, Y>,
) -> (f64, CscMatrix<f64>) {
    let _curvature = CurvatureOnly::begin();
    let passes = Passes::new(tape, at, "the body of a Hessian");
    let mut function = Hessian(passes, (loss(columns), loss(supports)));
    let matrix = Sparsity::matrix(reuse, &mut function);
    (function.0.value(), matrix)
}

/// The body, with only the float to differentiate as its value.
fn loss<M: Mode, X, Y: Infallible>(
    body: impl Body<M, X, Y>,
) -> impl for<'i> Fn(X, Inputs<'i, M, 1>) -> Answer<'i, M, f64> {
    move |at, inputs| {
        let (value, source) = body(at, inputs);
        (value.level().unwrap_or(f64::NAN), value.loss(source))
    }
}
