//! The Jacobian of a residual by its unknown, on values alone, and its factors.

use super::body::{Answer, Inputs};
use super::passes::{Body, Columns, Passes};
#[cfg(feature = "sparse")]
use super::sparse::{Rows, Supports, sparse_jacobian};
use crate::mode::Forward;
use crate::order::{Base, Order, WIDTH, WideFirst};
use crate::seeds::{each_float, fill};
use crate::shadow::Source;
use crate::solvers::{Candidate, Factors, Lu, Residual};
use crate::tangent::Tangent;
use crate::tangent::private::{flat_len, is_writable};
use crate::tape::Tape;
use std::marker::PhantomData;

/// Up to this many unknowns, a dense Jacobian costs less than finding a pattern.
#[cfg(feature = "sparse")]
const DENSE: usize = 64;

const WHAT: &str = "the residual of `implicit!`";

/// What a solver has found, beside its residual in the modes that a Jacobian takes.
pub struct Root<X, Y, B> {
    pub(super) solution: X,
    bodies: B,
    residual: PhantomData<Y>,
}

/// The factors, or else the length of a residual that does not fit.
type Factored<'h> = Result<Factors<'h>, usize>;

pub trait Bodies<X: Tangent, Y: Tangent> {
    /// The factors go on `home`. The solution may be moved meanwhile, but it comes back.
    fn factor<'h>(&self, home: &'h Tape, solution: &mut X) -> Factored<'h>;
}

impl<X: Tangent, Y: Tangent, B: Bodies<X, Y>> Root<X, Y, B> {
    #[track_caller]
    pub(super) fn factors<'h>(&mut self, home: &'h Tape) -> Factors<'h> {
        match self.bodies.factor(home, &mut self.solution) {
            Ok(factors) => factors,
            Err(len) => {
                panic!("{WHAT} has {len} floats, but its unknown has {}", flat_len(&self.solution))
            }
        }
    }
}

#[cfg(not(feature = "sparse"))]
pub fn root<X: Tangent, Y: Tangent, C>(solution: X, columns: C) -> Root<X, Y, (C,)>
where
    C: for<'i> Fn(&X, Inputs<'i, Columns, 1>) -> Answer<'i, Columns, Y>,
{
    Root { solution, bodies: (columns,), residual: PhantomData }
}

#[cfg(not(feature = "sparse"))]
impl<X: Tangent, Y: Tangent, C: for<'x> Body<Columns, &'x X, Y>> Bodies<X, Y> for (C,) {
    fn factor<'h>(&self, home: &'h Tape, solution: &mut X) -> Factored<'h> {
        dense(home, solution, &self.0)
    }
}

#[cfg(feature = "sparse")]
pub fn root<X: Tangent, Y: Tangent, C, S, R>(
    solution: X,
    columns: C,
    supports: S,
    rows: R,
) -> Root<X, Y, (C, S, R)>
where
    C: for<'i> Fn(&X, Inputs<'i, Columns, 1>) -> Answer<'i, Columns, Y>,
    S: for<'i> Fn(&X, Inputs<'i, Supports, 1>) -> Answer<'i, Supports, Y>,
    R: for<'i> Fn(&X, Inputs<'i, Rows, 1>) -> Answer<'i, Rows, Y>,
{
    Root { solution, bodies: (columns, supports, rows), residual: PhantomData }
}

#[cfg(feature = "sparse")]
impl<X: Tangent, Y: Tangent, C, S, R> Bodies<X, Y> for (C, S, R)
where
    C: for<'x> Body<Columns, &'x X, Y>,
    S: for<'x> Body<Supports, &'x X, Y>,
    R: for<'x> Body<Rows, &'x X, Y>,
{
    fn factor<'h>(&self, home: &'h Tape, solution: &mut X) -> Factored<'h> {
        let (len, (columns, supports, rows)) = (flat_len(solution), self);
        // For a type that is always small, the other modes are not even compiled.
        if const { is_small::<X>() } {
            return dense(home, solution, columns);
        }
        if len <= DENSE {
            return dense(home, solution, columns);
        }
        let (value, jacobian) = sparse_jacobian(home, &*solution, None, columns, supports, rows);
        if jacobian.nrows() != len {
            return Err(jacobian.nrows());
        }
        let Some(sparse) = ad_sparse::Factors::new(&jacobian) else { return Ok(Factors::Unknown) };
        let entries = jacobian.pattern().entries().zip(jacobian.values());
        let entries = entries.map(|((column, row), &slope)| (row, column, slope));
        let (factors, scratch) = (Factors::Sparse(home.own(sparse)), home.inner());
        Ok(confirmed(factors, entries, Probe { tape: &scratch, solution, value, columns }))
    }
}

