//! Where code without a derivative could leave a float, although no `Tangent` shows it.
//!
//! Auto traits see through any type. A `&mut` anywhere in it takes away `UnwindSafe`, and a cell
//! `RefUnwindSafe`. A type parameter lacks these too, but it is told apart by lacking `Unpin`.

use super::arithmetic::Operand;
use super::probe::{Probe, answers, default};
use super::receivers::Choose;
use crate::flag::{No, Settled, Yes};
use crate::tangent::Tangent;
use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::mpsc::{Sender, SyncSender};
use std::sync::{Mutex, OnceLock, RwLock};
use std::{fmt, io};

impl<T: ?Sized> Probe<T> {
    /// A probe of `()` if the flag is set. Auto traits are undecided for a closure of the function
    /// that asks, so they are asked of as few types as possible.
    pub fn unless<F: Choose>(&self, _: F) -> F::Chosen<Probe<()>, Self> {
        F::choose(default(), default())
    }
}

answers! { has_tangent:
    0 [T: Tangent + ?Sized] T => Yes;
    1 [T: ?Sized] T => No;
}

// Whether it has a `Tangent` with floats in it.
answers! { has_floats:
    0 [T: Tangent<Active: Settled> + ?Sized] T => T::Active;
    1 [T: Tangent + ?Sized] T => Yes;
    2 [T: ?Sized] T => No;
}

// Whether a float could be stored in it. A writer takes only text.
answers! { may_keep:
    0 [T: Tangent<Active: Settled> + ?Sized] T => T::Active;
    1 [T: io::Write + ?Sized] T => No;
    2 [T: fmt::Write + ?Sized] T => No;
    3 [T: ?Sized] T => Yes;
}

// What a callee gets out of it: an iterator's items, and else itself.
answers! { handed:
    0 [T: Tangent + ?Sized] T => Probe<T>;
    1 [T: Iterator + ?Sized] T => Probe<T::Item>;
    2 [T: ?Sized] T => Probe<T>;
}

// What a caller gets out of it: a payload, the items of what has no `Tangent`, and else itself.
answers! { unpacked:
    0 [T: Operand] T => Probe<T>;
    1 [T] Option<T> => Probe<T>;
    1 [T, E] Result<T, E> => Probe<T>;
    2 [T: Tangent + ?Sized] T => Probe<T>;
    3 [T: IntoIterator] T => Probe<T::Item>;
    4 [T: ?Sized] T => Probe<T>;
}

// Whether it is or holds a `&mut`.
answers! { lends:
    0 [T: Operand] T => No;
    1 [T: ?Sized] &T => No;
    2 [T: UnwindSafe + ?Sized] T => No;
    3 [T: Unpin + ?Sized] T => Yes;
    4 [T: ?Sized] T => No;
}

// The same, where a type parameter counts as if it could.
answers! { may_lend:
    0 [T: Operand] T => No;
    1 [T: ?Sized] &T => No;
    2 [T: UnwindSafe + ?Sized] T => No;
    3 [T: ?Sized] T => Yes;
}

// Whether a type with a `Tangent` could hold a trait object.
answers! { may_hold_object:
    0 [T: Operand] T => No;
    1 [T: RefUnwindSafe + ?Sized] T => No;
    2 [T: ?Sized] T => Yes;
}

/// A type of std that can be given a `Content` through a `&`.
pub trait Receptacle {
    type Content: ?Sized;
}

macro_rules! receptacles {
    ($($name:ident)*) => {$(
        impl<T> Receptacle for $name<T> {
            type Content = T;
        }
    )*};
}
receptacles!(Cell RefCell OnceCell Mutex RwLock OnceLock Sender SyncSender);

// Whether a float could be stored in it through a `&`. With a `Tangent`, any cell is skipped.
answers! { has_cell:
    0 [T: Tangent + ?Sized] T => No;
    1 [T: Receptacle<Content: Tangent<Active: Settled>>] T => <T::Content as Tangent>::Active;
    2 [T: Receptacle] T => Yes;
    3 [T: Iterator + ?Sized] T => No;
    4 [T: RefUnwindSafe + ?Sized] T => No;
    5 [T: Sync + ?Sized] T => No;
    6 [T: Unpin + ?Sized] T => Yes;
    7 [T: ?Sized] T => No;
}

/// A type that counts as inactive, and yet holds floats.
pub trait Hiding {}

macro_rules! hiding {
    ($([$($generics:tt)*] $type:ty),* $(,)?) => { $(impl<$($generics)*> Hiding for $type {})* };
}
hiding! {
    [] dyn Any, [] dyn Any + Send, [] dyn Any + Send + Sync,
    [T: Hiding + ?Sized] &T, [T: Hiding + ?Sized] &mut T, [T: Hiding + ?Sized] Box<T>,
    [T: Hiding] [T], [T: Hiding, const N: usize] [T; N], [T: Hiding] Vec<T>,
    [T: Hiding] Option<T>, [T: Hiding, E] Result<T, E>,
}

answers! { hides_floats:
    0 [T: Operand] T => No;
    1 [T: Hiding + ?Sized] T => Yes;
    2 [T, E: Hiding] Result<T, E> => Yes;
    3 [T, E: Tangent<Active: Settled>] Result<T, E> => E::Active;
    4 [T, E: Tangent] Result<T, E> => Yes;
    5 [A: Hiding, B] (A, B) => Yes;
    6 [A, B: Hiding] (A, B) => Yes;
    7 [T: ?Sized] T => No;
}

#[expect(drop_bounds, reason = "only a `Drop` that is written by hand can change a float")]
mod destructors {
    use super::{No, Probe, Yes, answers};

    answers! { has_own_drop:
        0 [T: Drop] T => Yes;
        1 [T] T => No;
    }
}
