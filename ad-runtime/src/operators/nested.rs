//! Operators inside differentiated code.
//!
//! The body runs in a mode of its own, on copies of the shadows that it captures, so levels never
//! mix. Second derivatives are symmetric, so the pullback of an operator is the ε part of a
//! reverse sweep at the next order, and no backward sweep is ever reversed.

use super::arguments::{Abscissa, Direction, Objective, Repeatable};
use super::body::{Answer, Inputs};
use crate::mode::{Embedding, Jet, Mode, Tail};
use crate::number::Number;
use crate::order::Order;
use crate::pullback::{Call, Ruled};
use crate::rules::parts::gather;
use crate::seeds::{Float, Floats, Seeded, each_float, tangent_with, unit};
use crate::shadow::{Adjoint, Block, Cx, Link, Scalar, Shadow, Slot, Source, Sweep, Tie};
use crate::tangent::Tangent;
use crate::tangent::private::{check_shape, flat_len};
use crate::tape::{Log, Records};

use std::cell::Cell;

pub(super) type Along<M> = <<M as Mode>::Along as Embedding<M>>::Inner;
pub(super) type Against<M> = <<M as Mode>::Against as Embedding<M>>::Inner;

/// Copies the inputs of a body into its own mode, on a tape that lives for `'i`.
struct Inner<'i, 't, M: Mode, E: Embedding<M>> {
    cx: Cx<'i, E::Inner>,
    /// For an outer backward sweep.
    pairs: Log<'i, Pair<'i, 't, M, E::Inner>>,
}

/// The adjoints of one input in both modes. They are read back last first, so the point's lead.
type Pair<'i, 't, M, I> = (Adjoint<'t, M>, Adjoint<'i, I>);

