//! Matrix-level rules. They work on whole matrices of `f64`, with one more for each tangent, so they
//! are the same code at every order and get the speed of a tuned product.

mod analytic;
mod clusters;
mod determinant;
mod factors;
mod jet;
mod polar;
mod repeated;
mod sharing;
mod solve;
mod spectra;

pub use analytic::Analytic;
pub use clusters::Clusters;
pub use determinant::Determinant;
pub use factors::{CholeskyFactor, LuFactors, QrFactors};
pub use jet::{Dense, Plain, Triangle, sum_of_products};
pub use polar::Polar;
pub use repeated::{Repeated, Weights};
pub use sharing::shared_plain;
pub use solve::{Lu, Solve, Solver};
pub use spectra::{Eigen, PseudoInverse, Recomposition, Singular, Truncation};

use crate::formula::block_of;
use crate::mode::{Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::real::Primitive;
use crate::shadow::{Cx, Scalar, Source};
use nalgebra::{Dim, Matrix, RawStorage};
use std::array::from_fn;
use std::rc::Rc;

/// A function from `I` matrices `x` to `O` matrices `y`.
pub trait Rule<const I: usize, const O: usize>: 'static {
    fn push(&self, x: &[Dense; I], y: &[Dense; O], tangents: [Dense; I]) -> [Dense; O];

    /// An input that needs no cotangent may get an empty matrix.
    fn pull(&self, x: &[Dense; I], y: &[Dense; O], bars: [Dense; O]) -> [Dense; I];

    /// Extends the known plain outputs with their tangents.
    fn extend(&self, x: &[Dense; I], values: [Dense; O]) -> [Dense; O] {
        let Some(width) = x.iter().find_map(Dense::width) else { return values };
        let lower = x.each_ref().map(Dense::lower);
        let y = self.extend(&lower, values);
        let push = |lane| {
            let tangents = x.each_ref().map(|input| input.lane(lane));
            let is_still = tangents.iter().all(Dense::is_zero);
            if is_still { y.each_ref().map(Dense::zeros) } else { self.push(&lower, &y, tangents) }
        };
        let lanes: Vec<_> = (0..width).map(push).collect();
        from_fn(|index| Dense::dual(y[index].clone(), lanes.iter().map(|lane| lane[index].clone())))
    }
}

/// A matrix and the scalars of its entries. A constant has none.
pub struct Node<'t, M: Mode> {
    pub numbers: Dense,
    pub scalars: &'t [Scalar<M>],
}

impl<'t, M: Mode> Node<'t, M> {
    pub fn constant(value: Plain) -> Self {
        Node { numbers: value.into(), scalars: &[] }
    }

    /// The shadow of an owned matrix with these entries.
    pub fn source(&self, cx: Cx<'t, M>) -> Source<'t, M> {
        let mut scalars = self.scalars;
        if scalars.is_empty() {
            Source::CONSTANT
        } else {
            block_of(cx, &mut scalars, self.scalars.len())
        }
    }
}

pub fn plain(rows: usize, columns: usize) -> Plain {
    // nalgebra's `zeros` writes one entry at a time.
    Plain::from_vec(rows, columns, vec![0.0; rows * columns])
}

pub fn widened<T: Primitive, R: Dim, C: Dim>(
    matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
) -> Plain {
    let (rows, columns) = matrix.shape();
    let mut entries = Vec::with_capacity(matrix.len());
    (0..columns).for_each(|j| entries.extend((0..rows).map(|i| matrix[(i, j)].number())));
    Plain::from_vec(rows, columns, entries)
}

impl<'t, M: Mode> Cx<'t, M> {
    pub(super) fn node<T: Primitive, R: Dim, C: Dim>(
        self,
        matrix: &Matrix<T, R, C, impl RawStorage<T, R, C>>,
        source: Source<'t, M>,
    ) -> Node<'t, M> {
        let (values, scalars) = (widened(matrix), self.grid(matrix, source).scalars());
        if scalars.is_empty() || M::Order::LEVELS == 0 {
            let numbers = if M::REVERSE { shared_plain(values) } else { values.into() };
            return Node { numbers, scalars };
        }
        let jets = values
            .iter()
            .zip(scalars)
            .map(|(&value, scalar)| M::Order::join(value, scalar.tail.get()));
        Node { numbers: Dense::from_numbers(values.shape(), jets.collect()), scalars }
    }

