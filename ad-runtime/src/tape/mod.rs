//! The memory of one operator call. All of the crate's `unsafe` code is in this module.

mod arena;
mod erased;
mod events;
#[cfg(feature = "rayon")]
mod fork;
mod inner;
mod journal;
pub(crate) mod large;
mod log;
mod owned;
mod pool;
mod prefetch;
mod reload;
mod rewind;
mod row;
mod stand_in;
mod thread_stack;

pub(crate) use erased::{Family, Inspector, Parcel, Unnamed, same_array, same_length, type_id};
pub use events::{Events, Mark};
#[cfg(feature = "rayon")]
pub(crate) use fork::in_parallel;
pub use journal::{Journal, Ledger, Pages};
pub use log::{Log, Records};
pub use owned::{Owned, Sendable};
pub use pool::last_tape_size;
pub(crate) use prefetch::prefetch;
pub(crate) use reload::reloaded;
pub(crate) use rewind::{Handles, Rewindable};
pub use row::{Empty, Joined, One, Row};
pub(crate) use stand_in::StandIn;
pub(crate) use thread_stack::end_of_stack;

use arena::Arena;
use inner::Inner;
use owned::Store;
use std::cell::OnceCell;

/// A tape that has lain idle for this many calls is freed.
const LONGEST_REST: u64 = 64;

/// The memory of one thread of an operator call.
#[derive(Default)]
pub struct Tape {
    arena: Arena,
    owned: Store,
    /// The first tape for the threads of its parallel loops, and the next of those that it is one of.
    lanes: [OnceCell<Box<Tape>>; 2],
    /// Whether it is one of those, and so changes threads.
    is_lane: bool,
    inner: Inner,
}

impl Tape {
    /// As many tapes as are asked for, the same ones each time.
    #[cfg(feature = "rayon")]
    pub(crate) fn lanes(&self) -> impl Iterator<Item = &Tape> {
        let mut next = &self.lanes[0];
        std::iter::repeat_with(move || {
            let tape = &**next.get_or_init(|| Box::new(Tape { is_lane: true, ..Tape::default() }));
            next = &tape.lanes[1];
            tape
        })
    }

    /// Forgets the contents, and returns how many bytes they took.
    fn reset(&mut self) -> usize {
        self.owned.clear();
        self.arena.reset()
            + self.inner.reset()
            + if self.lanes.iter().any(|lane| lane.get().is_some()) {
                self.reset_lanes()
            } else {
                0
            }
    }

    #[inline]
    fn is_untouched(&mut self) -> bool {
        self.arena.used() == 0
            && self.owned.is_empty()
            && self.lanes[0].get().is_none()
            && self.inner.peak.get() == 0
    }

    /// Whether `reset` would have nothing to forget, and nothing to give back later.
    #[inline]
    fn is_at_rest(&mut self) -> bool {
        self.is_untouched() && self.arena.is_small() && self.inner.is_at_rest()
    }

    #[inline(never)]
    fn reset_lanes(&mut self) -> usize {
        self.lanes.iter_mut().filter_map(OnceCell::get_mut).map(|lane| lane.reset()).sum()
    }

    #[inline]
    pub fn put<T>(&self, value: T) -> &T {
        self.arena.put(value)
    }

    /// A slice of `len` items, made in order.
    #[inline]
    pub fn fill<T>(&self, len: usize, item: impl FnMut(usize) -> T) -> &mut [T] {
        self.arena.fill(len, item)
    }

    /// A slice with one entry for each of `len` items.
    #[inline(always)]
    pub fn collect<I, T>(
        &self,
        len: usize,
        items: impl Iterator<Item = I>,
        make: impl FnMut(usize, I) -> T,
    ) -> &[T] {
        self.arena.collect(len, items, make)
    }

    #[inline]
    pub fn log<R: Copy>(&self, is_kept: bool) -> Log<'_, R> {
        Log::new(&self.arena, is_kept)
    }

    /// Whether it holds this many bytes in its arena, and nothing elsewhere.
    #[inline]
    pub(crate) fn holds_only(&self, bytes: usize) -> bool {
        self.used() == bytes && self.owned.count() == 0 && self.lanes[0].get().is_none()
    }

    /// How many bytes of the arena are taken.
    #[inline]
    pub(crate) fn used(&self) -> usize {
        self.arena.used() * size_of::<u64>()
    }
}

#[cold]
fn fresh() -> Box<Tape> {
    Box::default()
}
