//! Each thread keeps its tapes for the next call, because fresh memory costs page faults.

use super::{LONGEST_REST, Tape, fresh};
use std::cell::{Cell, RefCell};
use std::ops::Deref;

struct Pool {
    /// The tape of calls that are inside no other.
    outermost: Cell<Option<Box<Tape>>>,
    /// A stack of the others. Each has the number of the call that last used it.
    idle: RefCell<Vec<(Box<Tape>, u64)>>,
    lent: Cell<usize>,
    calls: Cell<u64>,
    /// The largest size among the tapes that were lent while the newest one was, or else the size
    /// of the last outermost call.
    peak: Cell<usize>,
}

thread_local! {
    static POOL: Pool = const {
        Pool {
            outermost: Cell::new(None),
            idle: RefCell::new(Vec::new()),
            lent: Cell::new(0),
            calls: Cell::new(0),
            peak: Cell::new(0),
        }
    };
}

/// How many bytes of tape the last operator call on this thread needed at most.
///
/// That covers its nested operators and its parallel loops. It leaves out the copies of arguments
/// that custom rules and checkpoints keep, and the factors of matrices.
///
/// ```
/// use ad_runtime::{last_tape_size, prelude::*};
///
/// let cost = |len| {
///     gradient!(|x: &[f64]| x.iter().map(|x| x.exp()).sum::<f64>(), &vec![0.5; len]);
///     last_tape_size()
/// };
/// assert!(cost(10_000) < 12 * cost(1_000));
/// ```
pub fn last_tape_size() -> usize {
    POOL.try_with(|pool| pool.peak.get()).unwrap_or(0)
}

/// A tape on loan from the thread's pool. It goes back when dropped, on a panic too.
pub struct Loan {
    tape: Option<Box<Tape>>,
    /// The pool's `peak` when it was lent.
    earlier_peak: usize,
}

impl Tape {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn acquire() -> Loan {
        let lend = |pool: &Pool| {
            let (is_nested, peak) = (pool.lent.replace(pool.lent.get() + 1) > 0, pool.peak.take());
            if is_nested { (pool.pop(), peak) } else { (pool.outermost.take(), 0) }
        };
        let (tape, earlier_peak) = POOL.try_with(lend).unwrap_or_default();
        Loan { tape: Some(tape.unwrap_or_else(fresh)), earlier_peak }
    }
}

impl Deref for Loan {
    type Target = Tape;

    #[inline]
    fn deref(&self) -> &Tape {
        self.tape.as_ref().expect("it is only taken when dropped")
    }
}

impl Drop for Loan {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        let Some(mut tape) = self.tape.take() else { return };
        let size = if tape.is_at_rest() { 0 } else { tape.reset() };
        // While the thread exits there is no pool, and the memory is freed instead.
        let _ = POOL.try_with(|pool| {
            pool.peak.set(self.earlier_peak.max(size + pool.peak.get()));
            pool.lent.set(pool.lent.get() - 1);
            if pool.lent.get() > 0 {
                return pool.push(tape);
            }
            pool.outermost.set(Some(tape));
            pool.calls.set(pool.calls.get() + 1);
            if pool.calls.get() % LONGEST_REST == 0 {
                pool.trim();
            }
        });
    }
}

impl Pool {
    #[inline(never)]
    fn pop(&self) -> Option<Box<Tape>> {
        self.idle.borrow_mut().pop().map(|idle| idle.0)
    }

    #[inline(never)]
    fn push(&self, tape: Box<Tape>) {
        self.idle.borrow_mut().push((tape, self.calls.get()));
    }

    #[cold]
    fn trim(&self) {
        self.idle.borrow_mut().retain(|idle| self.calls.get() - idle.1 <= LONGEST_REST);
    }
}
