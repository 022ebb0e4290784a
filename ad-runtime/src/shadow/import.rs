//! Copying shadows to another tape. A copy refers to nothing on the tape that it came from, and an
//! event hands its adjoints back.

use super::{Block, Cx, Link, Scalar, Shadow, Slot, Source, Tie};
use crate::mode::Mode;
use crate::number::Number;
use crate::stack::with_room;
use std::cell::Cell;
use std::collections::HashMap;
use std::{ptr, slice};

/// A block of more slots is copied once, however many values refer to it.
const SMALL: usize = 16;

pub struct Importer<'t, 'i, M: Mode> {
    /// Gets the events.
    events: Cx<'i, M>,
    pub to: Cx<'i, M>,
    /// Its adjoint multiplies those that are handed back.
    scale: Option<&'i Scalar<M>>,
    copies: HashMap<*const Block<'t, M>, &'i Block<'i, M>>,
    /// Whether it has copied a `&mut` that could be written through.
    pub has_lent: bool,
}

impl<'t: 'i, 'i, M: Mode> Importer<'t, 'i, M> {
    pub fn new(events: Cx<'i, M>, to: Cx<'i, M>) -> Self {
        Importer { events, to, scale: None, copies: HashMap::new(), has_lent: false }
    }

    pub fn scaled_by(self, scale: Option<&'i Scalar<M>>) -> Self {
        Importer { scale, ..self }
    }

    /// A copy that is only read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn capture(&mut self, source: Source<'t, M>) -> Source<'i, M> {
        self.copy(source.resolved(), false)
    }

    /// A copy of a value that is given away, unless it holds a `&mut`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn item(&mut self, source: Source<'t, M>) -> Option<Source<'i, M>> {
        if source.shadow.link.is_exclusive() {
            return None;
        }
        let copy = self.copy(source, true);
        (!self.has_lent).then_some(copy)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn copy(&mut self, Source { shadow, scalar }: Source<'t, M>, may_write: bool) -> Source<'i, M> {
        let link =
            if shadow.link.is_none() { Link::NONE } else { self.link(shadow.link, may_write) };
        let shadow = Shadow { link, tail: shadow.tail };
        let Some(original) = scalar else { return shadow.source() };
        let copy = self.to.source(shadow);
        self.hand_back(slice::from_ref(original), copy.scalar.map_or(&[], slice::from_ref));
        copy
    }

    fn hand_back(&self, originals: &'i [Scalar<M>], copies: &'i [Scalar<M>]) {
        let (pairs, scale) = (move || originals.iter().zip(copies), self.scale);
        self.events.event(move || match scale.map(|scale| scale.bar.get()) {
            None => pairs().for_each(|(original, copy)| original.add(copy.take())),
            Some(scale) => {
                pairs().for_each(|(original, copy)| original.add(scale.guarded_mul(copy.take())))
            }
        });
    }

    /// A block with copies of `len` slots.
    pub fn window(&mut self, first: Slot<'t, M>, len: usize, may_write: bool) -> &'i Block<'i, M> {
        let within = |total: usize| first.index.min(total)..(first.index + len).min(total);
        let (scalars, links) = (first.block.scalars.get(), first.block.links.get());
        let (originals, linked) = (&scalars[within(scalars.len())], within(links.len()).len());
        let tail = |index| originals.get(index).map(|original: &Scalar<M>| original.tail.get());
        let copies =
            &*self.to.tape().fill(len, |index| tail(index).map_or_else(Scalar::zero, Scalar::new));
        self.hand_back(originals, copies);
        let links = self
            .to
            .tape()
            .fill(linked, |index| Cell::new(self.link(first.offset(index).link(), may_write)));
        self.to.tape().put(Block::new(copies, links))
    }

    fn link(&mut self, link: Link<'t, M>, may_write: bool) -> Link<'i, M> {
        let Some((tie, slot)) = link.get() else {
            assert!(
                link.is_none(),
                "the terms of a `streaming` sum cannot use a closure or an iterator from outside"
            );
            return Link::NONE;
        };
        self.has_lent |= may_write && link.is_exclusive();
        let (key, len) = (ptr::from_ref(slot.block), slot.block.extent());
        if let Some(block) = (len > SMALL).then(|| self.copies.get(&key).copied()).flatten() {
            block.is_shared.set(true);
            return Link::new(tie, Slot { block, index: slot.index });
        }
        let may_write = may_write && tie == Tie::Own;
        let block = with_room(|| self.window(Slot { index: 0, ..slot }, len, may_write));
        if let Some(keys) = slot.block.keys.get() {
            self.to.set_keys(block, keys.get().borrow().clone());
        }
        if len > SMALL {
            self.copies.insert(key, block);
        }
        Link::new(tie, Slot { block, index: slot.index })
    }
}
