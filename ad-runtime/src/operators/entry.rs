//! Carrying the inputs of a nested operator's body into its own mode.

use super::body::{Answer, Frame, Inputs};
use crate::mode::{Embedding, Jet, Mode, Tail};
use crate::number::Number;
use crate::order::Order;
use crate::pullback::{Call, Outcome, Pullback};
use crate::seeds::{Float, Floats, Seeded};
use crate::shadow::{Adjoint, Block, Cx, Link, Scalar, Shadow, Slot, Source, Tie};
use crate::stack::with_room;
use crate::tangent::Tangent;
use crate::tape::{Log, Records, Tape};
use std::cell::Cell;

/// Captures of more floats than this are worth sifting, and sharing between calls.
pub(super) const MANY: usize = 32;

/// The copies of a body's inputs, on a tape that lives for `'i`.
#[derive(Clone, Copy)]
pub(super) struct Entry<'i, 't, M: Mode, I: Mode, const K: usize> {
    pub inputs: Inputs<'i, I, K>,
    pub point: Seeded<'i, I>,
    /// What follows serves an outer backward sweep.
    floats: Floats<'i, 't, M>,
    captures: [Adjoint<'t, M>; K],
    parts: Records<'i, Pair<'i, 't, M, I>>,
}

/// The adjoints of one input in both modes.
type Pair<'i, 't, M, I> = (Adjoint<'t, M>, &'i Scalar<I>);

impl<'i, 't: 'i, M: Mode, I: Mode, const K: usize> Entry<'i, 't, M, I, K> {
    /// The inputs at `point + ε direction`. The point's source is the last of `K`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<E: Embedding<M, Inner = I>>(
        frame: &'i Frame<'i, I, K>,
        sources: &[Source<'t, M>],
        point: &impl Tangent,
        direction: impl Fn(usize) -> Jet<M>,
    ) -> Self {
        let cx = frame.cx();
        let (start, mut parts) = (cx.mark(), cx.tape().log(M::REVERSE));
        let (mut copies, mut captures) = ([Source::CONSTANT; K], [Adjoint(None); K]);
        for index in 0..K - 1 {
            let Source { shadow, scalar } = sources[index].resolved();
            let link = if shadow.link.is_none() {
                Link::NONE
            } else {
                import::<M, E>(cx, shadow.link, &mut parts)
            };
            let shadow = Shadow { tail: lift::<M, E>(shadow.tail), link };
            copies[index] = Source { shadow, scalar: Some(&frame.inputs[index]) };
            captures[index] = Adjoint(scalar);
        }
        let (floats, mut count) = (cx.tape().floats(point, sources[K - 1]), 0);
        let point = frame.seed(
            point,
            #[cfg_attr(not(debug_assertions), inline(always))]
            || {
                count += 1;
                I::Order::tail(E::lift(floats[count - 1].0, direction(count - 1)))
            },
        );
        copies[K - 1] = point.source;
        Entry {
            inputs: Inputs::new(cx, start, copies),
            point,
            floats,
            captures,
            parts: parts.finish(),
        }
    }

