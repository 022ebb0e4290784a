//! References and smart pointers.

use crate::stack::with_room;
use crate::tangent::activity::{Activity, is_active};
use crate::tangent::flat::flat_len;
use crate::tangent::{Tangent, Walker, WalkerMut};
use std::rc::Rc;
use std::sync::Arc;

/// Stands in for `walk_mut` on a shared target. The public methods refuse earlier, with a path.
fn refuse_writing(target: &(impl Tangent + ?Sized)) {
    assert!(
        flat_len(target) == 0,
        "cannot change floats behind a `&`, or an `Rc` or `Arc` that is shared"
    );
}

impl<T: Tangent + ?Sized> Tangent for &T {
    type Tangent = T::Tangent;
    type Active = T::Active;
    const IS_FIXED: bool = T::IS_FIXED;

    #[inline]
    fn sequence_len(&self) -> Option<usize> {
        T::sequence_len(self)
    }

    #[inline]
    fn zero_tangent(&self) -> T::Tangent {
        T::zero_tangent(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(&self, walker: &mut impl Walker) {
        if is_active::<T>() {
            walker.shared::<T>(self);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk_mut(&mut self, _: &mut impl WalkerMut) {
        refuse_writing(*self);
    }
}

impl<T: Tangent + ?Sized> Tangent for &mut T {
    type Tangent = T::Tangent;
    type Active = T::Active;
    const IS_FIXED: bool = T::IS_FIXED;

    #[inline]
    fn zero_tangent(&self) -> T::Tangent {
        T::zero_tangent(self)
    }

    #[inline]
    fn walk(&self, walker: &mut impl Walker) {
        if is_active::<T>() {
            walker.exclusive::<T>(self);
        }
    }

    #[inline]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        T::walk_mut(self, walker);
    }
}

impl<T: Tangent + ?Sized> Tangent for Box<T> {
    type Tangent = <T::Active as Activity>::Boxed<T>;
    type Active = T::Active;

    #[inline]
    fn zero_tangent(&self) -> Self::Tangent {
        T::Active::boxed::<T>(|| with_room(|| Box::new(T::zero_tangent(self))))
    }

    #[inline]
    fn walk(&self, walker: &mut impl Walker) {
        with_room(|| T::walk(self, walker));
    }

    #[inline]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        with_room(|| T::walk_mut(self, walker));
    }
}

macro_rules! counted {
    ($($pointer:ident),*) => {$(
        impl<T: Tangent + ?Sized> Tangent for $pointer<T> {
            type Tangent = <T::Active as Activity>::Boxed<T>;
            type Active = T::Active;

            #[inline]
            fn zero_tangent(&self) -> Self::Tangent {
                T::Active::boxed::<T>(|| with_room(|| Box::new(T::zero_tangent(self))))
            }

            #[inline]
            fn walk(&self, walker: &mut impl Walker) {
                if !is_active::<T>() {
                    return;
                }
                // This is the condition under which `get_mut` succeeds.
                if Self::strong_count(self) == 1 && Self::weak_count(self) == 0 {
                    with_room(|| T::walk(self, walker));
                } else {
                    with_room(|| walker.shared::<T>(self));
                }
            }

            #[inline]
            fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
                match Self::get_mut(self) {
                    Some(target) => with_room(|| target.walk_mut(walker)),
                    None => refuse_writing(self),
                }
            }
        }
    )*};
}
counted!(Rc, Arc);
