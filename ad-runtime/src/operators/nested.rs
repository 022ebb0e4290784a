//! Operators inside differentiated code.
//!
//! The body runs in a mode of its own, on copies of the shadows that it captures, so levels never
//! mix. Second derivatives are symmetric, so the pullback of an operator is the ε part of a
//! reverse sweep at the next order, and no backward sweep is ever reversed.

use super::arguments::{Abscissa, Direction, Objective, Repeatable, descend};
use super::body::{Answer, Frame};
use super::entry::{Entry, Nested};
use super::mirror::mirror;
use crate::mode::{Embedding, Jet, Mode};
use crate::number::{CurvatureOnly, Number, with_mean_values};
use crate::pullback::{Call, Ruled};
use crate::rules::parts::gather;
use crate::seeds::{Digest, Float, Floats, Seeded, each_float, tangent_with};
use crate::shadow::{Adjoint, Cx, Link, Source};
use crate::tangent::Tangent;
use crate::tangent::private::{check_shape, flat_len};
use crate::tape::Tape;

pub(super) type Along<M> = <<M as Mode>::Along as Embedding<M>>::Inner;
pub(super) type Against<M> = <<M as Mode>::Against as Embedding<M>>::Inner;

/// The adjoints of an input and of its direction, and the slopes of the value and of its tangent.
type Edge<'t, M> = (Adjoint<'t, M>, Adjoint<'t, M>, <M as Mode>::Bar, <M as Mode>::Bar);

/// An operator's `Call`: the captures, the point and the seed. The body takes the first `K`.
pub struct Nest<'t, M: Mode, const ALL: usize, const K: usize>(pub(super) Call<'t, M, ALL>);

