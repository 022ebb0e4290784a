//! The functions of `Rc` and `Arc` that clone a value if it is shared. Its shadow is copied on a write anyway.
//!
//! `Rc::make_mut(..)` is lowered to the function of that name here, since a path to a derivative could not
//! tell the pointer's type.

use super::parts::taken;
use crate::dispatch::CloneCheck;
use crate::flag::Yes;
use crate::tangent::Tangent;
use ad_macros::rules;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

#[diagnostic::on_unimplemented(
    message = "this has a derivative only for an `Rc` or an `Arc` of std, of a type that is `Clone`"
)]
pub trait Counted: Clone + Deref<Target: Clone> {
    fn is_shared(&self) -> bool;
    fn exclusive(&mut self) -> &mut Self::Target;
    fn owned(self) -> Self::Target;
}

macro_rules! counted {
    ($($pointer:ident)*) => {$(
        impl<T: Clone> Counted for $pointer<T> {
            fn is_shared(&self) -> bool {
                $pointer::strong_count(self) > 1
            }

            fn exclusive(&mut self) -> &mut T {
                $pointer::make_mut(self)
            }

            fn owned(self) -> T {
                $pointer::unwrap_or_clone(self)
            }
        }
    )*};
}
counted!(Rc Arc);

/// A pointer to the value, if that is about to be cloned.
fn original<P: Counted>(pointer: &P) -> Option<P> {
    pointer.is_shared().then(|| pointer.clone())
}

pub fn make_mut<P: Counted>(pointer: &mut P) -> &mut P::Target {
    pointer.exclusive()
}

#[rules]
fn make_mut<P: Counted<Target: Tangent>>(pointer: &mut P, [this]: Sources) -> &mut P::Target {
    let (original, value) = (original(pointer), pointer.exclusive());
    if let Some(original) = original {
        Yes.check_clone(&*value, &*original);
    }
    (value, this)
}

pub fn unwrap_or_clone<P: Counted>(pointer: P) -> P::Target {
    pointer.owned()
}

#[rules]
fn unwrap_or_clone<P: Counted<Target: Tangent>>(pointer: P, [this]: Sources) -> P::Target {
    let (original, value) = (original(&pointer), pointer.owned());
    if let Some(original) = original {
        Yes.check_clone(&value, &*original);
    }
    (value, taken(this))
}
