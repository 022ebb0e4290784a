//! Passing a method's receiver in the way that its derivative takes it.

use super::probe::{Probe, never};
use crate::flag::{Flag, No, Yes};
use crate::mode::Mode;
use crate::pullback::Pullback;
use crate::shadow::{Adjoint, Cx, Link, Shadow, Source, Tie};
use crate::structure::Class;
use crate::tape::Mark;
use std::marker::PhantomData;
use std::ops::Deref;

/// Borrows a receiver as a method call would: a reference is reborrowed, not borrowed again.
pub trait Reborrow {
    #[inline]
    fn __ad_shared(&self) -> &Self {
        self
    }

    #[inline]
    fn __ad_exclusive(&mut self) -> &mut Self {
        self
    }
}

impl<T: ?Sized> Reborrow for T {}

/// Gives a branch's value its own type if the flag is set, and else that of a stand-in.
pub trait Choose {
    type Chosen<T, Otherwise>;

    fn choose<T, Otherwise>(value: T, otherwise: Otherwise) -> Self::Chosen<T, Otherwise>;
}

impl Choose for Yes {
    type Chosen<T, Otherwise> = T;

    #[inline]
    fn choose<T, Otherwise>(value: T, _: Otherwise) -> T {
        value
    }
}

impl Choose for No {
    type Chosen<T, Otherwise> = Otherwise;

    #[inline]
    fn choose<T, Otherwise>(_: T, otherwise: Otherwise) -> Otherwise {
        otherwise
    }
}

#[inline]
pub fn choose<F: Choose, T, Otherwise>(
    _: F,
    value: T,
    otherwise: Otherwise,
) -> F::Chosen<T, Otherwise> {
    F::choose(value, otherwise)
}

/// Takes a receiver by value without naming it by value, which would move it into a closure even
/// from a dead branch.
pub trait Duplicate<T: ?Sized, U> {
    fn duplicate(value: &T) -> U;
}

impl<T: Clone> Duplicate<T, T> for Yes {
    #[inline]
    fn duplicate(value: &T) -> T {
        value.clone()
    }
}

impl<T: ?Sized, U> Duplicate<T, U> for No {
    fn duplicate(_: &T) -> U {
        never()
    }
}

#[inline]
pub fn duplicate<F: Duplicate<T, U>, T: ?Sized, U>(_: F, value: &T) -> U {
    F::duplicate(value)
}

/// Copies a receiver before its arguments can change it, if the flag is set.
pub trait Early<T: ?Sized> {
    type Copy: Deref<Target = T>;

    fn early(self, receiver: &T) -> Self::Copy;
}

pub struct Copied<T>(T);
pub struct Uncopied<T: ?Sized>(PhantomData<T>);

impl<T: Copy> Early<T> for Yes {
    type Copy = Copied<T>;

    #[inline]
    fn early(self, receiver: &T) -> Copied<T> {
        Copied(*receiver)
    }
}

impl<T: ?Sized> Early<T> for No {
    type Copy = Uncopied<T>;

    #[inline]
    fn early(self, _: &T) -> Uncopied<T> {
        Uncopied(PhantomData)
    }
}

impl<T> Deref for Copied<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> Deref for Uncopied<T> {
    type Target = T;

    fn deref(&self) -> &T {
        never()
    }
}

impl<T: Copy> Probe<T> {
    pub fn is_copy(&self) -> Yes {
        Yes
    }
}

impl<T: ?Sized> Probe<T, 1> {
    pub fn is_copy(&self) -> No {
        No
    }
}

/// What the backward sweep needs to return a receiver's cotangent. `E` is set for `&mut self`.
#[derive(Clone, Copy)]
pub struct Received<'t, M: Mode, E: Flag> {
    scalar: Adjoint<'t, M>,
    mark: E::Kept<Mark>,
}

impl<'t, M: Mode, E: Flag> Pullback<'t, M, 1> for Received<'t, M, E> {
    #[inline]
    fn pull(self, cx: Cx<'_, M>, bar: M::Bar) -> [M::Bar; 1] {
        [match E::recall(self.mark) {
            None => self.scalar.give(bar),
            Some(mark) => {
                cx.unwind(mark);
                self.scalar.take()
            }
        }]
    }
}

type Receipt<'t, M, E> = (Shadow<'t, M>, Received<'t, M, E>);

impl<'t, M: Mode> Cx<'t, M> {
    #[inline]
    fn receipt<E: Flag>(
        self,
        (shadow, scalar): (Shadow<'t, M>, Adjoint<'t, M>),
    ) -> Receipt<'t, M, E> {
        (shadow, Received { scalar, mark: E::keep(self.mark()) })
    }

    /// For a receiver that is borrowed. A method that takes `self` gets a copy of what it points to.
    #[inline]
    pub fn receiver<E: Flag>(
        self,
        _: E,
        source: Source<'t, M>,
        is_copied: bool,
    ) -> Receipt<'t, M, E> {
        self.receipt(if is_copied { source.cloned(Class::Value) } else { source.lend() })
    }

    /// For a receiver that is moved, or else cloned.
    #[inline]
    pub fn receiver_taken<E: Flag, T: ?Sized>(
        self,
        _: E,
        source: Source<'t, M>,
        class: Class,
        is_moved: bool,
        _: &T,
    ) -> Receipt<'t, M, E> {
        self.receipt(if is_moved && class != Class::Shared {
            source.taken_as::<T>(class).split()
        } else {
            source.cloned(Class::Value)
        })
    }

    /// For a receiver at a place, which was opened after `mark`. A mutable view is reached through
    /// its place, since the method may assign another view to it.
    #[inline]
    pub fn receiver_at<E: Flag, V: Flag>(
        self,
        _: E,
        mark: Mark,
        place: Link<'t, M>,
        _is_view: V,
    ) -> Receipt<'t, M, E> {
        let link = match V::IS_SET.then(|| place.last_slot()).flatten() {
            Some(slot) => Link::new(Tie::Place, slot),
            None => place.collapsed(),
        };
        let shadow = Shadow::linked(self.exclusive(link));
        (shadow, Received { scalar: Adjoint(None), mark: E::keep(mark) })
    }
}