#[cfg(feature = "sparse")]
const fn is_small<X: Tangent>() -> bool {
    X::IS_FLOAT || X::IS_FIXED && size_of::<X>() > size_of::<usize>() && size_of::<X>() <= 8 * DENSE
}

fn dense<'h, X: Tangent, Y: Tangent>(
    home: &'h Tape,
    solution: &mut X,
    columns: &impl for<'x> Body<Columns, &'x X, Y>,
) -> Factored<'h> {
    let (len, scratch) = (flat_len(solution), home.inner());
    let (jacobian, mut passes) =
        (scratch.fill(len * len, |_| 0.0), Passes::new(&scratch, &*solution, WHAT));
    for start in (0..len.max(1)).step_by(WIDTH) {
        let axes =
            |input: usize| ((), std::array::from_fn(|lane| f64::from(input == start + lane)));
        passes.push(columns, axes, |row, output| {
            let slots = jacobian.get_mut(row * len + start..(row + 1) * len).unwrap_or_default();
            slots.iter_mut().zip(output.1).for_each(|(slot, slope)| *slot = slope);
        });
    }
    let value = passes.value();
    if flat_len(&value) != len {
        return Err(flat_len(&value));
    }
    let (packed, rows) =
        (home.fill(len * len, |index| jacobian[index]), home.fill(len, |_| Default::default()));
    let Some(lu) = Lu::new(packed, rows, scratch.fill(len, |_| 0.0)) else {
        return Ok(Factors::Unknown);
    };
    let mut indices = (0..len * len).filter(|&index| jacobian[index] != 0.0);
    let entries = scratch.fill(indices.clone().count(), |_| {
        let index = indices.next().expect("they have been counted");
        (index / len, index % len, jacobian[index])
    });
    let entries = entries.iter().copied();
    Ok(confirmed(Factors::Dense(lu), entries, Probe { tape: &scratch, solution, value, columns }))
}

/// The factors, if the solution is a root.
fn confirmed<'h, X: Tangent, Y: Tangent>(
    factors: Factors<'h>,
    entries: impl Iterator<Item = (usize, usize, f64)> + Clone,
    mut probe: Probe<X, Y, impl for<'x> Body<Columns, &'x X, Y>>,
) -> Factors<'h> {
    let tape = probe.tape;
    let (point, residual) = (flat(tape, probe.solution), flat(tape, &probe.value));
    let step = tape.fill(point.len(), |index| residual[index]);
    factors.solve(step, false);
    let candidate = Candidate { point, residual, step, entries };
    if candidate.is_root(tape.fill(point.len(), |_| 0.0), &mut probe) {
        factors
    } else {
        Factors::Unknown
    }
}

fn flat<'t>(tape: &'t Tape, value: &impl Tangent) -> &'t [f64] {
    let floats = tape.fill(flat_len(value), |_| 0.0);
    let mut slots = floats.iter_mut();
    each_float(value, Source::<Forward<Base>>::CONSTANT, |float, _| {
        slots.next().into_iter().for_each(|slot| *slot = float);
    });
    floats
}

/// The residual near the solution. `value` is what it is there.
struct Probe<'p, X, Y, C> {
    tape: &'p Tape,
    solution: &'p mut X,
    value: Y,
    columns: &'p C,
}

impl<X: Tangent, Y: Tangent, C: for<'x> Body<Columns, &'x X, Y>> Residual for Probe<'_, X, Y, C> {
    fn at(&mut self, point: &[f64]) -> Option<Vec<f64>> {
        let original = is_writable(self.solution).then(|| self.solution.to_flat())?;
        self.solution.set_flat(point);
        let mut passes = Passes::new(self.tape, &*self.solution, WHAT);
        passes.push(self.columns, |_| WideFirst::NO_TAIL, |_, _| ());
        let residual = passes.value().to_flat();
        self.solution.set_flat(&original);
        (residual.len() == point.len()).then_some(residual)
    }

    fn epsilon(&self) -> f64 {
        const NO_F32: f64 = 0.1;
        let mut sample = (self.solution.zero_tangent(), self.value.zero_tangent());
        fill(&mut sample, std::iter::repeat(NO_F32));
        let is_wide = sample.to_flat().iter().all(|&float| float == NO_F32);
        if is_wide { f64::EPSILON } else { f32::EPSILON.into() }
    }
}
