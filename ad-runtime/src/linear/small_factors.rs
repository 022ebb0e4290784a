//! Cholesky's factor of a small matrix, and small triangular solves. The general rules would spend most
//! of their time allocating.

use super::dense::Triangle;
use crate::formula::block_of;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::real::arithmetic::Div;
use crate::real::{Primitive, slopes};
use crate::shadow::{Cx, Scalar, Source};
use nalgebra::{Dim, Matrix, RawStorage};

/// A matrix on the tape, by column. A constant has no scalars.
#[derive(Clone, Copy)]
pub struct Entries<'t, M: Mode> {
    rows: usize,
    numbers: &'t [Jet<M>],
    scalars: &'t [Scalar<M>],
}

fn quotient<N: Number>(dividend: N, divisor: N) -> N {
    N::evaluate(Div, [dividend, divisor])
}

/// The same for a cotangent, whose zero wins over a zero pivot.
fn share<N: Number>(bar: N, pivot: N) -> N {
    if bar.is_zero() { bar } else { quotient(bar, pivot) }
}

impl<'t, M: Mode> Entries<'t, M> {
    #[inline]
    pub fn of<T: Primitive, R: Dim, C: Dim>(
        cx: Cx<'t, M>,
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
        source: Source<'t, M>,
    ) -> Self {
        let scalars = cx.grid(matrix, source).scalars();
        let tail = |at: usize| scalars.get(at).map_or(M::Order::NO_TAIL, |it| it.tail.get());
        let number = |at, value: &T| M::Order::join(value.number(), tail(at));
        let numbers = cx.tape().collect(matrix.len(), matrix.iter(), number);
        Entries { rows: matrix.nrows(), numbers, scalars }
    }

    pub fn source(mut self, cx: Cx<'t, M>) -> Source<'t, M> {
        match self.scalars.len() {
            0 => Source::CONSTANT,
            len => block_of(cx, &mut self.scalars, len),
        }
    }

    /// A result with these numbers.
    fn with(self, cx: Cx<'t, M>, numbers: &'t [Jet<M>]) -> Self {
        let scalar = |at: usize| Scalar::new(M::Order::tail(numbers[at]));
        Entries { rows: self.rows, numbers, scalars: cx.tape().fill(numbers.len(), scalar) }
    }

    /// The `L` of `L Lᵀ`, from the lower triangle. `value` gives the plain factor's entries, by column.
    pub fn cholesky(self, cx: Cx<'t, M>, value: impl Fn(usize) -> f64) -> Self {
        let (n, l) = (self.rows, cx.tape().fill(self.numbers.len(), |_| Jet::<M>::ZERO));
        for j in 0..n {
            for i in j..n {
                let product = |k: usize| l[k * n + i].guarded_mul(l[k * n + j]);
                let rest = (0..j).fold(self.numbers[j * n + i], |rest, k| rest - product(k));
                l[j * n + i] = match i == j {
                    true => Number::extend(slopes::sqrt, [rest], value(j * n + j)),
                    false => Number::extend(Div, [rest, l[j * n + j]], value(j * n + i)),
                };
            }
        }
        if self.scalars.is_empty() {
            return Entries { numbers: l, ..self };
        }
        let factor = self.with(cx, l);
        cx.event(move || {
            let (l, sums) = (|at: usize| M::keep(factor.numbers[at]), factor.scalars);
            for (j, i) in (0..n).rev().flat_map(|j| (j..n).rev().map(move |i| (j, i))) {
                let mut bar = share(sums[j * n + i].take(), l(j * n + j));
                if i == j {
                    bar = bar.scaled(0.5);
                } else {
                    sums[j * n + j].add(-bar.guarded_mul(l(j * n + i)));
                }
                self.scalars[j * n + i].add(bar);
                for k in 0..j {
                    sums[k * n + i].add(-bar.guarded_mul(l(k * n + j)));
                    sums[k * n + j].add(-bar.guarded_mul(l(k * n + i)));
                }
            }
        });
        factor
    }

    /// `self⁻¹ b`, or `self⁻ᵀ b`, where only the `Lower` or the `Upper` part counts.
    pub fn solve(self, cx: Cx<'t, M>, part: Triangle, is_transposed: bool, b: Self) -> Self {
        let (n, is_forward) = (self.rows, (part == Triangle::Upper) == is_transposed);
        let row = move |step: usize| if is_forward { step } else { n - 1 - step };
        let at = move |i: usize, j: usize| if is_transposed { i * n + j } else { j * n + i };
        let x = cx.tape().fill(b.numbers.len(), |index| b.numbers[index]);
        for column in x.chunks_mut(n.max(1)) {
            for (step, i) in (0..n).map(row).enumerate() {
                let product = |j: usize| self.numbers[at(i, j)].guarded_mul(column[j]);
                let rest = (0..step).map(row).fold(column[i], |rest, j| rest - product(j));
                column[i] = quotient(rest, self.numbers[at(i, i)]);
            }
        }
        if self.scalars.is_empty() && b.scalars.is_empty() {
            return Entries { numbers: x, ..b };
        }
        let x = b.with(cx, x);
        let give = |scalars: &[Scalar<M>], index: usize, bar| {
            scalars.get(index).into_iter().for_each(|scalar| scalar.add(bar));
        };
        cx.event(move || {
            for start in (0..x.numbers.len()).step_by(n.max(1)) {
                for (step, i) in (0..n).map(row).enumerate().rev() {
                    let bar = share(x.scalars[start + i].take(), M::keep(self.numbers[at(i, i)]));
                    give(b.scalars, start + i, bar);
                    for j in (0..=step).map(row) {
                        give(
                            self.scalars,
                            at(i, j),
                            -bar.guarded_mul(M::keep(x.numbers[start + j])),
                        );
                        if j != i {
                            x.scalars[start + j]
                                .add(-bar.guarded_mul(M::keep(self.numbers[at(i, j)])));
                        }
                    }
                }
            }
        });
        x
    }
}
