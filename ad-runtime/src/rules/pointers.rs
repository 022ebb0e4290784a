//! Borrowing what a pointer points to, and cloning what a reference does.

use super::parts::{cloned, constant, copy, store};
use crate::structure::Carrier;
use ad_macros::rules;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

/// A type that has the shadow of what it derefs to.
#[diagnostic::on_unimplemented(message = "the `Deref` impl of `{Self}` has no derivative")]
pub trait Transparent: Deref {}

impl<T: ?Sized> Transparent for &T {}
impl<T: ?Sized> Transparent for &mut T {}
impl<T: ?Sized> Transparent for Box<T> {}
impl<T: ?Sized> Transparent for Rc<T> {}
impl<T: ?Sized> Transparent for Arc<T> {}
impl<T> Transparent for Vec<T> {}
impl Transparent for String {}
impl Transparent for std::path::PathBuf {}

/// One that owns its target.
pub trait Owner: Transparent {}

impl<T: ?Sized> Owner for Box<T> {}
impl<T: ?Sized> Owner for Rc<T> {}
impl<T: ?Sized> Owner for Arc<T> {}
impl<T> Owner for Vec<T> {}

/// One that has no `as_ref` and `as_mut` by way of slices.
pub trait Pointer: Owner {}

impl<T: ?Sized> Pointer for Box<T> {}
impl<T: ?Sized> Pointer for Rc<T> {}
impl<T: ?Sized> Pointer for Arc<T> {}

#[rules(Owner)]
impl<P: Owner> P {
    fn deref(&self, [this]: Sources) -> &P::Target {
        (&**self, this)
    }

    fn deref_mut(&mut self, [this]: Sources) -> &mut P::Target
    where
        P: DerefMut,
    {
        (&mut **self, this)
    }
}

// The bound leaves the `borrow` of an `Rc<RefCell<_>>` alone.
#[rules(Borrow)]
impl<P: Owner<Target: Carrier>> P {
    fn borrow(&self, [this]: Sources) -> &P::Target {
        (&**self, this)
    }

    fn borrow_mut(&mut self, [this]: Sources) -> &mut P::Target
    where
        P: DerefMut,
    {
        (&mut **self, this)
    }
}

#[rules(Pointer)]
impl<P: Pointer> P {
    fn as_ref(&self, [this]: Sources) -> &P::Target {
        (&**self, this)
    }

    fn as_mut(&mut self, [this]: Sources) -> &mut P::Target
    where
        P: DerefMut,
    {
        (&mut **self, this)
    }
}

#[rules(BoxedSlice)]
impl<T> Box<[T]> {
    fn into_vec(self, [this]: Sources) -> Vec<T> {
        (self.into_vec(), this)
    }
}

impl<T> BoxedSliceHow for [T] {}

#[rules(Clone)]
impl<T: Clone + Carrier> T {
    fn to_owned(&self, [this]: Sources) -> T {
        (self.clone(), cloned::<T, M>(this))
    }

    fn clone_from(&mut self, other: &T, [this, that]: Sources) {
        self.clone_from(other);
        store(cx, this.shadow.link.slot_of::<T>(), cloned::<T, M>(that));
        constant(())
    }
}

#[rules(OwnedSlice)]
impl<T: Clone> [T] {
    fn to_owned(&self, [this]: Sources) -> Vec<T> {
        (self.to_vec(), copy(cx, this, self.len()))
    }
}