impl<'i, 't: 'i, M: Mode, E: Embedding<M>> Inner<'i, 't, M, E> {
    /// The inputs at `point + ε direction`. The point's source is the last of `K`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[expect(clippy::type_complexity, reason = "three results")]
    fn enter<const K: usize>(
        cx: Cx<'i, E::Inner>,
        sources: &[Source<'t, M>],
        point: &impl Tangent,
        direction: impl Iterator<Item = Jet<M>>,
    ) -> (Records<'i, Pair<'i, 't, M, E::Inner>>, Inputs<'i, E::Inner, K>, Seeded<'i, E::Inner>)
    {
        let tape = cx.tape();
        let (start, mut inner) = (cx.mark(), Self { cx, pairs: tape.log(M::REVERSE) });
        let mut copies = [Source::CONSTANT; K];
        for index in 0..K - 1 {
            copies[index] = inner.capture(sources[index]);
        }
        let floats = tape.floats(point, sources[K - 1]);
        let seeded =
            Seeded::with(cx, point, floats.iter().zip(direction).map(|(x, v)| E::lift(x.0, v)));
        if M::REVERSE {
            for (outer, scalar) in floats.iter().zip(seeded.scalars()) {
                inner.pair(outer.1.0, Some(scalar));
            }
        }
        copies[K - 1] = seeded.source;
        (inner.pairs.finish(), Inputs::new(cx, start, copies), seeded)
    }

    #[inline]
    fn pair(&mut self, outer: Option<&'t Scalar<M>>, inner: Option<&'i Scalar<E::Inner>>) {
        self.pairs.push((Adjoint(outer), Adjoint(inner)));
    }

    #[inline]
    fn lift(tail: Tail<M>) -> Tail<E::Inner> {
        <E::Inner as Mode>::Order::tail(E::lift(M::Order::join(0.0, tail), Number::ZERO))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn capture(&mut self, source: Source<'t, M>) -> Source<'i, E::Inner> {
        let Source { shadow, scalar } = source.resolved();
        let link = if shadow.link.is_none() { Link::NONE } else { self.import(shadow.link) };
        let copy = self.cx.source(Shadow { tail: Self::lift(shadow.tail), link });
        self.pair(scalar, copy.scalar);
        copy
    }

    /// A view of a copy of a value's parts.
    fn import(&mut self, link: Link<'t, M>) -> Link<'i, E::Inner> {
        let first = link
            .first()
            .expect("a nested operator's body cannot use a closure or an iterator from outside it");
        let (tape, len) = (self.cx.tape(), first.block.extent().saturating_sub(first.index));
        let part = |index| first.offset(index).read().resolved();
        let scalars = &*tape.fill(len, |index| Scalar::new(Self::lift(part(index).shadow.tail)));
        scalars
            .iter()
            .enumerate()
            .for_each(|(index, scalar)| self.pair(part(index).scalar, Some(scalar)));
        let links = tape.fill(first.block.links.get().len().saturating_sub(first.index), |index| {
            let link = part(index).shadow.link;
            Cell::new(if link.is_none() { Link::NONE } else { self.import(link) })
        });
        let block = tape.put(Block::new(scalars, links));
        block.keys.set(first.block.keys.get());
        Link::new(Tie::View, Slot { block, index: 0 })
    }
}

/// An operator's `Call`: the captures, the point and the seed. The body takes the first `K`.
pub struct Nest<'t, M: Mode, const ALL: usize, const K: usize>(pub(super) Call<'t, M, ALL>);

impl<'t, M: Mode, const ALL: usize, const K: usize> Nest<'t, M, ALL, K> {
    #[inline]
    pub fn new(call: Call<'t, M, ALL>) -> Self {
        Nest(call)
    }

    #[inline]
    #[track_caller]
    pub fn jvp<X: Tangent, Y: Tangent>(
        self,
        point: X,
        direction: &(impl Direction<X::Tangent> + ?Sized),
        body: impl for<'i> FnOnce(X, Inputs<'i, Along<M>, K>) -> Answer<'i, Along<M>, Y>,
    ) -> Ruled<'t, M, (Y, Y::Tangent), ALL> {
        check_shape("the direction", &point, direction);
        self.0.defer(|cx, sources| {
            let (pair, halves) = Self::push(cx, &sources, point, direction, body);
            (pair, gather(cx, halves))
        })
    }

    #[inline]
    pub fn derivative<X: Abscissa, Y: Tangent>(
        self,
        point: X,
        body: impl for<'i> FnOnce(X, Inputs<'i, Along<M>, K>) -> Answer<'i, Along<M>, Y>,
    ) -> Ruled<'t, M, Y::Tangent, ALL> {
        self.0.defer(|cx, sources| {
            let ((_, slope), [_, source]) = Self::push(cx, &sources, point, &X::one(), body);
            (slope, source)
        })
    }

    /// A forward-mode operator: the value and its tangent, and their sources.
    #[inline]
    pub(super) fn push<X: Tangent, Y: Tangent>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        direction: &(impl Tangent + ?Sized),
        body: impl for<'i> FnOnce(X, Inputs<'i, Along<M>, K>) -> Answer<'i, Along<M>, Y>,
    ) -> ((Y, Y::Tangent), [Source<'t, M>; 2]) {
        if !M::REVERSE {
            let tape = cx.tape().inner();
            let sweep = Sweep::new(&tape);
            let seeds = tape.floats(direction, sources[K]);
            let tangents = seeds.iter().map(|float| float.0);
            let (_, inputs, _) = Inner::<M, M::Along>::enter(sweep.cx(), sources, &point, tangents);
            let (value, source) = body(point, inputs);
            let floats = tape.floats(&value, source);
            let (pair, [values, slopes]) = Self::split(cx, value, &floats);
            return (pair, [values.source, slopes.source]);
        }
        let (tape, seeds) = (cx.tape(), cx.tape().floats(direction, sources[K]));
        let (pairs, inputs, _) = Inner::<M, M::Along>::enter(
            Cx::new(tape),
            sources,
            &point,
            seeds.iter().map(|float| float.0),
        );
        let (value, source) = body(point, inputs);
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
            inputs.sweep();
            let mut seeds = seeds.iter().rev();
            for (outer, inner) in pairs.newest_first() {
                let (by_seed, by_input) = M::Along::split(Along::<M>::recall(inner.take()));
                outer.give(M::keep(by_input));
                seeds.next().map(|seed| seed.1.give(M::keep(by_seed)));
            }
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

    #[inline]
    pub fn gradient<X: Repeatable, Y: Objective + Tangent>(
        self,
        point: X,
        body: impl for<'i> Fn(X, Inputs<'i, Against<M>, K>) -> Answer<'i, Against<M>, Y>,
    ) -> Ruled<'t, M, Y::Gradient<X::Tangent>, ALL>
    where
        Y::Gradient<X::Tangent>: Tangent,
    {
        self.0.defer(|cx, sources| {
            Self::pull(cx, &sources, point, body, (descend, &[]), false, Y::gradient)
        })
    }

    #[inline]
    pub fn value_and_gradient<X: Repeatable, Y: Objective + Tangent>(
        self,
        point: X,
        body: impl for<'i> Fn(X, Inputs<'i, Against<M>, K>) -> Answer<'i, Against<M>, Y>,
    ) -> Ruled<'t, M, Y::Both<X::Tangent>, ALL>
    where
        Y::Both<X::Tangent>: Tangent,
    {
        self.0.defer(|cx, sources| {
            Self::pull(cx, &sources, point, body, (descend, &[]), true, Y::both)
        })
    }

    #[track_caller]
    pub fn vjp<X: Repeatable, Y: Tangent>(
        self,
        point: X,
        cotangent: &(impl Direction<Y::Tangent> + ?Sized),
        body: impl for<'i> Fn(X, Inputs<'i, Against<M>, K>) -> Answer<'i, Against<M>, Y>,
    ) -> Ruled<'t, M, (Y, X::Tangent), ALL> {
        self.0.defer(|cx, sources| {
            let check = |value: &Y| check_shape("the cotangent", value, cotangent);
            Self::weighted(
                cx,
                &sources,
                point,
                &cx.tape().floats(cotangent, sources[K]),
                check,
                body,
            )
        })
    }

    /// A vector-Jacobian product. `check` sees the value before anything is weighted.
    pub(super) fn weighted<X: Repeatable, Y: Tangent>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        weights: &[Float<'t, M>],
        check: impl Fn(&Y),
        body: impl for<'i> Fn(X, Inputs<'i, Against<M>, K>) -> Answer<'i, Against<M>, Y>,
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
    ///
    /// What the body borrows is gone by the time of an outer backward sweep. So that one gets a row
    /// of slopes for each float of the result, from one run each.
    #[inline]
    fn pull<X: Repeatable, Y: Tangent, R: Tangent>(
        cx: Cx<'t, M>,
        sources: &[Source<'t, M>],
        point: X,
        body: impl for<'i> Fn(X, Inputs<'i, Against<M>, K>) -> Answer<'i, Against<M>, Y>,
        (seed, seeds): (impl Fn(&Y, Source<'_, Against<M>>), &[Float<'t, M>]),
        has_value: bool,
        finish: impl FnOnce(Y, X::Tangent) -> R,
    ) -> (R, Source<'t, M>) {
        let (len, split) = (flat_len(&point), |bar| M::Against::split(Against::<M>::recall(bar)));
        let (mut finish, mut found, mut adjoints) = (Some(finish), None, &[][..]);
        // Run `index` moves that float of the point, or past its end weights a float of the value.
        for index in 0.. {
            let tape = cx.tape().inner();
            let sweep = Sweep::new(&tape);
            let (pairs, inputs, seeded) =
                Inner::<M, M::Against>::enter(sweep.cx(), sources, &point, unit(index, len));
            let (value, source) = body(point.clone(), inputs);
            let floats = if has_value { tape.floats(&value, source) } else { Floats::Listed(&[]) };
            seed(&value, source);
            if let Some(float) = index.checked_sub(len).and_then(|index| floats.get(index)) {
                float.1.give(Against::<M>::keep(M::Against::lift(
                    Number::ZERO,
                    Number::constant(1.0),
                )));
            }
            inputs.sweep();
            let parts = || floats.iter().map(|float| M::Against::split(float.0));
            if let Some(finish) = finish.take() {
                let gradient = || seeded.bars().map(|bar| split(bar).0);
                let result = finish(value, tangent_with(&point, gradient()));
                let outputs =
                    Seeded::with(cx, &result, parts().map(|part| part.0).chain(gradient()));
                let scalars = cx.tape().collect(
                    if M::REVERSE { flat_len(&result) } else { 0 },
                    outputs.scalars(),
                    |_, scalar| scalar,
                );
                found = Some((result, outputs.source, scalars));
                let outer =
                    pairs.newest_first().map(|pair| pair.0).chain(seeds.iter().map(|seed| seed.1));
                adjoints = cx.tape().collect(
                    if M::REVERSE { pairs.count() + seeds.len() } else { 0 },
                    outer,
                    |_, adjoint| adjoint,
                );
            }
            let outputs = found.as_ref().map_or(&[][..], |found| found.2);
            let position = index.checked_sub(len).unwrap_or(floats.len() + index);
            if let Some(output) = outputs.get(position) {
                let slopes = pairs.newest_first().map(|pair| split(pair.1.take()).1);
                cx.row(output, adjoints, slopes.chain(parts().map(|part| part.1)));
            }
            if index + 1 >= outputs.len() {
                break;
            }
        }
        found.map(|(result, source, _)| (result, source)).expect("the body has run")
    }
}

#[inline]
fn descend<M: Mode, Y: Objective>(value: &Y, source: Source<'_, M>) {
    value.loss(source).add(Number::constant(1.0));
}
