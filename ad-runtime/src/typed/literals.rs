//! The shadows of tuples, arrays and struct literals. A flat one is its parts' rows, side by side.

use super::Closed;
use super::Hint;
use super::convert::{Converted, window};
use super::register::{Bars, Cotangent, Tails, Typed, zero};
use super::{Cotangents, Pull, Shadows, Signature};
use crate::dispatch::Built;
use crate::flag::{And, Flag, Kept, Not};
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::pullback::Pullback;
use crate::shadow::{Cx, Link, Shadow};
use crate::shape::{Any, Key, Shape, Unkeyed, step};
use crate::tape::Row;
use std::marker::PhantomData;

/// The key of each part of a literal, as `(first, (second, ()))`.
pub trait KeyList: Copy + Default + 'static {
    type First: Key;
    type Rest: KeyList;
    type Inline: Flag;

    fn indices(indices: &mut [Option<usize>]);
}

impl KeyList for () {
    type First = Unkeyed;
    type Rest = ();
    type Inline = crate::flag::Yes;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn indices(_: &mut [Option<usize>]) {}
}

impl<First: Key, Rest: KeyList> KeyList for (First, Rest) {
    type First = First;
    type Rest = Rest;
    type Inline = And<First::Inline, Rest::Inline>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn indices(indices: &mut [Option<usize>]) {
        indices[0] = First::INDEX;
        Rest::indices(&mut indices[1..]);
    }
}

pub trait Scatter<'t, M: Mode> {
    fn part<Q: Key, L: Flag, K: Shape>(&mut self, part: Typed<'t, M, L, K>);
}

pub trait Gather<M: Mode> {
    fn part<Q: Key, L: Flag, K: Shape>(&self) -> Cotangent<M, L, K>;
}

/// The row of a whole of the shape `H`.
struct WholeRow<H, R>(R, PhantomData<H>);

/// Where a part's floats start, unless it is a constant or a skipped field.
const fn start<H: Shape, Q: Key, L: Flag, K: Shape>() -> Option<usize> {
    let (start, part) = step(H::LAYOUT, Q::INDEX);
    if L::IS_SET && part.len == K::LAYOUT.len { Some(start) } else { None }
}

impl<'t, M: Mode, H: Shape> Scatter<'t, M> for WholeRow<H, Tails<M, H>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<Q: Key, L: Flag, K: Shape>(&mut self, part: Typed<'t, M, L, K>) {
        if let Some(start) = const { start::<H, Q, L, K>() } {
            self.0.items_mut()[start..][..K::LAYOUT.len].copy_from_slice(part.tails().items());
        }
    }
}

impl<M: Mode, H: Shape> Gather<M> for WholeRow<H, Bars<M, H>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<Q: Key, L: Flag, K: Shape>(&self) -> Cotangent<M, L, K> {
        match const { start::<H, Q, L, K>() } {
            Some(start) => Cotangent::new(window::<_, H, K>(&self.0, start, M::Bar::ZERO)),
            None => zero(),
        }
    }
}

type InMemory<S, Q, L, H> =
    And<L, Not<And<<H as Shape>::Flat, And<<S as Signature>::Flat, <Q as KeyList>::Inline>>>>;

/// The pullback of a literal of `N` parts.
#[derive(Clone, Copy)]
pub struct Literal<'t, M: Mode, S: Signature, Q: KeyList, L: Flag, H: Shape, const N: usize> {
    spills: S::Spills<'t, M, InMemory<S, Q, L, H>>,
    built: Kept<InMemory<S, Q, L, H>, Built<'t, M, N>>,
    converted: Converted<'t, M, InMemory<S, Q, L, H>, Any, L, H>,
}

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn composed<L: Flag, const N: usize, H: Shape, Q: KeyList, S: Signature>(
        self,
        hint: Hint<H>,
        _: Q,
        parts: Shadows<'t, M, S>,
    ) -> (Typed<'t, M, L, H>, Literal<'t, M, S, Q, L, H, N>) {
        let (mut erased, mut indices) = ([Shadow::CONSTANT; N], [None; N]);
        let spills = S::spill::<M, InMemory<S, Q, L, H>>(self, parts.0, &mut erased);
        if const { InMemory::<S, Q, L, H>::IS_SET } {
            Q::indices(&mut indices);
            let parts =
                crate::array::array!((None, Shadow::CONSTANT); |at| (indices[at], erased[at]));
            let (shadow, built) = self.build(Shadow::CONSTANT, parts);
            let (whole, converted) = self.reshape(hint, Typed::of_shadow(shadow));
            let built = InMemory::<S, Q, L, H>::keep(built);
            return (whole, Literal { spills, built, converted });
        }
        let mut row = WholeRow::<H, _>(Tails::<M, H>::filled(M::Order::NO_TAIL), PhantomData);
        if const { L::IS_SET && M::Order::LEVELS > 0 } {
            S::scatter::<M, Q>(parts.0, &mut row);
        }
        let converted = self.reshape(hint, Typed::constant()).1;
        let built = InMemory::<S, Q, L, H>::absent(PhantomData);
        (Typed::new(row.0, Link::NONE), Literal { spills, built, converted })
    }
}

impl<'t, M: Mode, S: Signature, Q: KeyList, L: Flag, H: Shape, const N: usize> Pull<'t, M>
    for Literal<'t, M, S, Q, L, H, N>
{
    type Inputs = S;
    type Live = L;
    type Shape = H;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(self, cx: Cx<'_, M>, bar: Cotangent<M, L, H>) -> Cotangents<M, S> {
        if const { InMemory::<S, Q, L, H>::IS_SET } {
            let built = InMemory::<S, Q, L, H>::open(self.built);
            let bars = built.pull(cx, self.converted.back(cx, bar).scalar());
            return Cotangents(S::unspill::<M, InMemory<S, Q, L, H>>(self.spills, &bars), Closed);
        }
        if const { !L::IS_SET } {
            return Cotangents::zeros();
        }
        Cotangents(S::gather::<M, Q>(&WholeRow::<H, _>(bar.bars(), PhantomData)), Closed)
    }
}
