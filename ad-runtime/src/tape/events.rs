//! Pullbacks that are found at run time.

use super::Tape;
use crate::cold::apart;
use std::cell::Cell;

/// A stack of pullbacks whose number the macro cannot know, such as a buffer's growth or the calls
/// of a closure.
pub struct Events<'t> {
    newest: Cell<Option<&'t Event<'t, dyn Fn() + 't>>>,
    count: Cell<usize>,
}

/// A position among the events.
#[derive(Clone, Copy)]
pub struct Mark(usize);

struct Event<'t, F: ?Sized> {
    older: Option<&'t Event<'t, dyn Fn() + 't>>,
    pullback: F,
}

impl<'t> Events<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new() -> Self {
        Events { newest: Cell::new(None), count: Cell::new(0) }
    }

    #[inline]
    pub fn push(&self, tape: &'t Tape, pullback: impl Fn() + Copy + 't) {
        self.newest.set(Some(tape.put(Event { older: self.newest.get(), pullback })));
        self.count.set(self.count.get() + 1);
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.count.get())
    }

    /// Runs and removes the events after `mark`, newest first.
    #[inline]
    pub fn unwind(&self, mark: Mark) {
        if self.count.get() > mark.0 {
            apart(move || self.pop_to(mark, true));
        }
    }

    /// Removes the events after `mark` without running them.
    pub fn discard(&self, mark: Mark) {
        self.pop_to(mark, false);
    }

    #[inline]
    fn pop_to(&self, mark: Mark, run: bool) {
        while self.count.get() > mark.0
            && let Some(event) = self.newest.get()
        {
            // An event may unwind those before it, so it is removed first.
            self.newest.set(event.older);
            self.count.set(self.count.get() - 1);
            if run {
                (event.pullback)();
            }
        }
    }
}
