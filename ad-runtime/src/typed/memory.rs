//! What one run of an operator's body allocates, and the little state that its sweeps share.

use crate::tape::{Loan, Tape};
use std::cell::{Cell, OnceCell};

pub struct Memory<'t> {
    /// A body of small values allocates nothing, so the tape is borrowed only when it is needed.
    loan: &'t OnceCell<Loan>,
    tape: Cell<Option<&'t Tape>>,
    /// What clears the cotangents that a backward sweep leaves in the slots of constants.
    strays: Cell<Chores<'t, ()>>,
    /// Whether any slot may hold a cotangent.
    pub(super) has_cotangents: Cell<bool>,
}

impl<'t> Memory<'t> {
    #[inline(always)]
    pub(super) fn new(loan: &'t OnceCell<Loan>) -> Self {
        Memory {
            loan,
            tape: Cell::new(None),
            strays: Cell::new(Chores::NONE),
            has_cotangents: Cell::new(false),
        }
    }

    #[inline(always)]
    pub(super) fn tape(&self) -> &'t Tape {
        self.tape.get().unwrap_or_else(|| self.first_tape())
    }

    #[cold]
    #[inline(never)]
    fn first_tape(&self) -> &'t Tape {
        let tape = self.loan.get_or_init(Tape::acquire);
        self.tape.set(Some(tape));
        tape
    }

    #[inline(always)]
    pub(super) fn put<T>(&self, value: T) -> &'t T {
        self.tape().put(value)
    }

    /// A slice of `len` items, made in order.
    #[inline(always)]
    pub(super) fn fill<T>(&self, len: usize, item: impl FnMut(usize) -> T) -> &'t mut [T] {
        self.tape().fill(len, item)
    }

    /// Has `clear` run before any backward sweep but the first.
    #[inline]
    pub(super) fn note_strays(&self, clear: impl Fn() + 't) {
        self.strays.set(self.strays.get().and(self, move |()| clear()));
    }

    #[inline(always)]
    pub(super) fn clear_strays(&self) {
        self.strays.get().run(());
    }
}

/// A list of closures on the tape.
#[derive(Clone, Copy)]
pub struct Chores<'t, A>(Option<&'t Chore<'t, A, dyn Fn(A) + 't>>);

struct Chore<'t, A, F: ?Sized> {
    older: Chores<'t, A>,
    run: F,
}

impl<'t, A: Copy> Chores<'t, A> {
    pub(super) const NONE: Self = Chores(None);

    #[inline(always)]
    pub(super) fn and(self, memory: &Memory<'t>, run: impl Fn(A) + 't) -> Self {
        Chores(Some(memory.put(Chore { older: self, run })))
    }

    /// Runs them from the newest to the oldest.
    #[inline(always)]
    pub(super) fn run(mut self, argument: A) {
        while let Some(chore) = self.0 {
            (chore.run)(argument);
            self = chore.older;
        }
    }
}
