//! Methods whose rules no trait in scope could offer: their names are too common, or their traits
//! have parameters. Where method lookup has found no derivative, a probe may find a *detour*, which
//! wraps the receiver in a type that has the derivative as an inherent method.

mod casts;
mod extending;
mod floats;
mod indexing;
mod iterators;
mod lending;
mod operators;
mod powers;
mod sequences;

pub use extending::OwnExtend;
pub use floats::signed_sample;
pub use iterators::{OwnItems, Stepping, SteppingBack, require_items};
pub use lending::{Borrows, Lends, LendsMut};
pub use operators::InScope;

use std::marker::PhantomData;

/// The way `Way`, for a receiver that is or points to a `T`.
pub struct Detour<Way, T: ?Sized>(PhantomData<fn(Way, &T)>);

impl<Way, T: ?Sized> Default for Detour<Way, T> {
    #[inline]
    fn default() -> Self {
        Detour(PhantomData)
    }
}

impl<Way, T: ?Sized> Detour<Way, T> {
    /// The first of two that exists.
    pub fn or(self, _: impl Sized) -> Self {
        self
    }
}

/// No detour.
#[derive(Default)]
pub struct Direct;

impl Direct {
    pub fn or<D>(self, other: D) -> D {
        other
    }

    /// What the derivative is like, given what method lookup has found.
    pub fn how<H>(&self, found: H) -> H {
        found
    }

    #[inline(always)]
    pub fn wrap<T, C>(self, this: T, call: C) -> (T, C) {
        (this, call)
    }
}

/// `[generics] Way, Owner => How, |this: Type| wrapper: Type;`, for detours that keep the shadow.
macro_rules! detours {
    ($([$($generics:tt)*] $way:ty, $owner:ty => $how:ty,
        |$this:ident: $given:ty| -> $wrapped:ty $wrapper:block)*) => {$(
        impl<$($generics)*> $crate::detours::Detour<$way, $owner> {
            pub fn how<H>(&self, _: H) -> $how {
                Default::default()
            }

            #[inline(always)]
            #[allow(clippy::extra_unused_lifetimes, reason = "only some receivers are references")]
            pub fn wrap<'a, Call>(self, $this: $given, call: Call) -> ($wrapped, Call) {
                ($wrapper, call)
            }
        }
    )*};
}
pub(crate) use detours;
