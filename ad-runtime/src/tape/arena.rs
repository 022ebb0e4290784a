//! A bump allocator. Nothing in it is dropped.
#![allow(unsafe_code)]

use super::large::ask_for_huge_pages;
use crate::cold::apart;
use std::cell::{Cell, RefCell};
use std::mem::{MaybeUninit, needs_drop};
use std::{ptr, slice};

type Word = u64;

/// Long slices start on a cache line, so that no vector load straddles two.
pub const LINE: usize = 64;

const SMALLEST_CHUNK: usize = 512;

/// After this many uses in a row that need under a quarter of the memory, it is given back.
const PATIENCE: u32 = 16;

#[derive(Default)]
pub struct Arena {
    /// Only the capacity of each is used.
    chunks: RefCell<Vec<Vec<Word>>>,
    next: Cell<*mut Word>,
    /// The address at which the newest chunk ends.
    end: Cell<usize>,
    /// The words in all chunks.
    capacity: Cell<usize>,
    /// Those at the ends of older chunks, which were too few for the next request.
    skipped: Cell<usize>,
    light_uses: u32,
}

impl Arena {
    #[inline]
    pub(super) fn reserve<T>(&self, len: usize) -> &mut [MaybeUninit<T>] {
        let is_long =
            size_of::<T>().is_multiple_of(LINE) || size_of::<T>().saturating_mul(len) >= 8 * LINE;
        self.reserve_aligned(len, is_long)
    }

    #[inline]
    #[expect(clippy::mut_from_ref, reason = "each call returns memory of its own")]
    fn reserve_aligned<T>(&self, len: usize, starts_a_line: bool) -> &mut [MaybeUninit<T>] {
        const { assert!(align_of::<T>() <= align_of::<Word>() && !needs_drop::<T>()) };
        let start = self.reserve_words(size_of::<T>(), len, starts_a_line);
        // SAFETY: the words are aligned for `T`. Unless there are none, they lie inside a chunk and are
        // handed out once. They are freed or reused only through `&mut self`, which ends this borrow.
        unsafe { &mut *ptr::slice_from_raw_parts_mut(start as *mut MaybeUninit<T>, len) }
    }

    /// Room for `len` values of `size` bytes. Without a type, this is compiled only once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reserve_words(&self, size: usize, len: usize, starts_a_line: bool) -> *mut Word {
        let words =
            size.checked_mul(len).expect("the tape is too large").div_ceil(size_of::<Word>());
        if words == 0 {
            return ptr::dangling_mut();
        }
        let slack = if starts_a_line { LINE / size_of::<Word>() - 1 } else { 0 };
        if self.words_left() < words + slack {
            apart(move || self.grow(words + slack));
        }
        let next = self.next.get();
        let start = next.wrapping_add((next.addr() / size_of::<Word>()).wrapping_neg() & slack);
        self.next.set(start.wrapping_add(words));
        start
    }

    #[inline]
    pub fn put<T>(&self, value: T) -> &T {
        self.reserve_aligned(1, false)[0].write(value)
    }

    /// A slice of `len` items, made in order.
    #[inline]
    #[expect(clippy::mut_from_ref, reason = "each call returns memory of its own")]
    pub fn fill<T>(&self, len: usize, mut item: impl FnMut(usize) -> T) -> &mut [T] {
        let span = self.reserve(len);
        for (index, place) in span.iter_mut().enumerate() {
            place.write(item(index));
        }
        // SAFETY: every element was just written.
        unsafe { span.assume_init_mut() }
    }

    /// A slice of the first `len` items, or of as many as there are.
    #[inline(always)]
    pub fn collect<I, T>(
        &self,
        len: usize,
        items: impl Iterator<Item = I>,
        mut make: impl FnMut(usize, I) -> T,
    ) -> &[T] {
        let (span, mut count) = (self.reserve(len), 0);
        for (place, item) in span.iter_mut().zip(items) {
            place.write(make(count, item));
            count += 1;
        }
        // SAFETY: the first `count` elements were just written.
        unsafe { span[..count].assume_init_ref() }
    }

    fn grow(&self, words: usize) {
        let mut chunk = Vec::with_capacity(words.max(self.capacity.get()).max(SMALLEST_CHUNK));
        ask_for_huge_pages(chunk.spare_capacity_mut());
        self.skipped.set(self.skipped.get() + self.words_left());
        self.next.set(chunk.as_mut_ptr());
        self.end.set(chunk.as_ptr().wrapping_add(chunk.capacity()).addr());
        self.capacity.set(self.capacity.get() + chunk.capacity());
        self.chunks.borrow_mut().push(chunk);
    }

    /// How many words are taken.
    #[inline]
    pub fn used(&self) -> usize {
        self.capacity.get() - self.skipped.get() - self.words_left()
    }

    /// Whether its memory is too little to be worth giving back.
    #[inline]
    pub fn is_small(&self) -> bool {
        self.capacity.get() <= SMALLEST_CHUNK << 8
    }

    #[inline]
    fn words_left(&self) -> usize {
        (self.end.get() - self.next.get().addr()) / size_of::<Word>()
    }

    /// Forgets the contents, and returns how many bytes they took. It keeps one chunk, so that the
    /// next use allocates nothing.
    #[inline]
    pub fn reset(&mut self) -> usize {
        let capacity = self.capacity.get();
        let used = self.used();
        self.light_uses =
            if used < capacity / 4 && !self.is_small() { self.light_uses + 1 } else { 0 };
        if self.chunks.get_mut().len() != 1 || self.light_uses >= PATIENCE {
            self.rebuild(if self.light_uses >= PATIENCE { 2 * used } else { capacity });
        }
        self.next.set(self.chunks.get_mut()[0].as_mut_ptr());

        used * size_of::<Word>()
    }

    #[cold]
    fn rebuild(&mut self, words: usize) {
        *self = Arena::default();
        self.grow(words);
    }
}

/// The bytes of an arena at one time, by chunk.
pub struct Image {
    chunks: Vec<Vec<MaybeUninit<Word>>>,
    next: *mut Word,
    end: usize,
    capacity: usize,
}

impl Arena {
    pub fn image(&self) -> Image {
        let chunks = self.chunks.borrow();
        let copy = |(index, chunk): (usize, &Vec<Word>)| {
            let unused = if index + 1 == chunks.len() { self.words_left() } else { 0 };
            // SAFETY: the words lie inside the chunk, and may be uninitialised.
            unsafe { slice::from_raw_parts(chunk.as_ptr().cast(), chunk.capacity() - unused) }
                .to_vec()
        };
        let chunks = chunks.iter().enumerate().map(copy).collect();
        Image { chunks, next: self.next.get(), end: self.end.get(), capacity: self.capacity.get() }
    }

    /// Sets every cell back, and frees what was added since. Other values get the bytes that they have.
    ///
    /// # Safety
    ///
    /// The image is of this arena, which has not been reset since. Nothing is reading the arena, and no
    /// reference to a later value is used again.
    pub unsafe fn restore(&self, image: &Image) {
        let mut chunks = self.chunks.borrow_mut();
        chunks.truncate(image.chunks.len());
        for (chunk, copy) in chunks.iter_mut().zip(&image.chunks) {
            // SAFETY: the copy was taken from the start of this chunk.
            unsafe {
                ptr::copy_nonoverlapping(copy.as_ptr(), chunk.as_mut_ptr().cast(), copy.len())
            };
        }
        self.next.set(image.next);
        self.end.set(image.end);
        self.capacity.set(image.capacity);
    }
}
