//! Calls that are not taped, but run again in the backward sweep from a copy of their inputs.
//!
//! The derivative of such a function calls itself twice, each time on a tape of its own: in forward
//! mode for the tangents, and later in reverse mode with `Message::Replay`.
//!
//! A call that reads a little of a large argument is cheaper to tape than to copy. So now and then
//! one with large arguments is replayed at once, as a trial that measures its tape.

use super::copies::LARGE;
use crate::flag::Flag;
use crate::mode::{Forward, Mode};
use crate::order::Order;
use crate::rules::parts::Elements;
use crate::seeds::{Digest, Seeded, each_float};
use crate::shadow::{CallSite, Cx, Message, Source, Tie};
use crate::tangent::Tangent;
use crate::tape::Tape;

/// The first trial is at this call, and the others at each doubling.
const FIRST_TRIAL: usize = 8;

/// Comparing this many bytes with an earlier copy is taken to cost as much as one byte of tape.
const COMPARED_PER_TAPED: usize = 32;

/// One call of a `checkpoint` function.
#[derive(Clone, Copy)]
pub struct Checkpoint<'t> {
    tape: &'t Tape,
    /// There is none where the call has to be taped, or nothing is.
    site: Option<&'t CallSite<'t>>,
    is_due: bool,
    /// The tape's footprint before the call.
    start: usize,
}

impl Checkpoint<'_> {
    /// Whether the call is to be left out of the tape.
    pub fn is_due(self) -> bool {
        self.is_due
    }

    /// Follows the copying of arguments of about `bytes`. `trial` returns the size of the call's tape.
    pub fn copied(self, bytes: usize, trial: impl FnOnce() -> usize) {
        if let Some(site) = self.site.filter(|_| bytes >= LARGE)
            && let calls @ FIRST_TRIAL.. = site.count_copy()
            && calls.is_power_of_two()
        {
            let kept = self.tape.footprint() - self.start;
            site.compare(trial(), kept.max(bytes / COMPARED_PER_TAPED));
        }
    }

    /// Follows a call that was taped.
    pub fn taped(self) {
        if let Some(site) = self.site {
            site.charge(self.tape.footprint() - self.start);
        }
    }
}

/// A result, or what a `&mut` argument points to after the call.
#[derive(Clone, Copy)]
pub struct Replayed<'t, M: Mode> {
    seeded: Seeded<'t, M>,
    digest: Digest,
}

impl<'t, M: Mode> Replayed<'t, M> {
    pub fn source(self) -> Source<'t, M> {
        self.seeded.source
    }

    /// Hands the adjoints on to the same value, computed again.
    #[track_caller]
    pub fn weigh(self, value: &(impl Tangent + ?Sized), source: Source<'_, M>) {
        self.digest.confirm(Digest::of(value), "a `checkpoint` function");
        let mut scalars = self.seeded.scalars();
        each_float(value, source, |_, float| {
            float.add(scalars.next().expect("the lengths agree").take());
        });
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// Starts a call. The type of the closure tells the function from others.
    pub fn checkpoint<F: Fn()>(self, _: F, is_send: impl Flag) -> Checkpoint<'t> {
        let (tape, is_replay) = (self.tape(), matches!(self.mailbox().peek(), Message::Replay));
        if is_replay {
            self.mailbox().clear();
        }
        let may_be_left_out = M::REVERSE && !is_replay && tape.admits(is_send);
        let site = may_be_left_out.then(|| self.reuse().site::<F>(tape));
        let is_due = site.is_some_and(|site| !site.runs_in_place());
        Checkpoint { tape, site, is_due, start: tape.footprint() }
    }

    /// A context for the call in the forward sweep, unless the plain function serves.
    pub fn ahead(self, tape: &Tape) -> Option<Cx<'_, Forward<M::Order>>> {
        (M::Order::LEVELS > 0).then(|| Cx::new(tape))
    }

    /// A context for the call in the backward sweep.
    pub fn replay(self, tape: &Tape) -> Cx<'_, M> {
        let cx = Cx::new(tape);
        cx.mailbox().send(Message::Replay);
        cx
    }

    /// The bytes that its tape holds.
    pub fn footprint(self) -> usize {
        self.tape().footprint()
    }

    /// A new shadow for a result, with the tangents that the call in the forward sweep gave it.
    pub fn renew(
        self,
        tape: &Tape,
        value: &(impl Tangent + ?Sized),
        source: Source<'_, Forward<M::Order>>,
    ) -> Replayed<'t, M> {
        let seeded = if M::Order::LEVELS == 0 {
            Seeded::new(self, value, || M::Order::NO_TAIL)
        } else {
            Seeded::with(self, value, tape.floats(value, source).iter().map(|float| float.0))
        };
        Replayed { seeded, digest: Digest::of(value) }
    }

    /// Gives what a `&mut` points to its new shadow.
    pub fn overwrite(self, place: Source<'t, M>, new: Replayed<'t, M>) {
        match (place.shadow.link.collapsed().get(), new.source().shadow.link.first()) {
            (Some((Tie::Place, slot)), _) => self.assign(slot, new.source()),
            (Some((Tie::ViewMut, first)), Some(elements)) => {
                Elements { cx: self, first: Some(first) }
                    .adopt(elements.block, elements.block.extent());
            }
            _ => {}
        }
    }
}
