//! The memory of one operator call. All of the crate's `unsafe` is in this module.

mod arena;
mod events;
mod log;

pub use events::{Events, Mark};
pub use log::Log;

use arena::Arena;
use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::mem::take;
use std::rc::Rc;

thread_local! {
    /// A list, because operators nest.
    static IDLE: RefCell<Vec<Arena>> = const { RefCell::new(Vec::new()) };
}

/// Memory on loan from the thread's pool. It goes back when dropped, on a panic too.
pub struct Tape {
    arena: Arena,
    /// The few saved values that have destructors.
    owned: RefCell<Vec<Rc<dyn Any>>>,
}

impl Tape {
    pub fn acquire() -> Tape {
        let idle = IDLE.try_with(|idle| idle.borrow_mut().pop());
        Tape { arena: idle.ok().flatten().unwrap_or_default(), owned: RefCell::default() }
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

    /// Keeps a value until the tape is dropped.
    pub fn own<T: 'static>(&self, value: T) -> Owned<'_, T> {
        let mut owned = self.owned.borrow_mut();
        owned.push(Rc::new(value));
        Owned { tape: self, index: owned.len() - 1, kind: PhantomData }
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        let mut arena = take(&mut self.arena);
        arena.reset();
        // While the thread exits there is no pool, and the memory is freed instead.
        let _ = IDLE.try_with(|idle| idle.borrow_mut().push(arena));
    }
}

/// A `Copy` handle to a value that the tape owns.
pub struct Owned<'t, T> {
    tape: &'t Tape,
    index: usize,
    kind: PhantomData<T>,
}

impl<T: 'static> Owned<'_, T> {
    pub fn get(self) -> Rc<T> {
        let value = Rc::clone(&self.tape.owned.borrow()[self.index]);
        value.downcast().expect("the handle has the type that was stored")
    }
}

impl<T> Clone for Owned<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Owned<'_, T> {}
