//! The handle that generated code passes to everything it calls.

use super::block::{Block, Link, Scalar, Slot};
use super::read::{Shadow, Source};
use crate::mode::Mode;
use crate::tape::{Events, Log, Mark, Tape};
use std::cell::Cell;

/// Closures and iterators keep the user's signatures, so their shadows are passed on the side.
#[derive(Clone, Copy)]
pub enum Message<'t, M: Mode> {
    Nothing,
    /// For the closure that is about to be called.
    Arguments(&'t [Source<'t, M>]),
    /// From the closure or iterator that has just returned.
    Result(Source<'t, M>),
    /// For the `checkpoint` function that is about to be called: this time it is to be taped.
    Replay,
}

pub struct Sweep<'t, M: Mode> {
    tape: &'t Tape,
    events: Events<'t>,
    message: Cell<Message<'t, M>>,
    /// How often code without a derivative has had the chance to change the user's floats.
    epoch: Cell<usize>,
    /// Stands for the scalars of constant sequences.
    ignored: Cell<&'t [Scalar<M>]>,
    /// Stands for every adjoint in forward mode.
    unused: Scalar<M>,
}

/// The state of one forward sweep and its backward sweep.
#[derive(Clone, Copy)]
pub struct Cx<'t, M: Mode>(&'t Sweep<'t, M>);

impl<'t, M: Mode> Sweep<'t, M> {
    #[inline]
    pub fn new(tape: &'t Tape) -> Self {
        Sweep {
            tape,
            events: Events::default(),
            message: Cell::new(Message::Nothing),
            epoch: Cell::new(0),
            ignored: Cell::new(&[]),
            unused: Scalar::zero(),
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
    #[cold]
    pub fn ignored(self, len: usize) -> &'t [Scalar<M>] {
        if self.0.ignored.get().len() < len {
            self.0.ignored.set(self.tape().fill(2 * len, |_| Scalar::zero()));
        }
        &self.0.ignored.get()[..len]
    }

    /// Outdates every snapshot.
    #[inline]
    pub fn forget(self) {
        self.0.epoch.set(self.epoch() + 1);
    }

    /// Leaves a message, and returns the one that was there.
    #[inline]
    pub fn exchange(self, message: Message<'t, M>) -> Message<'t, M> {
        self.0.message.replace(message)
    }

    /// A block of these parts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn block(self, parts: &[Shadow<'t, M>]) -> &'t Block<'t, M> {
        let tape = self.tape();
        let scalars = tape.fill(parts.len(), |i| Scalar::new(parts[i].tail));
        let linked = if parts.iter().all(|part| part.link.is_none()) { 0 } else { parts.len() };
        tape.put(Block::new(scalars, tape.fill(linked, |i| Cell::new(parts[i].link))))
    }

    /// A block of `len` constants.
    #[inline]
    pub fn zeros(self, len: usize) -> &'t Block<'t, M> {
        self.tape().put(Block::new(self.tape().fill(len, |_| Scalar::zero()), &[]))
    }

    /// A slot for a variable that is borrowed mutably or captured.
    #[inline]
    pub fn home(self, shadow: Shadow<'t, M>) -> Slot<'t, M> {
        let scalars = self.tape().put([Scalar::new(shadow.tail)]);
        let links = self.tape().put([Cell::new(shadow.link)]);
        Slot { block: self.tape().put(Block::new(scalars, links)), index: 0 }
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
