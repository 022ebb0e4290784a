//! Pullbacks that are found at run time.
#![allow(unsafe_code)]

use super::Tape;
use crate::cold::apart;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// A stack of pullbacks whose number the macro cannot know, such as a buffer's growth or the calls
/// of a closure.
pub struct Events<'t> {
    /// A thin pointer. A wide one is written by halves and read whole, which stalls the processor.
    newest: Cell<Option<NonNull<Header>>>,
    count: Cell<usize>,
    events: PhantomData<Cell<&'t dyn Fn()>>,
}

/// A position among the events.
#[derive(Clone, Copy)]
pub struct Mark(usize);

#[derive(Clone, Copy)]
struct Header {
    older: Option<NonNull<Header>>,
    /// Runs the event that starts with this header.
    run: unsafe fn(NonNull<Header>),
}

#[repr(C)]
struct Event<F> {
    header: Header,
    pullback: F,
}

/// # Safety
///
/// The pointer is that of an `Event<F>` which is still on its tape.
unsafe fn run<F: Fn()>(event: NonNull<Header>) {
    // SAFETY: the function's contract.
    (unsafe { event.cast::<Event<F>>().as_ref() }.pullback)();
}

impl<'t> Events<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new() -> Self {
        Events { newest: Cell::new(None), count: Cell::new(0), events: PhantomData }
    }

    #[inline]
    pub fn push<F: Fn() + Copy + 't>(&self, tape: &'t Tape, pullback: F) {
        let header = Header { older: self.newest.get(), run: run::<F> };
        self.newest.set(Some(NonNull::from(tape.put(Event { header, pullback })).cast()));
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
    fn pop_to(&self, mark: Mark, is_run: bool) {
        while self.count.get() > mark.0
            && let Some(event) = self.newest.get()
        {
            // SAFETY: `push` made the pointer from an event that starts with its header and lives for `'t`.
            let Header { older, run } = unsafe { event.read() };
            // An event may unwind those before it, so it is removed first.
            self.newest.set(older);
            self.count.set(self.count.get() - 1);
            if is_run {
                // SAFETY: `push` chose `run` for this event's type.
                unsafe { run(event) };
            }
        }
    }
}
