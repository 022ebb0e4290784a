//! Where a loop keeps the record of each turn. The types of its sequence and iterator choose.

use crate::dispatch::Probe;
use crate::flag::Flag;
use crate::tape::{Journal, Ledger, Pages};
use crate::typed::gate::{If, copies, copyable, unrolled};
use crate::typed::memory::Memory;
use crate::typed::mode::{Cx, Mode};
use std::marker::PhantomData;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub struct Turn {
    pub number: usize,
    /// The loop had at least this many. With it, the bounds of items are checked before the loop.
    pub count: usize,
}

impl Turn {
    #[inline(always)]
    pub(super) fn of_unknown_count(number: usize) -> Turn {
        Turn { number, count: 0 }
    }
}

pub trait Keeping: Copy + 'static {
    const IS_SHORT: bool = false;
    type Open<'t, R: Copy + 't>;
    type Closed<'t, R: Copy + 't>: Copy + 't;

    fn open<'t, R: Copy + 't>(memory: &Memory<'t>, expected_turns: usize) -> Self::Open<'t, R>;
    fn push<'t, R: Copy + 't>(log: &mut Self::Open<'t, R>, record: R);
    fn close<'t, R: Copy + 't>(log: Self::Open<'t, R>) -> Self::Closed<'t, R>;

    /// Shows `undo` each turn and its record, from the last to the first.
    fn rewind<'t, R: Copy + 't>(log: Self::Closed<'t, R>, undo: impl FnMut(Turn, &R));

    /// The same, in whichever order is fastest.
    #[inline(always)]
    fn visit<'t, R: Copy + 't>(log: Self::Closed<'t, R>, undo: impl FnMut(Turn, &R)) {
        Self::rewind(log, undo);
    }
}

/// For any loop: pages on the tape.
#[derive(Clone, Copy)]
pub struct Paged;

/// For a loop that runs as often as is expected: one slice on the tape.
#[derive(Clone, Copy)]
pub struct Exact;

/// For a loop of at most `N` turns: an array, which can stay in registers.
#[derive(Clone, Copy)]
pub struct Short<const N: usize>;

impl Keeping for Paged {
    type Open<'t, R: Copy + 't> = Journal<'t, R>;
    type Closed<'t, R: Copy + 't> = Pages<'t, R>;

    #[inline(always)]
    fn open<'t, R: Copy + 't>(memory: &Memory<'t>, expected_turns: usize) -> Self::Open<'t, R> {
        Journal::new(memory.tape(), expected_turns)
    }

    #[inline(always)]
    fn push<'t, R: Copy + 't>(log: &mut Self::Open<'t, R>, record: R) {
        log.push(record);
    }

    #[inline(always)]
    fn close<'t, R: Copy + 't>(log: Self::Open<'t, R>) -> Self::Closed<'t, R> {
        log.finish()
    }

    #[inline(always)]
    fn rewind<'t, R: Copy + 't>(log: Self::Closed<'t, R>, mut undo: impl FnMut(Turn, &R)) {
        log.rewind(
            #[inline(always)]
            |number, record| undo(Turn::of_unknown_count(number), record),
        );
    }
}

impl Keeping for Exact {
    type Open<'t, R: Copy + 't> = Ledger<'t, R>;
    type Closed<'t, R: Copy + 't> = &'t [R];

    #[inline(always)]
    fn open<'t, R: Copy + 't>(memory: &Memory<'t>, expected_turns: usize) -> Self::Open<'t, R> {
        Ledger::new(memory.tape(), expected_turns)
    }

    #[inline(always)]
    fn push<'t, R: Copy + 't>(log: &mut Self::Open<'t, R>, record: R) {
        log.push(record);
    }

    #[inline(always)]
    fn close<'t, R: Copy + 't>(log: Self::Open<'t, R>) -> Self::Closed<'t, R> {
        log.finish()
    }

    #[inline(always)]
    fn rewind<'t, R: Copy + 't>(records: Self::Closed<'t, R>, mut undo: impl FnMut(Turn, &R)) {
        let mut turn = records.len();
        while turn > 0 {
            turn -= 1;
            undo(Turn { number: turn, count: records.len() }, &records[turn]);
        }
    }

    #[inline(always)]
    fn visit<'t, R: Copy + 't>(records: Self::Closed<'t, R>, mut undo: impl FnMut(Turn, &R)) {
        let mut turn = 0;
        while turn < records.len() {
            undo(Turn { number: turn, count: records.len() }, &records[turn]);
            turn += 1;
        }
    }
}

/// The newest record comes first and pushes the others along, so no index is computed at run time.
impl<const N: usize> Keeping for Short<N> {
    const IS_SHORT: bool = true;
    type Open<'t, R: Copy + 't> = (usize, Option<[R; N]>);
    type Closed<'t, R: Copy + 't> = (usize, Option<[R; N]>);

    #[inline(always)]
    fn open<'t, R: Copy + 't>(_: &Memory<'t>, _: usize) -> Self::Open<'t, R> {
        (0, None)
    }

    #[inline(always)]
    fn push<'t, R: Copy + 't>((turns, records): &mut Self::Open<'t, R>, record: R) {
        assert!(*turns < N, "a loop over an array has more turns than the array has items");
        let mut shifted = copies(record);
        if let Some(older) = records {
            unrolled::<N>(
                #[inline(always)]
                |age| {
                    if age > 0 {
                        shifted[age] = older[age - 1];
                    }
                },
            );
        }
        (*turns, *records) = (*turns + 1, Some(shifted));
    }

    #[inline(always)]
    fn close<'t, R: Copy + 't>(log: Self::Open<'t, R>) -> Self::Closed<'t, R> {
        log
    }

    #[inline(always)]
    fn rewind<'t, R: Copy + 't>(
        (turns, records): Self::Closed<'t, R>,
        mut undo: impl FnMut(Turn, &R),
    ) {
        let Some(records) = records else { return };
        unrolled::<N>(
            #[inline(always)]
            |age| {
                if age < turns {
                    undo(Turn::of_unknown_count(turns - 1 - age), &records[age]);
                }
            },
        );
    }
}

/// What the walk of a short array implements.
pub trait IsShort {
    type Keeping: Keeping + Default;
}

impl<const N: usize> Default for Short<N> {
    #[inline(always)]
    fn default() -> Self {
        Short
    }
}

impl<T: IsShort> Probe<T> {
    #[inline(always)]
    pub fn short_or(&self, _: impl Keeping) -> T::Keeping {
        Default::default()
    }
}

impl<T: ?Sized> Probe<T, 1> {
    #[inline(always)]
    pub fn short_or<K: Keeping>(&self, otherwise: K) -> K {
        otherwise
    }
}

/// The answer for an iterator whose loop has no exit.
macro_rules! keepings {
    ($($level:literal [$($generics:tt)*] $iterator:ty => $keeping:ident;)*) => {$(
        impl<$($generics)*> Probe<$iterator, $level> {
            #[inline(always)]
            pub fn keeping(&self) -> $keeping {
                $keeping
            }
        }
    )*};
}

keepings! {
    0 [T] RangeInclusive<T> => Exact;
    // The type of the integers may not be known yet, and not all of their ranges pass the next test.
    0 [T] std::ops::Range<T> => Exact;
    1 [I: ExactSizeIterator] I => Exact;
    2 [I] I => Paged;
}

/// The records of a loop's turns. Without a backward sweep it keeps none.
pub struct Log<'t, M: Mode, K: Keeping, R: Copy + 't>(Option<K::Open<'t, R>>, PhantomData<M>);

pub struct Turns<'t, M: Mode, K: Keeping, R: Copy + 't>(
    pub(super) If<M::Reverse, K::Closed<'t, R>>,
);

copyable!(['t, M: Mode, K: Keeping, R: Copy + 't] Turns<'t, M, K, R>);

impl<'t, M: Mode> Cx<'t, M> {
    #[inline(always)]
    pub fn log<K: Keeping, R: Copy>(self, _: K, expected_turns: usize) -> Log<'t, M, K, R> {
        let is_kept = const { M::Reverse::IS_SET };
        Log(if is_kept { Some(K::open(self.tape, expected_turns)) } else { None }, PhantomData)
    }
}

impl<'t, M: Mode, K: Keeping, R: Copy> Log<'t, M, K, R> {
    #[inline(always)]
    pub fn push(&mut self, record: R) {
        if const { M::Reverse::IS_SET }
            && let Some(log) = &mut self.0
        {
            K::push(log, record);
        }
    }

    #[inline(always)]
    pub fn finish(self) -> Turns<'t, M, K, R> {
        match self.0 {
            Some(log) => Turns(If::new(Some(K::close(log)))),
            None => Turns(If::new(None)),
        }
    }
}

/// Shows `undo` each turn and its record, from the last to the first.
#[inline(always)]
pub fn rewind<M: Mode, K: Keeping, R: Copy>(turns: Turns<'_, M, K, R>, undo: impl FnMut(Turn, &R)) {
    K::rewind(turns.0.open(), undo);
}
