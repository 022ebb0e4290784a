//! `Option`, `Result`, `ControlFlow` and `Bound`.

use super::NoTangent;
use crate::tangent::activity::{Activity, is_active};
use crate::tangent::walk::walk_field;
use crate::tangent::{Tangent, Walker, WalkerMut};
use std::ops::{Bound, ControlFlow};

fn walk_payload<T: Tangent>(
    payload: Option<&T>,
    [present, absent]: [&'static str; 2],
    walker: &mut impl Walker,
) {
    if !is_active::<T>() {
        return;
    }
    match payload {
        Some(payload) => {
            walker.variant(present);
            walker.field(0, "0", payload);
        }
        None => walker.variant(absent),
    }
}

impl<T: Tangent> Tangent for Option<T> {
    type Tangent = <T::Active as Activity>::Optional<T>;
    type Active = T::Active;

    fn zero_tangent(&self) -> Self::Tangent {
        T::Active::optional::<T>(|| self.as_ref().map(T::zero_tangent))
    }

    fn walk(&self, walker: &mut impl Walker) {
        walk_payload(self.as_ref(), ["Some", "None"], walker);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        if let Some(payload) = self {
            payload.walk_mut(walker);
        }
    }
}

impl<T: Tangent, E> Tangent for Result<T, E> {
    type Tangent = <T::Active as Activity>::Fallible<T>;
    type Active = T::Active;

    fn zero_tangent(&self) -> Self::Tangent {
        T::Active::fallible::<T>(|| self.as_ref().map(T::zero_tangent).map_err(|_| NoTangent))
    }

    fn walk(&self, walker: &mut impl Walker) {
        walk_payload(self.as_ref().ok(), ["Ok", "Err"], walker);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        if let Ok(payload) = self {
            payload.walk_mut(walker);
        }
    }
}

impl<B: Tangent, C: Tangent> Tangent for ControlFlow<B, C> {
    type Tangent = ControlFlow<B::Tangent, C::Tangent>;
    type Active = <B::Active as Activity>::Either<C::Active>;

    fn zero_tangent(&self) -> Self::Tangent {
        match self {
            ControlFlow::Break(payload) => ControlFlow::Break(payload.zero_tangent()),
            ControlFlow::Continue(payload) => ControlFlow::Continue(payload.zero_tangent()),
        }
    }

    fn walk(&self, walker: &mut impl Walker) {
        walker.variant(if self.is_break() { "Break" } else { "Continue" });
        match self {
            ControlFlow::Break(payload) => walk_field(walker, 0, "0", payload),
            ControlFlow::Continue(payload) => walk_field(walker, 0, "0", payload),
        }
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        match self {
            ControlFlow::Break(payload) => payload.walk_mut(walker),
            ControlFlow::Continue(payload) => payload.walk_mut(walker),
        }
    }
}

impl<T: Tangent> Tangent for Bound<T> {
    type Tangent = Bound<T::Tangent>;
    type Active = T::Active;

    fn zero_tangent(&self) -> Self::Tangent {
        self.as_ref().map(T::zero_tangent)
    }

    fn walk(&self, walker: &mut impl Walker) {
        let (end, name) = match self {
            Bound::Included(end) => (Some(end), "Included"),
            Bound::Excluded(end) => (Some(end), "Excluded"),
            Bound::Unbounded => (None, "Unbounded"),
        };
        walk_payload(end, [name; 2], walker);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        if let Bound::Included(end) | Bound::Excluded(end) = self {
            end.walk_mut(walker);
        }
    }
}
