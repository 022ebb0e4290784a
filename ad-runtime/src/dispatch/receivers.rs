//! Passing a method's receiver in the way that its derivative takes it.

use super::probe::{Probe, never};
use crate::flag::{Flag, No, Yes};
use crate::mode::Mode;
use crate::shadow::{Adjoint, Cx, Link, Shadow, Source, Tie};
use crate::structure::Class;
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

impl<'t, M: Mode> Source<'t, M> {
    /// The shadow of a receiver that is copied early, if the flag is set.
    #[inline]
    pub fn cloned_if<F: Flag>(self, _: F, class: Class) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        if F::IS_SET { self.cloned(class) } else { Source::CONSTANT.split() }
    }

    /// The shadow of a receiver that is borrowed, or else taken by value. One that a method takes from
    /// behind a reference `is_copied`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn received<Shared: Flag, Taken: Flag, Copied: Flag, T: ?Sized>(
        self,
        (_, _, _): (Shared, Taken, Copied),
        class: Class,
        is_moved: bool,
        _: &T,
    ) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        if const { Shared::IS_SET && !Copied::IS_SET } {
            self.lend()
        } else if const { !Shared::IS_SET && !Taken::IS_SET } {
            Source::CONSTANT.split()
        } else if Taken::IS_SET && is_moved && class != Class::Shared {
            self.taken_as::<T>(class).split()
        } else {
            self.cloned(Class::Value)
        }
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of `&mut self` at a place. A mutable view is reached through its place, since the
    /// method may assign another view to it.
    #[inline]
    pub fn receiver_at<V: Flag>(self, place: Link<'t, M>, _is_view: V) -> Shadow<'t, M> {
        let link = match V::IS_SET.then(|| place.last_slot()).flatten() {
            Some(slot) => Link::new(Tie::Place, slot),
            None => place.collapsed(),
        };
        Shadow::linked(self.exclusive(link))
    }
}
