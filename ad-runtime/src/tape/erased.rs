//! Recognising a type where generic code has no bound on it, and it may hold borrows.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, transmute, transmute_copy};
use std::ptr;

/// The `TypeId` that `T` would have if all its lifetimes were `'static`.
pub fn type_id<T: ?Sized>() -> TypeId {
    trait Identified {
        fn id(&self) -> TypeId
        where
            Self: 'static;
    }

    impl<T: ?Sized> Identified for PhantomData<T> {
        fn id(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }

    let marker: &dyn Identified = &PhantomData::<T>;
    // SAFETY: only a lifetime changes, and `id` reads nothing of the marker, which holds nothing.
    unsafe { transmute::<&dyn Identified, &(dyn Identified + 'static)>(marker) }.id()
}

/// A reference to a value, whose type only an `Inspector` can tell.
pub struct Unnamed<'v> {
    found: TypeId,
    address: *const (),
    borrow: PhantomData<&'v ()>,
}

impl<'v> Unnamed<'v> {
    #[inline]
    pub fn new<V>(value: &'v V) -> Self {
        Unnamed { found: type_id::<V>(), address: ptr::from_ref(value).cast(), borrow: PhantomData }
    }
}

/// A function that reads values of one type, which it no longer names.
#[derive(Clone)]
pub struct Inspector<R> {
    /// The type, a `&` to it and a `&mut` to it.
    types: [TypeId; 3],
    read: unsafe fn(*const ()) -> R,
}

impl<R: 'static> Inspector<R> {
    pub fn new<T>(read: fn(&T) -> R) -> Self {
        Inspector {
            types: [type_id::<T>(), type_id::<&T>(), type_id::<&mut T>()],
            // SAFETY: a reference to a sized type is passed as a thin pointer is.
            read: unsafe { transmute::<fn(&T) -> R, unsafe fn(*const ()) -> R>(read) },
        }
    }

    /// Reads the value, if it is of that type or a reference to it.
    pub fn inspect(&self, Unnamed { found, address, .. }: Unnamed) -> Option<R> {
        let is_reference = self.types.iter().position(|&known| known == found)? > 0;
        // SAFETY: the pointer is to a live value of the function's type, up to lifetimes. No code
        // can depend on those, and the result holds none.
        Some(unsafe { (self.read)(if is_reference { *address.cast() } else { address }) })
    }
}

/// The same array, under other names for its items and its length.
#[inline(always)]
pub fn same_array<A, const FROM: usize, B, const TO: usize>(items: [A; FROM]) -> [B; TO]
where
    A: 'static,
    B: 'static,
{
    assert!(TypeId::of::<[A; FROM]>() == TypeId::of::<[B; TO]>());
    // SAFETY: the two types are the same, and the original is never dropped.
    unsafe { transmute_copy(&ManuallyDrop::new(items)) }
}

/// The same array, under another name for its length.
#[inline(always)]
pub fn same_length<T, const FROM: usize, const TO: usize>(items: [T; FROM]) -> [T; TO] {
    assert!(FROM == TO);
    // SAFETY: the two types are the same, and the original is never dropped.
    unsafe { transmute_copy(&ManuallyDrop::new(items)) }
}

/// A type for each lifetime of a tape.
pub trait Family: 'static {
    type On<'t>: 't;
}

/// A reference to a member of a family, which it no longer names.
#[derive(Clone, Copy)]
pub struct Parcel<'t> {
    family: TypeId,
    address: *const (),
    /// A member may be invariant in its lifetime.
    lifetime: PhantomData<fn(&'t ()) -> &'t ()>,
}

impl<'t> Parcel<'t> {
    #[inline(always)]
    pub fn new<F: Family>(value: &'t F::On<'t>) -> Self {
        Parcel {
            family: TypeId::of::<F>(),
            address: ptr::from_ref(value).cast(),
            lifetime: PhantomData,
        }
    }

    #[inline(always)]
    pub fn open<F: Family>(self) -> Option<&'t F::On<'t>> {
        // SAFETY: the address came from a reference of the same family and lifetime, and so of this type.
        if self.family == TypeId::of::<F>() { Some(unsafe { &*self.address.cast() }) } else { None }
    }
}