impl<'t, M: Mode, const ALL: usize, const K: usize> Nest<'t, M, ALL, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(call: Call<'t, M, ALL>) -> Self {
        Nest(call)
    }

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn jvp<X: Tangent, Y: Tangent>(
        self,
        point: X,
        direction: &(impl Direction<X::Tangent> + ?Sized),
        body: impl for<'i> FnOnce(X, Nested<'i, '_, Along<M>, K, Y>) -> Answer<'i, Along<M>, Y>,
    ) -> Ruled<'t, M, (Y, Y::Tangent), ALL> {
        check_shape("the direction", &point, direction);
        self.0.defer(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |cx, sources| {
                let (pair, halves) = Self::push(cx, &sources, point, direction, body);
                (pair, gather(cx, halves))
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn derivative<X: Abscissa, Y: Tangent>(
        self,
        point: X,
        body: impl for<'i> FnOnce(X, Nested<'i, '_, Along<M>, K, Y>) -> Answer<'i, Along<M>, Y>,
    ) -> Ruled<'t, M, Y::Tangent, ALL> {
        self.0.defer(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |cx, sources| {
                let ((_, slope), [_, source]) = Self::push(cx, &sources, point, &X::one(), body);
                (slope, source)
            },
        )
    }

    /// `jvp` for a body that may run again, which it does at a kink.
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn repeatable_jvp<X: Repeatable, Y: Tangent>(
        self,
        point: X,
        direction: &(impl Direction<X::Tangent> + ?Sized),
        body: impl for<'i> Fn(X, Nested<'i, '_, Along<M>, K, Y>) -> Answer<'i, Along<M>, Y>,
    ) -> Ruled<'t, M, (Y, Y::Tangent), ALL> {
        check_shape("the direction", &point, direction);
        self.0.defer(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |cx, sources| {
                let (pair, halves) = Self::push_again(cx, &sources, point, direction, body);
                (pair, gather(cx, halves))
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn repeatable_derivative<X: Abscissa, Y: Tangent>(
        self,
        point: X,
        body: impl for<'i> Fn(X, Nested<'i, '_, Along<M>, K, Y>) -> Answer<'i, Along<M>, Y>,
    ) -> Ruled<'t, M, Y::Tangent, ALL> {
        self.0.defer(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |cx, sources| {
                let ((_, slope), [_, source]) =
                    Self::push_again(cx, &sources, point, &X::one(), body);
                (slope, source)
            },
        )
    }

    /// `push`, whose tangent is the mean at a kink.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn push_again<X: Tangent + Clone, Y: Tangent>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        direction: &(impl Tangent + ?Sized),
        body: impl for<'i> Fn(X, Nested<'i, '_, Along<M>, K, Y>) -> Answer<'i, Along<M>, Y>,
    ) -> ((Y, Y::Tangent), [Source<'t, M>; 2]) {
        with_mean_values(
            point,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |point| Self::push(cx, sources, X::clone(point), direction, &body),
        )
    }

    /// A forward-mode operator: the value and its tangent, and their sources.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn push<X: Tangent, Y: Tangent>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        direction: &(impl Tangent + ?Sized),
        body: impl for<'i> FnOnce(X, Nested<'i, '_, Along<M>, K, Y>) -> Answer<'i, Along<M>, Y>,
    ) -> ((Y, Y::Tangent), [Source<'t, M>; 2]) {
        let _policy = CurvatureOnly::nested();
        if M::REVERSE && !Y::IS_FLOAT {
            return Self::push_taped(cx, sources, point, direction, body);
        }
        let tape = cx.tape().inner();
        let (frame, seeds) = (Frame::new(&tape), tape.floats(direction, sources[K]));
        let entry = Entry::new::<M::Along>(
            &frame,
            sources,
            &point,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index| seeds[index].0,
        );
        let seed = |_: &Y, source: Source<'_, Along<M>>| source.add(Number::constant(1.0));
        let (value, source) =
            body(point, Nested { inputs: entry.inputs, seed: Some((&frame.result, &seed)) });
        let floats = tape.floats(&value, source);
        let (pair, [value, slope]) = Self::split(cx, value, &floats);
        if M::REVERSE {
            // The one float's slopes are known by now, so the body's tape need not be kept.
            let edges = if entry.is_sparse() {
                let all = Self::edges(&tape, &entry, &seeds).iter().copied();
                let needed = all.filter(|edge| !(edge.2.is_zero() && edge.3.is_zero()));
                cx.tape().collect(needed.clone().count(), needed, |_, edge| edge)
            } else {
                Self::edges(cx.tape(), &entry, &seeds)
            };
            let outputs = [value, slope].map(|output| Adjoint(output.source.scalar));
            cx.event(move || {
                let [value, slope] = [outputs[0].take(), outputs[1].take()];
                for &(input, seed, by_value, by_slope) in edges {
                    input.give(value.guarded_mul(by_value) + slope.guarded_mul(by_slope));
                    seed.give(slope.guarded_mul(by_value));
                }
            });
        }
        (pair, [value.source, slope.source])
    }

    /// The edges of a run whose one float has been swept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn edges<'h, 'i>(
        home: &'h Tape,
        entry: &Entry<'i, 't, M, Along<M>, K>,
        seeds: &[Float<'t, M>],
    ) -> &'h [Edge<'t, M>]
    where
        't: 'i,
    {
        let blank = (Adjoint(None), Adjoint(None), Number::ZERO, Number::ZERO);
        let edges = home.fill(entry.count(), |_| blank);
        entry.each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index, input, bar| {
                let (by_value, by_slope) = M::Along::split(bar);
                let seed = seeds.get(index).map_or(Adjoint(None), |seed| seed.1);
                edges[index] = (input, seed, M::keep(by_value), M::keep(by_slope));
            },
        );
        edges
    }

    /// `push` for a value of several floats, under an outer backward sweep.
    fn push_taped<X: Tangent, Y: Tangent>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        direction: &(impl Tangent + ?Sized),
        body: impl for<'i> FnOnce(X, Nested<'i, '_, Along<M>, K, Y>) -> Answer<'i, Along<M>, Y>,
    ) -> ((Y, Y::Tangent), [Source<'t, M>; 2]) {
        let (tape, seeds) = (cx.tape(), cx.tape().floats(direction, sources[K]));
        let frame = tape.put(Frame::new(tape));
        let (mut direct, mut mirrors) = ([sources[K - 1]; K], [Link::NONE; K]);
        for index in 0..K - 1 {
            (direct[index], mirrors[index]) = mirror(cx, sources[index]);
        }
        let mut entry = Entry::new::<M::Along>(frame, &direct, &point, |index| seeds[index].0);
        for (input, link) in entry.inputs.sources.iter_mut().zip(mirrors) {
            if !link.is_none() {
                input.shadow.link = link;
            }
        }
        let (value, source) = body(point, Nested { inputs: entry.inputs, seed: None });
        let floats = tape.floats(&value, source);
        let (pair, [values, slopes]) = Self::split(cx, value, &floats);
        cx.event(move || {
            for ((float, value), slope) in floats.iter().zip(values.scalars()).zip(slopes.scalars())
            {
                float.1.give(Along::<M>::keep(M::Along::lift(
                    M::recall(slope.take()),
                    M::recall(value.take()),
                )));
            }
            entry.inputs.sweep();
            entry.each(|index, input, bar| {
                let (by_seed, by_input) = M::Along::split(bar);
                input.give(M::keep(by_input));
                seeds.get(index).map(|seed| seed.1.give(M::keep(by_seed)));
            });
        });
        (pair, [values.source, slopes.source])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn split<Y: Tangent>(
        cx: Cx<'t, M>,
        value: Y,
        floats: &[Float<'_, Along<M>>],
    ) -> ((Y, Y::Tangent), [Seeded<'t, M>; 2]) {
        let parts = || floats.iter().map(|float| M::Along::split(float.0));
        let tangent = tangent_with(&value, parts().map(|part| part.1));
        let outputs = [
            Seeded::with(cx, &value, parts().map(|part| part.0)),
            Seeded::with(cx, &tangent, parts().map(|part| part.1)),
        ];
        ((value, tangent), outputs)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gradient<X: Repeatable, Y: Objective + Tangent>(
        self,
        point: X,
        body: impl for<'i> Fn(X, Nested<'i, '_, Against<M>, K, Y>) -> Answer<'i, Against<M>, Y>,
    ) -> Ruled<'t, M, Y::Gradient<X::Tangent>, ALL>
    where
        Y::Gradient<X::Tangent>: Tangent,
    {
        self.0.defer(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |cx, sources| Self::pull(cx, &sources, point, body, (descend, &[]), false, Y::gradient),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value_and_gradient<X: Repeatable, Y: Objective + Tangent>(
        self,
        point: X,
        body: impl for<'i> Fn(X, Nested<'i, '_, Against<M>, K, Y>) -> Answer<'i, Against<M>, Y>,
    ) -> Ruled<'t, M, Y::Both<X::Tangent>, ALL>
    where
        Y::Both<X::Tangent>: Tangent,
    {
        self.0.defer(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |cx, sources| Self::pull(cx, &sources, point, body, (descend, &[]), true, Y::both),
        )
    }

    #[track_caller]
    pub fn vjp<X: Repeatable, Y: Tangent>(
        self,
        point: X,
        cotangent: &(impl Direction<Y::Tangent> + ?Sized),
        body: impl for<'i> Fn(X, Nested<'i, '_, Against<M>, K, Y>) -> Answer<'i, Against<M>, Y>,
    ) -> Ruled<'t, M, (Y, X::Tangent), ALL> {
        self.0.defer(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |cx, sources| {
                let check = |value: &Y| check_shape("the cotangent", value, cotangent);
                Self::weighted(
                    cx,
                    &sources,
                    point,
                    &cx.tape().floats(cotangent, sources[K]),
                    check,
                    body,
                )
            },
        )
    }

    /// A vector-Jacobian product. `check` sees the value before anything is weighted.
    pub(super) fn weighted<X: Repeatable, Y: Tangent>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        weights: &[Float<'t, M>],
        check: impl Fn(&Y),
        body: impl for<'i> Fn(X, Nested<'i, '_, Against<M>, K, Y>) -> Answer<'i, Against<M>, Y>,
    ) -> ((Y, X::Tangent), Source<'t, M>) {
        let seed = |value: &Y, source: Source<'_, Against<M>>| {
            check(value);
            let mut weights = weights
                .iter()
                .map(|weight| Against::<M>::keep(M::Against::lift(weight.0, Number::ZERO)));
            each_float(value, source, |_, float| {
                weights.next().into_iter().for_each(|weight| float.add(weight))
            });
        };
        Self::pull(cx, sources, point, body, (seed, weights), true, |value, gradient| {
            (value, gradient)
        })
    }

    /// A reverse-mode operator. `seed` starts its backward sweep, from the floats beside it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<X: Repeatable, Y: Tangent, R: Tangent>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        body: impl for<'i> Fn(X, Nested<'i, '_, Against<M>, K, Y>) -> Answer<'i, Against<M>, Y>,
        (seed, seeds): (impl Fn(&Y, Source<'_, Against<M>>), &[Float<'t, M>]),
        has_value: bool,
        finish: impl Fn(Y, X::Tangent) -> R,
    ) -> (R, Source<'t, M>) {
        with_mean_values(
            point,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |point| Self::pull_rows(cx, sources, point, &body, (&seed, seeds), has_value, &finish),
        )
    }

    /// What the body borrows is gone by the time of an outer backward sweep. So that one gets a row
    /// of slopes for each float of the result, from one run each.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_rows<X: Repeatable, Y: Tangent, R: Tangent>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: &X,
        body: &impl for<'i> Fn(X, Nested<'i, '_, Against<M>, K, Y>) -> Answer<'i, Against<M>, Y>,
        (seed, seeds): (&impl Fn(&Y, Source<'_, Against<M>>), &[Float<'t, M>]),
        has_value: bool,
        finish: impl FnOnce(Y, X::Tangent) -> R,
    ) -> (R, Source<'t, M>) {
        let len = flat_len(point);
        let (mut finish, mut found, mut inputs, mut first) = (Some(finish), None, None, None);
        // Run `index` moves that float of the point, or past its end weights a float of the value.
        for index in 0.. {
            let tape = cx.tape().inner();
            let frame = Frame::new(&tape);
            let axis = |position| Jet::<M>::constant(f64::from(position == index));
            let entry = Entry::new::<M::Against>(&frame, sources, point, axis);
            let start = |value: &Y, source: Source<'_, Against<M>>| {
                seed(value, source);
                if M::REVERSE
                    && has_value
                    && index >= len
                    && let Some((_, adjoint)) = tape.floats(value, source).get(index - len)
                {
                    let nudge = M::Against::lift(Number::ZERO, Number::constant(1.0));
                    adjoint.give(Against::<M>::keep(nudge));
                }
            };
            let nested = Nested { inputs: entry.inputs, seed: Some((&frame.result, &start)) };
            let (value, source) = body(point.clone(), nested);
            if M::REVERSE {
                let digest = Digest::of(&value);
                first.get_or_insert(digest).confirm(digest, "the body of a nested operator");
            }
            let floats = if has_value { tape.floats(&value, source) } else { Floats::Listed(&[]) };
            if let Some(finish) = finish.take() {
                let part = |bar| M::Against::split(Against::<M>::recall(bar)).0;
                let gradient = || entry.point.bars().map(part);
                let result = finish(value, tangent_with(point, gradient()));
                let values = floats.iter().map(|float| M::Against::split(float.0).0);
                let outputs = Seeded::with(cx, &result, values.chain(gradient()));
                found = Some((result, outputs));
            }
            let Some((result, outputs)) = found.as_ref().filter(|_| M::REVERSE) else { break };
            let position = index.checked_sub(len).unwrap_or(floats.len() + index);
            match outputs.scalars().get(position) {
                Some(output) if entry.is_sparse() => {
                    let slopes = Self::row(&tape, &entry, seeds, &floats).iter().copied();
                    let inputs = entry.adjoints(&tape, seeds).iter().copied();
                    cx.sparse_row(output, inputs.zip(slopes));
                }
                Some(output) => {
                    let slopes = Self::row(cx.tape(), &entry, seeds, &floats);
                    let inputs = inputs.get_or_insert_with(|| entry.adjoints(cx.tape(), seeds));
                    cx.weigh(output, inputs, slopes);
                }
                None => {}
            }
            if index + 1 >= flat_len(result) {
                break;
            }
        }
        found.map(|(result, outputs)| (result, outputs.source)).expect("the body has run")
    }

    /// The ε parts of one run: the slopes by its inputs, and then by the weights of its `floats`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn row<'h, 'i>(
        home: &'h Tape,
        entry: &Entry<'i, 't, M, Against<M>, K>,
        weights: &[Float<'t, M>],
        floats: &[Float<'i, Against<M>>],
    ) -> &'h [M::Bar]
    where
        't: 'i,
    {
        let slopes = home.fill(entry.count() + weights.len(), |_| M::Bar::ZERO);
        entry.each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index, _, bar| slopes[index] = M::keep(M::Against::split(bar).1),
        );
        for (slope, float) in slopes[entry.count()..].iter_mut().zip(floats) {
            *slope = M::keep(M::Against::split(float.0).1);
        }
        slopes
    }
}
