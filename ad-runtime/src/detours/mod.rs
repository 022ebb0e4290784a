//! Methods whose rules no trait in scope could offer: their names are too common, or their traits
//! have parameters. Where method lookup has found no derivative, a probe may find a *detour*, which
//! wraps the receiver in a type that has the derivative as an inherent method.

mod floats;
mod iterators;
mod lending;
mod operators;

pub use iterators::{OwnItems, Stepping, SteppingBack, require_items};
pub use lending::{Lends, LendsMut};
pub use operators::InScope;

use crate::mode::Mode;
use crate::shadow::{Cx, Shadow};
use std::marker::PhantomData;

/// The way `Way`, for a receiver that is or points to a `T`.
pub struct Detour<Way, T: ?Sized>(PhantomData<fn(Way, &T)>);

impl<Way, T: ?Sized> Default for Detour<Way, T> {
    #[inline]
    fn default() -> Self {
        Detour(PhantomData)
    }
}

/// No detour.
#[derive(Default)]
pub struct Direct;

/// A receiver and its shadow.
type Receiver<'t, M, T> = (T, Shadow<'t, M>);

impl Direct {
    /// What the derivative is like, given what method lookup has found.
    pub fn how<H>(&self, found: H) -> H {
        found
    }

    #[inline(always)]
    pub fn wrap<'t, M: Mode, T>(
        self,
        _: Cx<'t, M>,
        this: T,
        shadow: Shadow<'t, M>,
    ) -> Receiver<'t, M, T> {
        (this, shadow)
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
            pub fn wrap<'a, 't, M: $crate::mode::Mode>(
                self,
                _: $crate::shadow::Cx<'t, M>,
                $this: $given,
                shadow: $crate::shadow::Shadow<'t, M>,
            ) -> $crate::detours::Receiver<'t, M, $wrapped> {
                ($wrapper, shadow)
            }
        }
    )*};
}
use detours;
