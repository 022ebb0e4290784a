//! The few saved values that have destructors.

use super::Tape;
use crate::flag::{Flag, No, Yes};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::rc::Rc;

#[derive(Default)]
pub struct Store {
    values: RefCell<Vec<Rc<dyn Any>>>,
    /// About how many bytes the user's values among them take.
    bytes: Cell<usize>,
}

impl Store {
    #[inline]
    pub fn is_empty(&mut self) -> bool {
        self.values.get_mut().is_empty()
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.values.borrow().len()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.values.get_mut().clear();
        self.bytes.set(0);
    }
}

/// `Yes` where `T` is known to be `Send`, and else `No`.
pub trait Sendable<T>: Flag {}

impl<T: Send> Sendable<T> for Yes {}
impl<T> Sendable<T> for No {}

impl Tape {
    /// Keeps one of this crate's values until the tape is reset. The tape may change threads, so
    /// the value shares nothing with what is not on it.
    pub(crate) fn own<T: 'static>(&self, value: T) -> Owned<'_, T> {
        let mut values = self.owned.values.borrow_mut();
        values.push(Rc::new(value));
        Owned { tape: self, index: values.len() - 1, kind: PhantomData }
    }

    /// Whether it can keep a value of the user's. A lane's tape is swept and reset on other threads
    /// than the one that fills it.
    #[inline]
    pub fn admits<F: Flag>(&self, _is_send: F) -> bool {
        F::IS_SET || !self.is_lane
    }

    /// Keeps a value of the user's, of about `bytes`, until the tape is reset.
    pub fn keep<T: 'static>(
        &self,
        is_send: impl Sendable<T>,
        value: T,
        bytes: usize,
    ) -> Owned<'_, T> {
        assert!(self.admits(is_send), "a tape that changes threads keeps only what is `Send`");
        self.owned.bytes.set(self.owned.bytes.get() + bytes);
        self.own(value)
    }

    /// The value of this `Owned::index`, if it is a `T`.
    pub(crate) fn owned_at<T: 'static>(&self, index: usize) -> Option<Owned<'_, T>> {
        let is_fit = self.owned.values.borrow()[index].is::<T>();
        is_fit.then_some(Owned { tape: self, index, kind: PhantomData })
    }

    /// The bytes of its arena and of the user's values.
    pub(crate) fn footprint(&self) -> usize {
        self.used() + self.owned.bytes.get()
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
        let value = Rc::clone(&self.tape.owned.values.borrow()[self.index]);
        value.downcast().expect("the handle has the type that was stored")
    }

    pub(crate) fn index(self) -> usize {
        self.index
    }
}

impl<T> Clone for Owned<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Owned<'_, T> {}
