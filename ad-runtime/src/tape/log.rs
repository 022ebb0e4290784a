//! What a loop saves: one record a turn, read back newest first.
#![allow(unsafe_code)]

use super::arena::{Arena, LINE};
use super::prefetch;
use std::mem::{MaybeUninit, take};

const FIRST_CHUNK_RECORDS: usize = 4;
const LARGEST_CHUNK_BYTES: usize = 1 << 15;

/// Records of size zero are only counted.
pub struct Log<'t, R> {
    arena: &'t Arena,
    /// Its first `used` elements are initialised.
    chunk: &'t mut [MaybeUninit<R>],
    used: usize,
    older: Records<'t, R>,
    /// In forward mode nothing is read back.
    is_kept: bool,
}

/// A finished log.
pub struct Records<'t, R> {
    newest: &'t [R],
    older: Option<&'t Records<'t, R>>,
    len: usize,
}

impl<'t, R: Copy> Log<'t, R> {
    #[inline]
    pub(super) fn new(arena: &'t Arena, is_kept: bool) -> Self {
        let chunk = if size_of::<R>() == 0 { arena.reserve(usize::MAX) } else { &mut [] };
        Log { arena, chunk, used: 0, older: Records { newest: &[], older: None, len: 0 }, is_kept }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.older.len + self.used
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, record: R) {
        if !self.is_kept {
            return;
        }
        if self.used >= self.chunk.len() {
            let limit = LARGEST_CHUNK_BYTES / size_of::<R>().max(1);
            let full = self.seal();
            self.chunk = self.arena.reserve((4 * self.used).min(limit).max(FIRST_CHUNK_RECORDS));
            (self.older, self.used) = (full, 0);
        }
        self.chunk[self.used].write(record);
        self.used += 1;
    }

    #[inline]
    fn seal(&mut self) -> Records<'t, R> {
        // SAFETY: `push` initialised the first `used` elements of this chunk.
        let newest = unsafe { take(&mut self.chunk)[..self.used].assume_init_ref() };
        let older = (self.older.len > 0).then(|| self.arena.put(self.older));
        Records { newest, older, len: self.count() }
    }

    #[inline]
    pub fn finish(mut self) -> Records<'t, R> {
        self.seal()
    }
}

impl<'t, R> Records<'t, R> {
    #[inline]
    pub fn count(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn newest_first(mut self) -> impl Iterator<Item = &'t R> {
        std::iter::from_fn(move || self.pop_above(0))
    }

    /// Removes the newest record, unless only `count` are left.
    #[inline]
    pub fn pop_above(&mut self, count: usize) -> Option<&'t R> {
        if self.len <= count {
            return None;
        }
        if self.newest.is_empty() {
            *self = *self.older?;
        }
        let (record, rest) = self.newest.split_last()?;
        (self.newest, self.len) = (rest, self.len - 1);
        if size_of::<R>() > LINE {
            prefetch(record, -size_of::<[R; 2]>().cast_signed());
        }
        Some(record)
    }
}

impl<R> Clone for Records<'_, R> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Records<'_, R> {}
