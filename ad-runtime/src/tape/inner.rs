//! Each tape keeps another for bodies whose memory is free again as soon as they have been read.

use super::{LONGEST_REST, Tape, fresh};
use std::cell::Cell;
use std::ops::Deref;

#[derive(Default)]
pub struct Inner {
    idle: Cell<Option<Box<Tape>>>,
    /// The most bytes that it has held since the outer tape was reset.
    pub peak: Cell<usize>,
    rest: u64,
}

impl Inner {
    /// Returns the peak, and starts anew.
    #[inline]
    pub fn reset(&mut self) -> usize {
        let peak = self.peak.take();
        self.rest = if peak == 0 { self.rest + 1 } else { 0 };
        if self.rest == LONGEST_REST {
            std::hint::cold_path();
            self.idle.take();
        }
        peak
    }

    /// Whether it has been freed, and has held nothing since.
    #[inline]
    pub fn is_at_rest(&self) -> bool {
        self.rest >= LONGEST_REST
    }
}

/// It goes back when dropped, on a panic too.
pub struct Sublet<'t> {
    tape: Option<Box<Tape>>,
    owner: &'t Inner,
}

impl Tape {
    #[inline]
    pub fn inner(&self) -> Sublet<'_> {
        Sublet { tape: Some(self.inner.idle.take().unwrap_or_else(fresh)), owner: &self.inner }
    }
}

impl Deref for Sublet<'_> {
    type Target = Tape;

    #[inline]
    fn deref(&self) -> &Tape {
        self.tape.as_ref().expect("it is only taken when dropped")
    }
}

impl Drop for Sublet<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        let Some(mut tape) = self.tape.take() else { return };
        if !tape.is_untouched() {
            self.owner.peak.set(self.owner.peak.get().max(tape.reset()));
        }
        self.owner.idle.set(Some(tape));
    }
}
