//! The shadow of a `Vec` that a loop collects. Nothing reads it before the loop ends, so it grows without
//! events, and an item's adjoint is found by its position.

use super::Closed;
use super::convert::Converted;
use super::register::{Bar, Cotangent, Typed, is_scalar};
use crate::cold::apart;
use crate::flag::{Flag, Kept, Yes};
use crate::mode::Mode;
use crate::order::Order;
use crate::shadow::{Adjoint, Block, Cx, Link, Scalar, Shadow};
use crate::shape::{Any, Linked, Shape};
use std::cell::Cell;
use std::marker::PhantomData;

const FEWEST_SLOTS: usize = 4;

pub struct Pile<'t, M: Mode, L> {
    scalars: &'t [Scalar<M>],
    links: &'t [Cell<Link<'t, M>>],
    len: usize,
    /// Whether an item has a cotangent of its own.
    has_floats: bool,
    live: PhantomData<L>,
}

/// The adjoints of the items.
#[derive(Clone, Copy)]
pub struct Piled<'t, M: Mode, L: Flag>(Kept<L, &'t [Scalar<M>]>, Closed);

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pile<L: Flag>(self) -> Pile<'t, M, L> {
        Pile { scalars: &[], links: &[], len: 0, has_floats: false, live: PhantomData }
    }
}

impl<'t, M: Mode, L: Flag> Pile<'t, M, L> {
    /// Adds the shadow of an item that is about to join `items`. Returns its position too.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push<T, L0: Flag, K: Shape>(
        &mut self,
        cx: Cx<'t, M>,
        items: &Vec<T>,
        item: Typed<'t, M, L0, K>,
    ) -> (usize, Converted<'t, M, L0, K, Yes, Any>) {
        let ((shadow, converted), index) = (cx.erased(item), self.len);
        let room = items.capacity().max(2 * index).max(FEWEST_SLOTS);
        self.len += 1;
        if const { L0::IS_SET && is_scalar::<K>() } {
            self.has_floats = true;
            if const { M::Order::LEVELS > 0 } {
                if index >= self.scalars.len() {
                    let old = self.scalars;
                    let tail = move |at| old.get(at).map(|old: &Scalar<M>| old.tail.get());
                    let slot = move |at| tail(at).map_or_else(Scalar::zero, Scalar::new);
                    self.scalars = apart(move || cx.tape().fill(room, slot));
                }
                self.scalars[index].tail.set(shadow.tail);
            }
        }
        if !shadow.link.is_none() {
            if index >= self.links.len() {
                let old = self.links;
                let slot = move |at| Cell::new(old.get(at).map_or(Link::NONE, Cell::get));
                self.links = apart(move || cx.tape().fill(room, slot));
            }
            self.links[index].set(shadow.link);
        }
        (index, converted)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(mut self, cx: Cx<'t, M>) -> (Typed<'t, M, L, Linked>, Piled<'t, M, L>) {
        if const { !L::IS_SET } {
            return (Typed::constant(), Piled(L::keep(self.scalars), Closed));
        }
        if const { M::Order::LEVELS == 0 } && self.has_floats {
            self.scalars = cx.tape().fill(self.len, Scalar::zero_at);
        }
        let scalars = self.scalars.get(..self.len).unwrap_or(self.scalars);
        let block = Block::new(scalars, self.links.get(..self.len).unwrap_or(self.links));
        let link = Link::owning(cx.tape().put(block));
        (Typed::of_shadow(Shadow::linked(link)), Piled(L::keep(scalars), Closed))
    }
}

impl<M: Mode, L: Flag> Piled<'_, M, L> {
    /// Removes the cotangent of an item.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(self, position: usize) -> Bar<M> {
        let scalar = L::recall(self.0).and_then(|scalars| scalars.get(position));
        Cotangent::of_scalar(Adjoint(scalar).take())
    }
}

/// What stands for the `push` of such a loop in its source.
#[inline(always)]
pub fn __ad_push<T>(items: &mut Vec<T>, item: T) {
    items.push(item);
}
