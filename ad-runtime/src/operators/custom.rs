//! Derivatives from a user's `jvp` and `vjp` rules.
//!
//! The tangents of one order are what the `jvp` rule gives at the order below, and a pullback is
//! what the `vjp` rule gives at the same order. Either rule stands in for the other, one unit
//! vector at a time.

use super::copies::{LARGE, Saved};
use crate::flag::Flag;
use crate::mode::{Forward, Jet, Mode};
use crate::number::Number;
use crate::order::{NumberOf, Order};
use crate::pullback::Call;
use crate::seeds::{Seeded, floats_of, tangent_with, unit};
use crate::shadow::{Adjoint, Cx, Shadow, Source};
use crate::tangent::{Tangent, inactive};
use crate::tape::{Sendable, Tape};
use std::array::from_fn;

/// A `vjp` rule may run this often to spare a copy of constants, if they take this many bytes for each
/// slope that is kept instead.
const FEW_ROWS: usize = 4;
const CONSTANT_BYTES_PER_SLOPE: usize = 128;

/// An argument that has no place among the tangents.
#[derive(Clone)]
pub struct Skipped<T>(pub T);

inactive!([T] Skipped<T>);

impl<M: Mode> Cx<'_, M> {
    #[track_caller]
    pub fn require_rule<F: Flag>(self, _: F) {
        assert!(
            F::IS_SET || M::Order::LEVELS == 0,
            "a higher derivative needs `#[differentiate]` on the custom rule"
        );
    }
}

type Lower<M> = <<M as Mode>::Order as Order>::Lower;
type Below<M> = Forward<Lower<M>>;
type Answer<'t, O, T> = (T, Shadow<'t, Forward<O>>);
type Arguments<'t, O> = Call<'t, Forward<O>, 2>;

/// Calls a rule at order `O`, and returns the floats of its result, of which there must be `len`.
fn evaluate<O: Order, X: Tangent, S: Tangent, T: Tangent>(
    tape: &Tape,
    (arguments, numbers): (X, &[O::Number]),
    (shape, seed): (&S, &[O::Number]),
    len: usize,
    rule: impl for<'i> FnOnce(X, &S::Tangent, Arguments<'i, O>) -> Answer<'i, O, T>,
) -> Vec<O::Number> {
    let tape = tape.inner();
    let (cx, tangent) = (Cx::new(&tape), tangent_with(shape, seed.iter().copied()));
    let shadows = [
        Seeded::with(cx, &arguments, numbers.to_vec()).source.shadow,
        Seeded::with(cx, &&tangent, seed.to_vec()).source.shadow,
    ];
    let (value, shadow) = rule(arguments, &tangent, cx.call(shadows));
    let (numbers, _) = floats_of(&value, shadow.source());
    assert!(
        numbers.len() == len,
        "a custom rule returned {} floats, but {len} are needed",
        numbers.len()
    );
    numbers
}

/// A call of a function with custom rules. `X` is the tuple of its arguments.
pub struct Custom<'t, M: Mode, X, R> {
    cx: Cx<'t, M>,
    arguments: X,
    inputs: Vec<Jet<M>>,
    adjoints: Vec<Adjoint<'t, M>>,
    value: R,
    /// The floats of the value. At first they lack the tangents of the highest level.
    outputs: Vec<Jet<M>>,
}

