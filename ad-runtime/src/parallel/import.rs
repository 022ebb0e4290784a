//! Copying shadows to a lane's tape. A copy refers to nothing on any other tape.

use crate::mode::Mode;
use crate::shadow::{Adjoint, Block, Cx, Link, Scalar, Shadow, Slot, Source, Tie};
use std::cell::Cell;
use std::collections::HashMap;
use std::ptr;

/// A block of more slots is copied once, however many values refer to it.
const SMALL: usize = 16;

pub struct Importer<'t, M: Mode> {
    /// Gets the events that return the copies' adjoints.
    from: Cx<'t, M>,
    pub to: Cx<'t, M>,
    copies: HashMap<*const Block<'t, M>, &'t Block<'t, M>>,
    /// Whether it has copied a `&mut` that the lane could write through.
    pub has_lent: bool,
}

impl<'t, M: Mode> Importer<'t, M> {
    pub fn new(from: Cx<'t, M>, to: Cx<'t, M>) -> Self {
        Importer { from, to, copies: HashMap::new(), has_lent: false }
    }

    pub fn capture(&mut self, source: Source<'t, M>) -> Source<'t, M> {
        let source = source.resolved();
        let copy =
            self.to.source(Shadow { link: self.link(source.shadow.link, false), ..source.shadow });
        let (original, adjoint) = (Adjoint(source.scalar), Adjoint(copy.scalar));
        self.from.event(move || _ = original.give(adjoint.take()));
        copy
    }

    /// A block with copies of `len` slots.
    pub fn window(&mut self, first: Slot<'t, M>, len: usize, may_write: bool) -> &'t Block<'t, M> {
        let within = |total: usize| first.index.min(total)..(first.index + len).min(total);
        let (scalars, links) = (first.block.scalars.get(), first.block.links.get());
        let (originals, linked) = (&scalars[within(scalars.len())], within(links.len()).len());
        let blank = |index| {
            originals
                .get(index)
                .map_or_else(Scalar::zero, |old: &Scalar<M>| Scalar::new(old.tail.get()))
        };
        let copies = &*self.to.tape().fill(len, blank);
        self.from
            .event(move || originals.iter().zip(copies).for_each(|(old, new)| old.add(new.take())));
        let links = self
            .to
            .tape()
            .fill(linked, |index| Cell::new(self.link(first.offset(index).link(), may_write)));
        self.to.tape().put(Block::new(copies, links))
    }

    fn link(&mut self, link: Link<'t, M>, may_write: bool) -> Link<'t, M> {
        let Some((tie, slot)) = link.get() else { return link };
        self.has_lent |= may_write && link.is_exclusive();
        let (key, len) = (ptr::from_ref(slot.block), slot.block.extent());
        if let Some(block) = (len > SMALL).then(|| self.copies.get(&key).copied()).flatten() {
            block.is_shared.set(true);
            return Link::new(tie, Slot { block, ..slot });
        }
        let block = self.window(Slot { index: 0, ..slot }, len, may_write && tie == Tie::Own);
        let tape = self.to.tape();
        block.keys.set(slot.block.keys.get().map(|keys| tape.put(tape.own((*keys.get()).clone()))));
        if len > SMALL {
            self.copies.insert(key, block);
        }
        Link::new(tie, Slot { block, ..slot })
    }
}
