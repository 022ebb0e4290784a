//! An index that a sort cannot tell from the element that it stands for.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;

/// std picks a sorting algorithm by the size of an element, and by whether it is `Copy` or has a
/// cell. The algorithm decides the order of ties, so this has all three from `T`.
#[repr(C, packed)]
pub union StandIn<T> {
    index: usize,
    _element: ManuallyDrop<T>,
}

impl<T> StandIn<T> {
    #[inline]
    pub fn new(index: usize) -> Self {
        StandIn { index }
    }

    #[inline]
    pub fn index(&self) -> usize {
        // SAFETY: the fields are private, and this is the only one that is ever written.
        unsafe { self.index }
    }
}

impl<T: Copy> Clone for StandIn<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Copy> Copy for StandIn<T> {}
