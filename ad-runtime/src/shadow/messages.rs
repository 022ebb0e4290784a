//! Closures and iterators keep the user's signatures, so their shadows are passed on the side.

use super::block::{Link, Scalar};
use super::read::{Shadow, Source};
use crate::mode::{Mode, Tail};
use crate::order::Order;
use crate::tape::Parcel;
use std::cell::Cell;
use std::hint::cold_path;

#[derive(Clone, Copy)]
pub enum Message<'t, M: Mode> {
    Nothing,
    /// For the closure that is about to be called.
    Arguments(&'t [Source<'t, M>]),
    /// The same from generated code: with their shapes, and for a closure that expects others.
    Offered(Parcel<'t>, &'t dyn Offering<'t, M>),
    /// For a closed closure from a float to a float: it is to give its slope, in place of a pullback.
    Sample,
    Slope(f64),
    /// From the closure or iterator that has just returned. Its source is beside the message.
    Result,
    /// For the `checkpoint` function that is about to be called: this time it is to be taped.
    Replay,
}

/// The arguments of a closure.
pub trait Offering<'t, M: Mode> {
    /// Copies them to memory.
    fn sources(&'t self) -> &'t [Source<'t, M>];
}

/// Holds one message. A result has a cell for each word: out of an enum it would be copied by wide loads,
/// which wait for the narrow stores that have just written it.
#[derive(Clone)]
pub struct Mailbox<'t, M: Mode> {
    message: Cell<Message<'t, M>>,
    tail: Cell<Tail<M>>,
    link: Cell<Link<'t, M>>,
    scalar: Cell<Option<&'t Scalar<M>>>,
}

impl<'t, M: Mode> Mailbox<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new() -> Self {
        Mailbox {
            message: Cell::new(Message::Nothing),
            tail: Cell::new(M::Order::NO_TAIL),
            link: Cell::new(Link::NONE),
            scalar: Cell::new(None),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send(&self, message: Message<'t, M>) {
        self.message.set(message);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek(&self) -> Message<'t, M> {
        self.message.get()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn clear(&self) {
        self.send(Message::Nothing);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn send_result(&self, Source { shadow, scalar }: Source<'t, M>) {
        self.send(Message::Result);
        self.tail.set(shadow.tail);
        self.link.set(shadow.link);
        self.scalar.set(scalar);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn has_result(&self) -> bool {
        matches!(self.peek(), Message::Result)
    }

    /// Removes any message. Unless that is a result, it gives a constant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take_result(&self) -> Source<'t, M> {
        if !self.has_result() {
            cold_path();
            self.send_result(Source::CONSTANT);
        }
        self.clear();
        let shadow = Shadow { tail: self.tail.get(), link: self.link.get() };
        Source { shadow, scalar: self.scalar.get() }
    }

    /// Takes over what a copy holds.
    pub fn restore(&self, copy: &Self) {
        self.message.set(copy.message.get());
        self.tail.set(copy.tail.get());
        self.link.set(copy.link.get());
        self.scalar.set(copy.scalar.get());
    }
}