impl<'t, M: Mode, X: Tangent + Clone, R: Tangent> Custom<'t, M, X, R> {
    /// Calls the function once: `lower` is this very derivative, at the order below.
    pub fn new<const N: usize>(
        cx: Cx<'t, M>,
        arguments: X,
        sources: &[Source<'t, M>; N],
        plain: impl FnOnce(X) -> R,
        lower: impl for<'i> FnOnce(X, Call<'i, Below<M>, N>) -> Answer<'i, Lower<M>, R>,
    ) -> Self {
        let (inputs, floats) = floats_of(&arguments, cx.assemble(sources));
        let tape = cx.tape().inner();
        let (value, shadow) = if M::Order::LEVELS <= 1 {
            (plain(arguments.clone()), Shadow::CONSTANT)
        } else {
            let below = Cx::new(&tape);
            let source =
                Seeded::with(below, &arguments, inputs.iter().map(|&input| input.lower())).source;
            lower(arguments.clone(), below.call(from_fn(|index| source.part(index).shadow)))
        };
        // The first level of a pattern has no lanes to give a rule, so it takes all of the arguments.
        let untraced = inputs.iter().filter(|_| Jet::<M>::LANES == 0);
        let all = untraced.copied().fold(Jet::<M>::ZERO, Number::coupled_to);
        let outputs = floats_of(&value, shadow.source())
            .0
            .into_iter()
            .map(|output| Jet::<M>::from_lanes(output, |_| Number::ZERO).coupled_to(all))
            .collect();
        let adjoints = floats.iter().map(|float| Adjoint(float.scalar)).collect();
        Custom { cx, arguments, inputs, adjoints, value, outputs }
    }

    fn extend(
        mut self,
        tangents: impl Fn(&Self, &[Jet<Below<M>>], &[Jet<Below<M>>]) -> Vec<Jet<Below<M>>>,
    ) -> Self {
        let inputs = Vec::from_iter(self.inputs.iter().map(|input| input.lower()));
        let lanes = Vec::from_iter((0..Jet::<M>::LANES).map(|lane| {
            tangents(
                &self,
                &inputs,
                &Vec::from_iter(self.inputs.iter().map(|input| input.lane(lane))),
            )
        }));
        for (index, output) in self.outputs.iter_mut().enumerate() {
            *output = Number::from_lanes(output.lower(), |lane| lanes[lane][index]);
        }
        self
    }

