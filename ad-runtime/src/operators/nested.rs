//! Operators inside differentiated code.
//!
//! The body runs in a mode of its own, on copies of the shadows that it captures, so levels never
//! mix. Second derivatives are symmetric, so the pullback of an operator is the ε part of a
//! reverse sweep at the next order, and no backward sweep is ever reversed.

use super::arguments::{Abscissa, Direction, Objective};
use super::flat::{Seeded, floats_of, tangent_with, unit};
use crate::mode::{Embedding, Jet, Mode};
use crate::number::Number;
use crate::order::Order;
use crate::pullback::{Call, Outcome, Pullback, Ruled};
use crate::shadow::{Adjoint, Cx, Link, Shadow, Slot, Source, Tie};
use crate::tangent::Tangent;
use crate::tangent::private::check_shape;
use crate::tape::Mark;
use std::array::from_fn;

pub(super) type Along<M> = <<M as Mode>::Along as Embedding<M>>::Inner;
pub(super) type Against<M> = <<M as Mode>::Against as Embedding<M>>::Inner;

/// One run of a body. The captured floats and then the point's are its inputs.
struct Inner<'t, M: Mode, E: Embedding<M>> {
    cx: Cx<'t, E::Inner>,
    start: Mark,
    outer_inputs: Vec<Source<'t, M>>,
    inner_inputs: Vec<Source<'t, E::Inner>>,
}

impl<'t, M: Mode, E: Embedding<M>> Inner<'t, M, E> {
    /// Runs the body at `point + ε direction`. The point is the last of the sources.
    fn run<X: Tangent, Y, P: Pullback<'t, E::Inner, K>, const K: usize>(
        outer: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        direction: &[Jet<M>],
        body: impl FnOnce(X, Call<'t, E::Inner, K>) -> Outcome<'t, E::Inner, Y, P>,
    ) -> (Self, Y, Source<'t, E::Inner>) {
        let cx = Cx::new(outer.tape());
        let mut inner =
            Inner { cx, start: cx.mark(), outer_inputs: Vec::new(), inner_inputs: Vec::new() };
        let arguments = from_fn(|index| {
            if index + 1 < K {
                return inner.import(sources[index], cx.home(Shadow::CONSTANT));
            }
            let (numbers, floats) = floats_of(&point, sources[index]);
            let lifted = numbers.into_iter().zip(direction).map(|(x, &v)| E::lift(x, v));
            let source = Seeded::with(cx, &point, lifted).source;
            inner.outer_inputs.extend(floats);
            inner.inner_inputs.extend(floats_of(&point, source).1);
            source
        });
        let (value, source) = cx.follow(arguments, |call| body(point, call));
        (inner, value, source)
    }

    /// Copies a shadow, with all its parts, into a slot of the inner mode.
    fn import(&mut self, source: Source<'t, M>, slot: Slot<'t, E::Inner>) -> Source<'t, E::Inner> {
        let source = source.resolved();
        let is_opaque = source.shadow.link.first().is_none() && !source.shadow.link.is_none();
        assert!(
            !is_opaque,
            "a nested operator's body cannot use a closure or an iterator from outside it"
        );
        let link = source.shadow.link.first().map_or(Link::NONE, |first| {
            let block = self.cx.zeros(first.block.extent().saturating_sub(first.index));
            block.keys.set(first.block.keys.get());
            (0..block.extent()).for_each(|index| {
                _ = self.import(first.offset(index).read(), Slot { block, index })
            });
            Link::new(Tie::View, Slot { block, index: 0 })
        });
        let tail = <E::Inner as Mode>::Order::tail(E::lift(
            M::Order::join(0.0, source.shadow.tail),
            Number::ZERO,
        ));
        self.cx.write(slot, Shadow { tail, link });
        self.outer_inputs.push(source);
        self.inner_inputs.push(slot.read());
        slot.read()
    }
}

/// An operator's `Call`: the captures, the point and the seed. The body takes the first `K`.
pub struct Nest<'t, M: Mode, const ALL: usize, const K: usize>(pub(super) Call<'t, M, ALL>);

impl<'t, M: Mode, const ALL: usize, const K: usize> Nest<'t, M, ALL, K> {
    pub fn new(call: Call<'t, M, ALL>) -> Self {
        Nest(call)
    }

