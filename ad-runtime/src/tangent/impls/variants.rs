//! `Option` and `Result`.

use super::NoTangent;
use crate::tangent::activity::{Activity, is_active};
use crate::tangent::{Tangent, Walker, WalkerMut};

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