    /// The outputs of a rule, whose plain `values` are known.
    pub(super) fn by_rule<const I: usize, const O: usize>(
        self,
        rule: impl Rule<I, O>,
        inputs: [&Node<'t, M>; I],
        values: [Plain; O],
    ) -> [Node<'t, M>; O] {
        self.by_any_rule(Rc::new(rule), inputs, values)
    }

    /// It is compiled once for all the rules with this many inputs and outputs.
    fn by_any_rule<const I: usize, const O: usize>(
        self,
        rule: Rc<dyn Rule<I, O>>,
        inputs: [&Node<'t, M>; I],
        values: [Plain; O],
    ) -> [Node<'t, M>; O] {
        if inputs.iter().all(|input| input.scalars.is_empty()) {
            return values.map(Node::constant);
        }
        let x = inputs.map(|input| input.numbers.clone());
        let y = rule.extend(&x, values.map(Dense::from));
        let outputs = y.each_ref().map(|output| -> &'t [Scalar<M>] {
            if M::Order::LEVELS == 0 {
                return self.tape().fill(output.value().len(), Scalar::zero_at);
            }
            let jets = output.numbers::<Jet<M>>();
            self.tape().fill(jets.len(), |index| Scalar::new(M::Order::tail(jets[index])))
        });
        if M::REVERSE {
            let (kept, inputs) =
                (self.tape().own((rule, x, y.clone())), inputs.map(|input| input.scalars));
            self.event(move || {
                let (rule, x, y) = &*kept.get();
                let bars = from_fn(|index| {
                    let bars = outputs[index].iter().map(|scalar| scalar.bar.get());
                    Dense::from_numbers(y[index].shape(), bars.collect())
                });
                if !bars.iter().all(Dense::is_zero) {
                    inputs
                        .iter()
                        .zip(rule.pull(x, y, bars))
                        .for_each(|(scalars, bars)| give(scalars, &bars));
                }
            });
        }
        if const { Jet::<M>::IS_TRACED } {
            self.couple(inputs.map(|input| input.scalars), outputs);
        }
        from_fn(|index| Node { numbers: y[index].clone(), scalars: outputs[index] })
    }

    /// A rule sees plain matrices, so in a pattern all its results depend on all that it was given.
    fn couple<const I: usize, const O: usize>(
        self,
        inputs: [&'t [Scalar<M>]; I],
        outputs: [&'t [Scalar<M>]; O],
    ) {
        let jet = |scalar: &Scalar<M>| M::Order::join(0.0, scalar.tail.get());
        let all = inputs.into_iter().flatten().map(jet).fold(Jet::<M>::ZERO, Number::coupled_to);
        for output in outputs.into_iter().flatten() {
            output.tail.set(M::Order::tail(jet(output).coupled_to(all)));
        }
        self.event(move || {
            let bars = outputs.into_iter().flatten().map(|output| output.bar.get());
            let bars = bars.fold(M::Bar::ZERO, Number::coupled_to);
            if !bars.is_zero() {
                let all = bars.coupled_to(M::keep(all));
                inputs
                    .into_iter()
                    .flatten()
                    .for_each(|input| input.add(M::Bar::ZERO.coupled_to(all)));
            }
        });
    }
}

fn give<M: Mode>(scalars: &[Scalar<M>], bars: &Dense) {
    if M::Bar::LANES == 0 {
        let bars = bars.value().as_slice().iter();
        scalars.iter().zip(bars).for_each(|(scalar, &bar)| scalar.add(Number::constant(bar)));
    } else if !scalars.is_empty() {
        scalars.iter().zip(bars.numbers()).for_each(|(scalar, bar)| scalar.add(bar));
    }
}

/// `a * b`, or `aᵀ * b`.
pub struct Product {
    pub is_transposed: bool,
    /// Which factors are active.
    pub needed: [bool; 2],
}

impl Rule<2, 1> for Product {
    fn push(&self, [a, b]: &[Dense; 2], _: &[Dense; 1], [da, db]: [Dense; 2]) -> [Dense; 1] {
        let times = if self.is_transposed { Dense::tr_times } else { Dense::times };
        [match self.needed {
            [true, false] => times(&da, b),
            [false, true] => times(a, &db),
            _ => &times(&da, b) + &times(a, &db),
        }]
    }

    fn pull(&self, [a, b]: &[Dense; 2], _: &[Dense; 1], [bar]: [Dense; 1]) -> [Dense; 2] {
        from_fn(|side| match (side, self.is_transposed) {
            _ if !self.needed[side] => plain(0, 0).into(),
            (0, false) => bar.times_tr(b),
            (0, true) => b.times_tr(&bar),
            (_, false) => a.tr_times(&bar),
            (_, true) => a.times(&bar),
        })
    }
}