    /// Whether it captures so many floats that the body is likely to read only a few of them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_sparse(&self) -> bool {
        self.parts.count() > MANY
    }

    /// How many pairs there are.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn count(&self) -> usize {
        self.floats.len() + K - 1 + self.parts.count()
    }

    /// The inputs' outer adjoints, in the order of `each`, and then those of `more`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn adjoints<'h>(&self, home: &'h Tape, more: &[Float<'t, M>]) -> &'h [Adjoint<'t, M>] {
        let adjoints = home.fill(self.count() + more.len(), |_| Adjoint(None));
        self.each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index, adjoint, _| adjoints[index] = adjoint,
        );
        adjoints[self.count()..].iter_mut().zip(more).for_each(|(blank, float)| *blank = float.1);
        adjoints
    }

    /// Shows `visit` each input's number, its outer adjoint and its inner cotangent. The point's
    /// floats come first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn each(&self, mut visit: impl FnMut(usize, Adjoint<'t, M>, Jet<I>)) {
        let (len, mut scalars) = (self.floats.len(), self.point.scalars());
        for index in 0..len {
            visit(index, self.floats[index].1, I::recall(Adjoint(scalars.next()).take()));
        }
        for index in 0..K - 1 {
            visit(
                len + index,
                self.captures[index],
                I::recall(Adjoint(self.inputs.sources[index].scalar).take()),
            );
        }
        for (index, (outer, inner)) in self.parts.newest_first().enumerate() {
            visit(len + K - 1 + index, *outer, I::recall(inner.take()));
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn lift<M: Mode, E: Embedding<M>>(tail: Tail<M>) -> Tail<E::Inner> {
    <E::Inner as Mode>::Order::tail(E::lift(M::Order::join(0.0, tail), Number::ZERO))
}

/// A view of a copy of a value's parts.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn import<'i, 't, M: Mode, E: Embedding<M>>(
    cx: Cx<'i, E::Inner>,
    link: Link<'t, M>,
    pairs: &mut Log<'i, Pair<'i, 't, M, E::Inner>>,
) -> Link<'i, E::Inner> {
    let first = link
        .first()
        .expect("a nested operator's body cannot use a closure or an iterator from outside it");
    if !first.block.links.get().is_empty() || first.block.keys.get().is_some() {
        return with_room(|| import_linked::<M, E>(cx, first, pairs));
    }
    let originals = first.block.scalars.get().get(first.index..).unwrap_or_default();
    let scalars = &*cx
        .tape()
        .fill(originals.len(), |index| Scalar::new(lift::<M, E>(originals[index].tail.get())));
    if M::REVERSE {
        originals
            .iter()
            .zip(scalars)
            .for_each(|(outer, inner)| pairs.push((Adjoint(Some(outer)), inner)));
    }
    Link::new(Tie::View, Slot { block: cx.tape().put(Block::new(scalars, &[])), index: 0 })
}

#[inline(never)]
fn import_linked<'i, 't, M: Mode, E: Embedding<M>>(
    cx: Cx<'i, E::Inner>,
    first: Slot<'t, M>,
    pairs: &mut Log<'i, Pair<'i, 't, M, E::Inner>>,
) -> Link<'i, E::Inner> {
    let (tape, len) = (cx.tape(), first.block.extent().saturating_sub(first.index));
    let part = |index| first.offset(index).read().resolved();
    let scalars = &*tape.fill(len, |index| Scalar::new(lift::<M, E>(part(index).shadow.tail)));
    for (index, scalar) in scalars.iter().enumerate() {
        pairs.push((Adjoint(part(index).scalar), scalar));
    }
    let links = tape.fill(first.block.links.get().len().saturating_sub(first.index), |index| {
        let link = part(index).shadow.link;
        Cell::new(if link.is_none() { Link::NONE } else { import::<M, E>(cx, link, pairs) })
    });
    let block = tape.put(Block::new(scalars, links));
    block.keys.set(first.block.keys.get());
    Link::new(Tie::View, Slot { block, index: 0 })
}

/// What a nested operator's body gets. With a seed, it runs its own backward sweep.
pub struct Nested<'i, 's, I: Mode, const K: usize, Y> {
    pub(super) inputs: Inputs<'i, I, K>,
    pub(super) seed: Option<(&'i Scalar<I>, &'s Seed<'s, I, Y>)>,
}

type Seed<'s, I, Y> = dyn Fn(&Y, Source<'_, I>) + 's;

impl<'i, I: Mode, const K: usize, Y> Nested<'i, '_, I, K, Y> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call(&self) -> Call<'i, I, K> {
        self.inputs.call()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn conclude(self, outcome: Outcome<'i, I, Y, impl Pullback<'i, I, K>>) -> Answer<'i, I, Y> {
        match self.seed.filter(|_| I::REVERSE) {
            Some((adjoint, seed)) => self.inputs.sweep_now(adjoint, outcome, seed),
            None => self.inputs.conclude(outcome),
        }
    }
}
