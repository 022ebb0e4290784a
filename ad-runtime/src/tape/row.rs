//! Rows of a length that a type computes. An array's length cannot be a sum of others.
#![allow(unsafe_code)]

// Those of `std::slice` check their arguments in a debug build, which costs it a tenth of its time.
use std::ptr::{slice_from_raw_parts, slice_from_raw_parts_mut};

/// Laid out as an array of `LEN` items.
///
/// # Safety
///
/// An implementor holds that many `T`s in order, and no padding.
pub unsafe trait Row<T: Copy>: Copy {
    const LEN: usize;

    fn filled(item: T) -> Self;

    #[inline(always)]
    fn items(&self) -> &[T] {
        // SAFETY: the trait's contract.
        unsafe { &*slice_from_raw_parts(&raw const *self as *const T, Self::LEN) }
    }

    #[inline(always)]
    fn items_mut(&mut self) -> &mut [T] {
        // SAFETY: the trait's contract.
        unsafe { &mut *slice_from_raw_parts_mut(&raw mut *self as *mut T, Self::LEN) }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Empty<T>([T; 0]);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct One<T>(pub T);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Joined<A, B>(pub A, pub B);

// SAFETY: it is an array of none.
unsafe impl<T: Copy> Row<T> for Empty<T> {
    const LEN: usize = 0;

    #[inline(always)]
    fn filled(_: T) -> Self {
        Empty([])
    }
}

// SAFETY: it is a `T`.
unsafe impl<T: Copy> Row<T> for One<T> {
    const LEN: usize = 1;

    #[inline(always)]
    fn filled(item: T) -> Self {
        One(item)
    }
}

// SAFETY: both parts have the alignment of `T` and a multiple of its size, so nothing lies between.
unsafe impl<T: Copy, A: Row<T>, B: Row<T>> Row<T> for Joined<A, B> {
    const LEN: usize = A::LEN + B::LEN;

    #[inline(always)]
    fn filled(item: T) -> Self {
        Joined(A::filled(item), B::filled(item))
    }
}

// SAFETY: an array has no padding between its items.
unsafe impl<T: Copy, R: Row<T>, const N: usize> Row<T> for [R; N] {
    const LEN: usize = N * R::LEN;

    #[inline(always)]
    fn filled(item: T) -> Self {
        crate::array::copies(R::filled(item))
    }
}
