//! What a loop saves: one record a turn, on pages that the backward sweep reads as slices.
#![allow(unsafe_code)]

use super::Tape;
use crate::cold::apart;
use std::mem::MaybeUninit;

/// A loop may stop long before its iterator ends, so no page is larger than this.
const PAGE_BYTES: usize = 1 << 16;
const FEWEST_RECORDS: usize = 4;

pub struct Journal<'t, R> {
    tape: &'t Tape,
    /// Its first `used` elements are initialised.
    page: &'t mut [MaybeUninit<R>],
    used: usize,
    older: Option<&'t Page<'t, R>>,
}

/// A page that is full.
struct Page<'t, R> {
    pages: Pages<'t, R>,
    /// How many records there are on it and before it.
    end: usize,
}

/// A finished journal.
pub struct Pages<'t, R> {
    newest: &'t [R],
    older: Option<&'t Page<'t, R>>,
}

impl<'t, R: Copy> Journal<'t, R> {
    #[inline(always)]
    pub fn new(tape: &'t Tape, expected_turns: usize) -> Self {
        Journal { tape, page: Self::page(tape, expected_turns), used: 0, older: None }
    }

    #[inline(always)]
    fn page(tape: &'t Tape, records: usize) -> &'t mut [MaybeUninit<R>] {
        match PAGE_BYTES.checked_div(size_of::<R>()) {
            Some(most) => tape.arena.reserve(records.min(most.max(1))),
            None => tape.arena.reserve(usize::MAX),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, record: R) {
        if self.used >= self.page.len() {
            // The parts go by value, so that the journal can stay in registers.
            let full = Journal { page: std::mem::take(&mut self.page), ..*self }.finish();
            let tape = self.tape;
            (self.page, self.older) = apart(move || Self::turn_page(tape, full));
            self.used = 0;
        }
        self.page[self.used].write(record);
        self.used += 1;
    }

    fn turn_page(
        tape: &'t Tape,
        pages: Pages<'t, R>,
    ) -> (&'t mut [MaybeUninit<R>], Option<&'t Page<'t, R>>) {
        let end = pages.first_turn() + pages.newest.len();
        (Self::page(tape, end.max(FEWEST_RECORDS)), Some(tape.put(Page { pages, end })))
    }

    #[inline(always)]
    pub fn finish(self) -> Pages<'t, R> {
        // SAFETY: `push` initialised the first `used` elements of this page.
        let newest = unsafe { self.page[..self.used].assume_init_ref() };
        Pages { newest, older: self.older }
    }
}

/// The records of a loop whose number of turns is known. Its `push` calls nothing that returns,
/// since even a cold call makes the optimiser keep the loop's floats in memory.
pub struct Ledger<'t, R> {
    /// Its first `used` elements are initialised.
    page: &'t mut [MaybeUninit<R>],
    used: usize,
}

impl<'t, R: Copy> Ledger<'t, R> {
    #[inline(always)]
    pub fn new(tape: &'t Tape, turns: usize) -> Self {
        Ledger { page: tape.arena.reserve(turns), used: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, record: R) {
        let place = self.page.get_mut(self.used);
        place.expect("an `ExactSizeIterator` gave more items than its length").write(record);
        self.used += 1;
    }

    #[inline(always)]
    pub fn finish(self) -> &'t [R] {
        // SAFETY: `push` initialised the first `used` elements.
        unsafe { self.page[..self.used].assume_init_ref() }
    }
}

impl<R> Pages<'_, R> {
    #[inline(always)]
    fn first_turn(&self) -> usize {
        self.older.map_or(0, |page| page.end)
    }

    /// Shows `visit` the number and the record of each turn, from the last to the first.
    #[inline(always)]
    pub fn rewind(mut self, mut visit: impl FnMut(usize, &R)) {
        loop {
            let (first, mut index) = (self.first_turn(), self.newest.len());
            while index > 0 {
                index -= 1;
                visit(first + index, &self.newest[index]);
            }
            let Some(page) = self.older else { return };
            self = page.pages;
        }
    }
}

impl<R> Clone for Pages<'_, R> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Pages<'_, R> {}
