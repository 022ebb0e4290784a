//! Derivatives from a user's `jvp` and `vjp` rules.
//!
//! The tangents of one order are what the `jvp` rule gives at the order below, and a pullback is
//! what the `vjp` rule gives at the same order. Either rule stands in for the other, one unit
//! vector at a time.

use crate::flag::Flag;
use crate::mode::{Forward, Jet, Mode};
use crate::number::Number;
use crate::order::{NumberOf, Order};
use crate::pullback::{Call, Outcome};
use crate::seeds::{Seeded, floats_of, tangent_with, unit};
use crate::shadow::{Adjoint, Cx, Shadow, Source};
use crate::tangent::{Tangent, inactive};
use crate::tape::Tape;
use std::array::from_fn;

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
fn evaluate<'t, O: Order, X: Tangent, S: Tangent, T: Tangent>(
    tape: &'t Tape,
    (arguments, numbers): (X, &[O::Number]),
    (shape, seed): (&S, &[O::Number]),
    len: usize,
    rule: impl FnOnce(X, &S::Tangent, Arguments<'t, O>) -> Answer<'t, O, T>,
) -> Vec<O::Number> {
    let (cx, tangent) = (Cx::new(tape), tangent_with(shape, seed.iter().copied()));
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
    adjoints: &'t [Adjoint<'t, M>],
    value: R,
    /// The floats of the value. At first they lack the tangents of the highest level.
    outputs: Vec<Jet<M>>,
}

impl<'t, M: Mode, X: Tangent + Clone, R: Tangent> Custom<'t, M, X, R> {
    /// Calls the function once: `lower` is this very derivative, at the order below.
    pub fn new<P, const N: usize>(
        cx: Cx<'t, M>,
        arguments: X,
        sources: &[Source<'t, M>; N],
        plain: impl FnOnce(X) -> R,
        lower: impl FnOnce(X, Call<'t, Below<M>, N>) -> Outcome<'t, Below<M>, R, P>,
    ) -> Self {
        let (inputs, floats) = floats_of(&arguments, cx.assemble(sources));
        let (value, shadow) = if M::Order::LEVELS <= 1 {
            (plain(arguments.clone()), Shadow::CONSTANT)
        } else {
            let below = Cx::new(cx.tape());
            let source =
                Seeded::with(below, &arguments, inputs.iter().map(|&input| input.lower())).source;
            let (value, shadow, _) =
                lower(arguments.clone(), below.call(from_fn(|index| source.part(index).shadow)));
            (value, shadow)
        };
        let outputs = floats_of(&value, shadow.source())
            .0
            .into_iter()
            .map(|output| Number::from_lanes(output, |_| Number::ZERO))
            .collect();
        Custom { cx, arguments, inputs, adjoints: cx.adjoints(&floats), value, outputs }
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
        jvp: impl Fn(X, &X::Tangent, Arguments<'t, Lower<M>>) -> Answer<'t, Lower<M>, R::Tangent>,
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
        vjp: impl Fn(X, &R::Tangent, Arguments<'t, Lower<M>>) -> Answer<'t, Lower<M>, T>,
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
        vjp: impl Fn(X, &R::Tangent, Arguments<'t, O>) -> Answer<'t, O, T>,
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
        jvp: impl Fn(X, &X::Tangent, Arguments<'t, M::Order>) -> Answer<'t, M::Order, R::Tangent>,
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
            let columns: Vec<_> = (0..this.inputs.len()).map(column).collect();
            for (index, output) in outputs.scalars().enumerate() {
                this.cx.row(output, this.adjoints, columns.iter().map(|column| column[index]));
            }
        })
    }

    pub fn pull_by_vjp<T: Tangent>(
        self,
        vjp: impl Fn(X, &R::Tangent, Arguments<'t, M::Order>) -> Answer<'t, M::Order, T>,
    ) -> (R, Source<'t, M>) {
        self.finish(|this, outputs| {
            for (index, output) in outputs.scalars().enumerate() {
                this.cx.row(output, this.adjoints, this.row(&this.inputs, index, &vjp).into_iter());
            }
        })
    }

    /// Keeps what `own` makes of the arguments, and calls `resume` with it in the backward sweep.
    pub fn pull_later<K: 'static>(
        self,
        own: impl FnOnce(X) -> K,
        resume: impl Fn(&K, Resumption<'_, 't, M, R::Tangent>) + Copy + 't,
    ) -> (R, Source<'t, M>)
    where
        R::Tangent: 'static,
    {
        self.finish(|this, outputs| {
            let (cx, adjoints) = (this.cx, this.adjoints);
            let kept = cx.tape().own((
                own(this.arguments.clone()),
                this.value.zero_tangent(),
                this.inputs.clone(),
            ));
            cx.event(move || {
                let (arguments, shape, inputs) = &*kept.get();
                resume(arguments, Resumption { cx, shape, inputs, outputs, adjoints });
            });
        })
    }
}

/// The call of a `vjp` rule, once the cotangent is known.
pub struct Resumption<'p, 't, M: Mode, S> {
    cx: Cx<'t, M>,
    shape: &'p S,
    inputs: &'p [Jet<M>],
    outputs: Seeded<'t, M>,
    adjoints: &'t [Adjoint<'t, M>],
}

impl<'t, M: Mode, S: Tangent> Resumption<'_, 't, M, S> {
    pub fn run<X: Tangent, T: Tangent>(
        self,
        arguments: X,
        vjp: impl FnOnce(X, &S::Tangent, Arguments<'t, M::Order>) -> Answer<'t, M::Order, T>,
    ) {
        let seed: Vec<_> = self.outputs.scalars().map(|output| M::recall(output.take())).collect();
        let bars = evaluate(
            self.cx.tape(),
            (arguments, self.inputs),
            (self.shape, &seed),
            self.inputs.len(),
            vjp,
        );
        self.adjoints.iter().zip(bars).for_each(|(adjoint, bar)| _ = adjoint.give(M::keep(bar)));
    }
}