    #[track_caller]
    pub fn jvp<X: Tangent, Y: Tangent, P: Pullback<'t, Along<M>, K>>(
        self,
        point: X,
        direction: &(impl Direction<X::Tangent> + ?Sized),
        body: impl FnOnce(X, Call<'t, Along<M>, K>) -> Outcome<'t, Along<M>, Y, P>,
    ) -> Ruled<'t, M, (Y, Y::Tangent), ALL> {
        check_shape("the direction", &point, direction);
        self.0.defer(|cx, sources| Self::push(cx, &sources, point, direction, body))
    }

    pub fn derivative<X: Abscissa, Y: Tangent, P: Pullback<'t, Along<M>, K>>(
        self,
        point: X,
        body: impl FnOnce(X, Call<'t, Along<M>, K>) -> Outcome<'t, Along<M>, Y, P>,
    ) -> Ruled<'t, M, Y::Tangent, ALL> {
        self.0.defer(|cx, sources| {
            let ((_, slope), source) = Self::push(cx, &sources, point, &X::one(), body);
            (slope, source.part(1))
        })
    }

    pub(super) fn push<X: Tangent, Y: Tangent, P: Pullback<'t, Along<M>, K>>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        direction: &(impl Tangent + ?Sized),
        body: impl FnOnce(X, Call<'t, Along<M>, K>) -> Outcome<'t, Along<M>, Y, P>,
    ) -> ((Y, Y::Tangent), Source<'t, M>) {
        let (tangents, seeds) = floats_of(direction, sources[K]);
        let (inner, value, source) = Inner::<M, M::Along>::run(cx, sources, point, &tangents, body);
        let (numbers, floats) = floats_of(&value, source);
        let (values, slopes): (Vec<_>, Vec<_>) = numbers.into_iter().map(M::Along::split).unzip();
        let tangent = tangent_with(&value, &slopes);
        let pair = (value, tangent);
        let (source, outputs) = cx.result(&pair, values.into_iter().chain(slopes));

        let (inner_cx, start, seeds) = (inner.cx, inner.start, cx.adjoints(&seeds));
        let (floats, inner_inputs, outer_inputs) = (
            inner_cx.adjoints(&floats),
            inner_cx.adjoints(&inner.inner_inputs),
            cx.adjoints(&inner.outer_inputs),
        );
        cx.event(move || {
            let (values, slopes) = outputs.split_at(floats.len());
            for ((float, value), slope) in floats.iter().zip(values).zip(slopes) {
                float.give(Along::<M>::keep(M::Along::lift(
                    M::recall(slope.take()),
                    M::recall(value.take()),
                )));
            }
            inner_cx.unwind(start);
            let captures = inner_inputs.len() - seeds.len();
            for (index, (inner, outer)) in inner_inputs.iter().zip(outer_inputs).enumerate() {
                let (by_seed, by_input) = M::Along::split(Along::<M>::recall(inner.take()));
                outer.give(M::keep(by_input));
                index.checked_sub(captures).map(|index| seeds[index].give(M::keep(by_seed)));
            }
        });
        (pair, source)
    }

    pub fn gradient<X: Tangent + Clone, Y: Objective + Tangent, P: Pullback<'t, Against<M>, K>>(
        self,
        point: X,
        body: impl Fn(X, Call<'t, Against<M>, K>) -> Outcome<'t, Against<M>, Y, P>,
    ) -> Ruled<'t, M, Y::Gradient<X::Tangent>, ALL>
    where
        Y::Gradient<X::Tangent>: Tangent,
    {
        self.0.defer(|cx, sources| {
            Self::pull(cx, &sources, point, body, (descend, Vec::new()), false, Y::gradient)
        })
    }

    pub fn value_and_gradient<
        X: Tangent + Clone,
        Y: Objective + Tangent,
        P: Pullback<'t, Against<M>, K>,
    >(
        self,
        point: X,
        body: impl Fn(X, Call<'t, Against<M>, K>) -> Outcome<'t, Against<M>, Y, P>,
    ) -> Ruled<'t, M, Y::Both<X::Tangent>, ALL>
    where
        Y::Both<X::Tangent>: Tangent,
    {
        self.0.defer(|cx, sources| {
            Self::pull(cx, &sources, point, body, (descend, Vec::new()), true, Y::both)
        })
    }

    #[track_caller]
    pub fn vjp<X: Tangent + Clone, Y: Tangent, P: Pullback<'t, Against<M>, K>>(
        self,
        point: X,
        cotangent: &(impl Direction<Y::Tangent> + ?Sized),
        body: impl Fn(X, Call<'t, Against<M>, K>) -> Outcome<'t, Against<M>, Y, P>,
    ) -> Ruled<'t, M, (Y, X::Tangent), ALL> {
        self.0.defer(|cx, sources| {
            let check = |value: &Y| check_shape("the cotangent", value, cotangent);
            Self::weighted(cx, &sources, point, floats_of(cotangent, sources[K]), check, body)
        })
    }

    /// A vector-Jacobian product. `check` sees the value before anything is weighted.
    pub(super) fn weighted<X: Tangent + Clone, Y: Tangent, P: Pullback<'t, Against<M>, K>>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        (weights, seeds): (Vec<Jet<M>>, Vec<Source<'t, M>>),
        check: impl Fn(&Y),
        body: impl Fn(X, Call<'t, Against<M>, K>) -> Outcome<'t, Against<M>, Y, P>,
    ) -> ((Y, X::Tangent), Source<'t, M>) {
        let seed = |value: &Y, source| {
            check(value);
            for (float, &weight) in floats_of(value, source).1.into_iter().zip(&weights) {
                float.add(Against::<M>::keep(M::Against::lift(weight, Number::ZERO)));
            }
        };
        Self::pull(cx, sources, point, body, (seed, seeds), true, |value, gradient| {
            (value, gradient)
        })
    }

    /// A reverse-mode operator. `seed` starts its backward sweep, from the floats beside it.
    ///
    /// What the body borrows is gone by the time of an outer backward sweep. So that one gets a row
    /// of slopes for each float of the result, from one run each.
    fn pull<X: Tangent + Clone, Y: Tangent, R: Tangent, P: Pullback<'t, Against<M>, K>>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        body: impl Fn(X, Call<'t, Against<M>, K>) -> Outcome<'t, Against<M>, Y, P>,
        (seed, seeds): (impl Fn(&Y, Source<'t, Against<M>>), Vec<Source<'t, M>>),
        has_value: bool,
        finish: impl FnOnce(Y, X::Tangent) -> R,
    ) -> (R, Source<'t, M>) {
        let len = crate::tangent::private::flat_len(&point);
        // Run `index` moves that float of the point, or past its end weights a float of the value.
        let run = |index: usize| {
            let direction: Vec<_> = unit(index, len).collect();
            let (inner, value, source) =
                Inner::<M, M::Against>::run(cx, sources, point.clone(), &direction, &body);
            let (numbers, floats) = floats_of(&value, source);
            seed(&value, source);
            if let Some(float) = index.checked_sub(len).and_then(|index| floats.get(index)) {
                float
                    .add(Against::<M>::keep(M::Against::lift(Number::ZERO, Number::constant(1.0))));
            }
            inner.cx.unwind(inner.start);
            let bars = inner
                .inner_inputs
                .iter()
                .map(|input| Against::<M>::recall(Adjoint(input.scalar).take()));
            let (bars, mut row): (Vec<_>, Vec<_>) = bars.map(M::Against::split).unzip();
            let (values, slopes): (Vec<_>, Vec<_>) =
                numbers.into_iter().map(M::Against::split).unzip();
            row.extend(slopes.into_iter().take(seeds.len()));
            (value, values, bars, row, inner.outer_inputs)
        };
        let (value, mut numbers, bars, first_row, mut inputs) = run(0);
        let gradient = &bars[bars.len() - len..];
        numbers.truncate(if has_value { numbers.len() } else { 0 });
        let runs = (len..len + numbers.len()).chain(0..len);
        let result = finish(value, tangent_with(&point, gradient));
        let (source, outputs) = cx.result(&result, numbers.iter().chain(gradient).copied());
        if M::REVERSE {
            inputs.extend(&seeds);
            let inputs = cx.adjoints(&inputs);
            for (&output, index) in outputs.iter().zip(runs) {
                cx.row(output, inputs, &if index == 0 { first_row.clone() } else { run(index).3 });
            }
        }
        (result, source)
    }
}

fn descend<M: Mode, Y: Objective>(value: &Y, source: Source<'_, M>) {
    value.loss(source).add(Number::constant(1.0));
}
