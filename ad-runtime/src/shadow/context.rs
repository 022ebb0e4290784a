//! The handle that generated code passes to everything it calls.

use super::block::{Block, Link, Scalar, Slot};
use super::memo::Memo;
use super::messages::Mailbox;
use super::read::{Shadow, Source};
use super::reuse::Reuse;
use crate::array::array;
use crate::mode::Mode;
use crate::tape::{Events, Log, Mark, Tape};
use std::cell::Cell;

pub struct Sweep<'t, M: Mode> {
    tape: &'t Tape,
    events: Events<'t>,
    mailbox: Mailbox<'t, M>,
    /// How often code without a derivative has had the chance to change the user's floats.
    epoch: Cell<usize>,
    /// Stands for the scalars of constant sequences.
    ignored: Cell<&'t [Scalar<M>]>,
    memo: Cell<Option<&'t Memo<'t, M>>>,
    /// Stands for every adjoint in forward mode.
    unused: Scalar<M>,
    reuse: Cell<Option<&'t Reuse<'t, M>>>,
    /// How many bytes of the tape hold hidden pullbacks.
    hidden: Cell<usize>,
}

/// The state of one forward sweep and its backward sweep.
#[derive(Clone, Copy)]
pub struct Cx<'t, M: Mode>(&'t Sweep<'t, M>);

impl<'t, M: Mode> Sweep<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(tape: &'t Tape) -> Self {
        Sweep {
            tape,
            events: Events::new(),
            mailbox: Mailbox::new(),
            epoch: Cell::new(0),
            ignored: Cell::new(&[]),
            memo: Cell::new(None),
            unused: Scalar::zero(),
            reuse: Cell::new(None),
            hidden: Cell::new(0),
        }
    }

    /// On the stack, a sweep that the body never uses costs nothing.
    #[inline]
    pub fn cx(&'t self) -> Cx<'t, M> {
        Cx(self)
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    #[inline]
    pub fn new(tape: &'t Tape) -> Self {
        tape.put(Sweep::new(tape)).cx()
    }

    #[inline]
    pub fn sweep(self) -> &'t Sweep<'t, M> {
        self.0
    }

    #[inline]
    pub fn tape(self) -> &'t Tape {
        self.0.tape
    }

    #[inline]
    pub fn log<R: Copy>(self) -> Log<'t, R> {
        self.tape().log(M::REVERSE)
    }

    /// Runs `pullback` when the backward sweep gets back to this point.
    #[inline]
    pub fn event(self, pullback: impl Fn() + Copy + 't) {
        if M::REVERSE {
            self.0.events.push(self.tape(), pullback);
        }
    }

    #[inline]
    pub fn mark(self) -> Mark {
        self.0.events.mark()
    }

    #[inline]
    pub fn unwind(self, mark: Mark) {
        self.0.events.unwind(mark);
    }

    pub fn discard(self, mark: Mark) {
        self.0.events.discard(mark);
    }

    #[inline]
    pub fn epoch(self) -> usize {
        self.0.epoch.get()
    }

    /// Scalars without tangents, whose adjoints are never read.
    #[inline]
    pub fn ignored(self, len: usize) -> &'t [Scalar<M>] {
        if self.0.ignored.get().len() < len {
            crate::cold::apart(move || {
                self.0.ignored.set(self.tape().fill(2 * len, Scalar::zero_at))
            });
        }
        &self.0.ignored.get()[..len]
    }

    pub(crate) fn reuse(self) -> &'t Reuse<'t, M> {
        let reuse = self.0.reuse.get().unwrap_or_else(|| self.tape().put(Reuse::new()));
        self.0.reuse.set(Some(reuse));
        reuse
    }

    /// Where the sweep keeps its memo, which is made on first use.
    #[inline]
    pub fn memo(self) -> &'t Cell<Option<&'t Memo<'t, M>>> {
        &self.0.memo
    }

    /// Puts a hidden pullback on the tape.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn put_pullback<P>(self, pullback: P) -> &'t P {
        self.0.hidden.set(self.0.hidden.get() + size_of::<P>());
        self.tape().put(pullback)
    }

    /// Whether the tape holds nothing else, and so no adjoint and no event.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn has_only_pullbacks(self) -> bool {
        self.tape().holds_only(self.0.hidden.get())
    }

    /// Outdates every snapshot.
    #[inline]
    pub fn forget(self) {
        self.0.epoch.set(self.epoch() + 1);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mailbox(self) -> &'t Mailbox<'t, M> {
        &self.0.mailbox
    }

    /// A block of these parts, and its scalars.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn block<const N: usize>(
        self,
        parts: [Shadow<'t, M>; N],
    ) -> (&'t Block<'t, M>, &'t [Scalar<M>; N]) {
        let (block, scalars) = self.tape().put((Block::new(&[], &[]), Scalar::zeros::<N>()));
        block.scalars.set(scalars);
        let mut is_linked = false;
        for index in 0..N {
            scalars[index].tail.set(parts[index].tail);
            is_linked |= !parts[index].link.is_none();
        }
        if is_linked {
            let links: &[_; N] = self.tape().put([const { Cell::new(Link::NONE) }; N]);
            (0..N).for_each(|index| links[index].set(parts[index].link));
            block.links.set(links);
        }
        (block, scalars)
    }

    /// A block of `len` constants.
    #[inline]
    pub fn zeros(self, len: usize) -> &'t Block<'t, M> {
        self.tape().put(Block::new(self.tape().fill(len, Scalar::zero_at), &[]))
    }

    /// A slot for a variable that is borrowed mutably or captured.
    #[inline]
    pub fn home(self, shadow: Shadow<'t, M>) -> Slot<'t, M> {
        let parts = ([Scalar::new(shadow.tail)], [Cell::new(shadow.link)]);
        let (block, (scalars, links)) = self.tape().put((Block::new(&[], &[]), parts));
        block.scalars.set(scalars);
        block.links.set(links);
        Slot { block, index: 0 }
    }

    /// Gives each value an adjoint of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sources<const N: usize>(self, shadows: [Shadow<'t, M>; N]) -> [Source<'t, M>; N] {
        let scalars = M::REVERSE.then(|| self.tape().put(Scalar::zeros::<N>()));
        array!(Source::CONSTANT; |index| Source {
            shadow: shadows[index],
            scalar: Some(if let Some(scalars) = scalars { &scalars[index] } else { &self.0.unused }),
        })
    }

    /// Gives a value an adjoint of its own.
    #[inline]
    pub fn source(self, shadow: Shadow<'t, M>) -> Source<'t, M> {
        Source {
            shadow,
            scalar: Some(if M::REVERSE { self.tape().put(Scalar::zero()) } else { &self.0.unused }),
        }
    }

    /// A copy that stays valid when the slot that it was read from is overwritten.
    #[inline]
    pub fn detach(self, from: Source<'t, M>) -> Source<'t, M> {
        let Some(origin) = from.scalar else { return from };
        let copy = self.source(from.shadow);
        if let Some(scalar) = copy.scalar {
            self.event(move || origin.add(scalar.take()));
        }
        copy
    }

    /// A new value with these parts.
    pub fn assemble(self, parts: &[Source<'t, M>]) -> Source<'t, M> {
        let block = self.zeros(parts.len());
        for (index, part) in parts.iter().enumerate() {
            self.assign(Slot { block, index }, *part);
        }
        Source::linked(Link::owning(block))
    }
}