    pub fn extend_by_jvp(
        self,
        jvp: impl for<'i> Fn(
            X,
            &X::Tangent,
            Arguments<'i, Lower<M>>,
        ) -> Answer<'i, Lower<M>, R::Tangent>,
    ) -> Self {
        self.extend(|this, inputs, seed| {
            evaluate(
                this.cx.tape(),
                (this.arguments.clone(), inputs),
                (&this.arguments, seed),
                this.outputs.len(),
                &jvp,
            )
        })
    }

    pub fn extend_by_vjp<T: Tangent>(
        self,
        vjp: impl for<'i> Fn(X, &R::Tangent, Arguments<'i, Lower<M>>) -> Answer<'i, Lower<M>, T>,
    ) -> Self {
        self.extend(|this, inputs, seed| {
            let dot = |row: Vec<_>| {
                seed.iter().zip(row).fold(Number::ZERO, |sum: NumberOf<Lower<M>>, (seed, slope)| {
                    sum + seed.guarded_mul(slope)
                })
            };
            (0..this.outputs.len()).map(|index| dot(this.row(inputs, index, &vjp))).collect()
        })
    }

    fn row<O: Order, T: Tangent>(
        &self,
        inputs: &[O::Number],
        index: usize,
        vjp: impl for<'i> Fn(X, &R::Tangent, Arguments<'i, O>) -> Answer<'i, O, T>,
    ) -> Vec<O::Number> {
        let seed: Vec<_> = unit(index, self.outputs.len()).collect();
        evaluate(
            self.cx.tape(),
            (self.arguments.clone(), inputs),
            (&self.value, &seed),
            inputs.len(),
            vjp,
        )
    }

    /// Gives the value its shadow. In reverse mode `pull` then leaves the pullback of its floats.
    fn finish(self, pull: impl FnOnce(&Self, Seeded<'t, M>)) -> (R, Source<'t, M>) {
        let outputs = Seeded::with(self.cx, &self.value, self.outputs.clone());
        if M::REVERSE {
            pull(&self, outputs);
        }
        (self.value, outputs.source)
    }

    pub fn pull_by_jvp(
        self,
        jvp: impl for<'i> Fn(
            X,
            &X::Tangent,
            Arguments<'i, M::Order>,
        ) -> Answer<'i, M::Order, R::Tangent>,
    ) -> (R, Source<'t, M>) {
        self.finish(|this, outputs| {
            let column = |index| {
                let seed: Vec<_> = unit(index, this.inputs.len()).collect();
                evaluate(
                    this.cx.tape(),
                    (this.arguments.clone(), &this.inputs),
                    (&this.arguments, &seed),
                    this.outputs.len(),
                    &jvp,
                )
            };
            let active = this.adjoints.iter().enumerate().filter(|(_, input)| input.0.is_some());
            let columns = Vec::from_iter(active.map(|(index, &input)| (input, column(index))));
            for (index, output) in outputs.scalars().enumerate() {
                let slopes = columns.iter().map(|(input, column)| (*input, M::keep(column[index])));
                this.cx.sparse_row(output, slopes);
            }
        })
    }

    pub fn pull_by_vjp<T: Tangent>(
        self,
        vjp: impl for<'i> Fn(X, &R::Tangent, Arguments<'i, M::Order>) -> Answer<'i, M::Order, T>,
    ) -> (R, Source<'t, M>) {
        self.finish(|this, outputs| {
            for (index, output) in outputs.scalars().enumerate() {
                let row = this.row::<M::Order, T>(&this.inputs, index, &vjp);
                let slopes = row.iter().map(|&slope| M::keep(slope));
                this.cx.sparse_row(output, this.adjoints.iter().copied().zip(slopes));
            }
        })
    }

    /// The arguments again.
    pub fn arguments(&self) -> X {
        self.arguments.clone()
    }

    /// A tangent of the value, which a rule that waits keeps for its shape.
    pub fn shape(&self) -> R::Tangent {
        self.value.zero_tangent()
    }

    /// Whether the `vjp` rule is to wait for its cotangent, beside a copy of arguments of about
    /// `bytes`. It runs now instead, once for each float of the value, if those are few and the copy
    /// is large, or if the tape cannot keep the copy.
    pub fn may_wait(&self, is_send: impl Flag, bytes: usize) -> bool {
        let is_mostly_constant = || {
            let active = self.adjoints.iter().filter(|input| input.0.is_some()).count();
            bytes >= CONSTANT_BYTES_PER_SLOPE * active * self.outputs.len()
        };
        let is_wasteful = bytes >= LARGE
            && (self.outputs.len() <= 1 || self.outputs.len() <= FEW_ROWS && is_mostly_constant());
        M::REVERSE && self.cx.tape().admits(is_send) && !is_wasteful
    }

    /// Calls `resume` in the backward sweep. `saved` has the shadow of each argument.
    pub fn pull_later<const N: usize>(
        self,
        saved: [Saved<'t, M>; N],
        is_send: impl Sendable<R::Tangent>,
        resume: impl Fn(Resumption<'_, 't, M, R::Tangent>) + Copy + 't,
    ) -> (R, Source<'t, M>)
    where
        R::Tangent: 'static,
    {
        self.finish(|this, outputs| {
            let (cx, shape) = (this.cx, this.cx.tape().keep(is_send, this.shape(), 0));
            cx.event(move || {
                resume(Resumption { cx, shape: &*shape.get(), saved: &saved, outputs })
            });
        })
    }
}

/// The call of a `vjp` rule, once the cotangent is known.
pub struct Resumption<'p, 't, M: Mode, S> {
    cx: Cx<'t, M>,
    shape: &'p S,
    saved: &'p [Saved<'t, M>],
    outputs: Seeded<'t, M>,
}

impl<M: Mode, S: Tangent> Resumption<'_, '_, M, S> {
    pub fn run<X: Tangent, T: Tangent>(
        self,
        arguments: X,
        vjp: impl for<'i> FnOnce(X, &S::Tangent, Arguments<'i, M::Order>) -> Answer<'i, M::Order, T>,
    ) {
        let floats = || self.saved.iter().flat_map(|saved| saved.floats());
        let values = arguments.to_flat().into_iter().zip(floats());
        let inputs = Vec::from_iter(values.map(|(value, float)| M::Order::join(value, float.0)));
        let seed: Vec<_> = self.outputs.scalars().map(|output| M::recall(output.take())).collect();
        let bars =
            evaluate(self.cx.tape(), (arguments, &inputs), (self.shape, &seed), inputs.len(), vjp);
        floats().zip(bars).for_each(|(float, bar)| _ = float.1.give(M::keep(bar)));
    }
}
