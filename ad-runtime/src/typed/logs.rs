//! Where a `for` loop that always runs to its end keeps the record of each turn.

use crate::array::{copies, unrolled};
use crate::dispatch::{Probe, answers};
use crate::flag::{Flag, Kept};
use crate::mode::Mode;
use crate::shadow::Cx;
use crate::tape::{Journal, Ledger, Pages, Tape};
use std::marker::PhantomData;
use std::{array, iter, ops, slice, vec};

#[derive(Clone, Copy)]
pub struct Turn {
    pub number: usize,
    /// The loop had at least this many. With it, the bounds of items are checked before the loop.
    pub count: usize,
}

impl Turn {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of_unknown_count(number: usize) -> Turn {
        Turn { number, count: 0 }
    }
}

pub trait Keeping: Copy + Default + 'static {
    type Open<'t, R: Copy + 't>;
    type Closed<'t, R: Copy + 't>: Copy + 't;

    fn open<'t, R: Copy + 't>(tape: &'t Tape, expected_turns: usize) -> Self::Open<'t, R>;
    fn push<'t, R: Copy + 't>(log: &mut Self::Open<'t, R>, record: R);
    fn close<'t, R: Copy + 't>(log: Self::Open<'t, R>) -> Self::Closed<'t, R>;

    /// Shows `undo` each turn and its record, from the last to the first.
    fn rewind<'t, R: Copy + 't>(log: Self::Closed<'t, R>, undo: impl FnMut(Turn, &R));
}

/// For any loop: pages on the tape.
#[derive(Clone, Copy, Default)]
pub struct Paged;

/// For a loop that runs as often as is expected: one slice on the tape.
#[derive(Clone, Copy, Default)]
pub struct Foreseen;

/// For a loop of at most `N` turns: an array, which can stay in registers.
#[derive(Clone, Copy, Default)]
pub struct Short<const N: usize>;

/// For a loop of exactly `N` turns.
#[derive(Clone, Copy, Default)]
pub struct Full<const N: usize>;

impl<const N: usize> Keeping for Full<N> {
    type Open<'t, R: Copy + 't> = <Short<N> as Keeping>::Open<'t, R>;
    type Closed<'t, R: Copy + 't> = [R; N];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open<'t, R: Copy + 't>(tape: &'t Tape, turns: usize) -> Self::Open<'t, R> {
        Short::<N>::open(tape, turns)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<'t, R: Copy + 't>(log: &mut Self::Open<'t, R>, record: R) {
        Short::<N>::push(log, record);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close<'t, R: Copy + 't>((_, records): Self::Open<'t, R>) -> Self::Closed<'t, R> {
        match records {
            Some(records) => records,
            None => array::from_fn(|_| unreachable!("the loop has had a turn")),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rewind<'t, R: Copy + 't>(records: Self::Closed<'t, R>, undo: impl FnMut(Turn, &R)) {
        Short::<N>::rewind((N, Some(records)), undo);
    }
}

impl Keeping for Paged {
    type Open<'t, R: Copy + 't> = Journal<'t, R>;
    type Closed<'t, R: Copy + 't> = Pages<'t, R>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open<'t, R: Copy + 't>(tape: &'t Tape, expected_turns: usize) -> Self::Open<'t, R> {
        Journal::new(tape, expected_turns)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<'t, R: Copy + 't>(log: &mut Self::Open<'t, R>, record: R) {
        log.push(record);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close<'t, R: Copy + 't>(log: Self::Open<'t, R>) -> Self::Closed<'t, R> {
        log.finish()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rewind<'t, R: Copy + 't>(log: Self::Closed<'t, R>, mut undo: impl FnMut(Turn, &R)) {
        log.rewind(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |number, record| undo(Turn::of_unknown_count(number), record),
        );
    }
}

impl Keeping for Foreseen {
    type Open<'t, R: Copy + 't> = Ledger<'t, R>;
    type Closed<'t, R: Copy + 't> = &'t [R];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open<'t, R: Copy + 't>(tape: &'t Tape, expected_turns: usize) -> Self::Open<'t, R> {
        Ledger::new(tape, expected_turns)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<'t, R: Copy + 't>(log: &mut Self::Open<'t, R>, record: R) {
        log.push(record);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close<'t, R: Copy + 't>(log: Self::Open<'t, R>) -> Self::Closed<'t, R> {
        log.finish()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rewind<'t, R: Copy + 't>(records: Self::Closed<'t, R>, mut undo: impl FnMut(Turn, &R)) {
        let mut turn = records.len();
        while turn > 0 {
            turn -= 1;
            undo(Turn { number: turn, count: records.len() }, &records[turn]);
        }
    }
}

/// Up to this many turns, the newest record comes first and pushes the others along, so that no index
/// is computed at run time.
const MOST_SHIFTED: usize = 6;

impl<const N: usize> Keeping for Short<N> {
    type Open<'t, R: Copy + 't> = (usize, Option<[R; N]>);
    type Closed<'t, R: Copy + 't> = (usize, Option<[R; N]>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open<'t, R: Copy + 't>(_: &'t Tape, _: usize) -> Self::Open<'t, R> {
        (0, None)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<'t, R: Copy + 't>((turns, records): &mut Self::Open<'t, R>, record: R) {
        assert!(*turns < N, "a loop over an array has more turns than the array has items");
        if const { N > MOST_SHIFTED } {
            records.get_or_insert([record; N])[*turns] = record;
        } else {
            *records = Some(records.map_or(
                copies(record),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |older| shifted(older, record),
            ));
        }
        *turns += 1;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close<'t, R: Copy + 't>((turns, mut records): Self::Open<'t, R>) -> Self::Closed<'t, R> {
        if const { N <= MOST_SHIFTED }
            && let Some(records) = &mut records
        {
            (turns..N).for_each(|_| *records = shifted(*records, records[0]));
        }
        (turns, records)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rewind<'t, R: Copy + 't>(
        (turns, records): Self::Closed<'t, R>,
        mut undo: impl FnMut(Turn, &R),
    ) {
        let Some(records) = records else { return };
        if const { N > MOST_SHIFTED } {
            return Foreseen::rewind(&records[..turns], undo);
        }
        // With a known number for each turn, the adjoints of arrays stay in registers.
        unrolled!([(); N], |age| {
            let number = N - 1 - age;
            if number < turns {
                undo(Turn::of_unknown_count(number), &records[age]);
            }
        });
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn shifted<R: Copy, const N: usize>(older: [R; N], newest: R) -> [R; N] {
    let mut records = copies(newest);
    unrolled!([(); N], |age| {
        if age > 0 {
            records[age] = older[age - 1];
        }
    });
    records
}

/// An iterator of std whose `size_hint` is exact. One of the user's may claim anything.
pub trait Counted {}

macro_rules! counted {
    ($([$($generics:tt)*] $iterator:ty),* $(,)?) => { $(impl<$($generics)*> Counted for $iterator {})* };
}

counted! {
    [T] ops::Range<T>, [T] ops::RangeInclusive<T>, [T] ops::RangeFrom<T>,
    [T] slice::Iter<'_, T>, [T] slice::IterMut<'_, T>, [T] vec::IntoIter<T>,
    [T, const N: usize] array::IntoIter<T, N>,
    [T] slice::Windows<'_, T>, [T] slice::Chunks<'_, T>, [T] slice::ChunksExact<'_, T>,
    [T] slice::ChunksMut<'_, T>, [T] slice::ChunksExactMut<'_, T>,
    [I: Counted] iter::Rev<I>, [I: Counted] iter::Enumerate<I>, [I: Counted] iter::Skip<I>,
    [I: Counted] iter::Take<I>, [I: Counted] iter::StepBy<I>, [I: Counted] iter::Copied<I>,
    [I: Counted] iter::Cloned<I>, [I: Counted, F] iter::Map<I, F>,
    [A: Counted, B: Counted] iter::Zip<A, B>,
}

answers! { keeping:
    0 [I: Counted] I => Foreseen;
    1 [I] I => Paged;
}

macro_rules! short_arrays {
    ($($len:literal)*) => {$(
        impl<T> IsShort for [T; $len] {
            type Short = Short<$len>;
            type Full = Full<$len>;
        }
    )*};
}

pub trait IsShort {
    type Short: Keeping;
    type Full: Keeping;
}

short_arrays!(1 2 3 4);

impl<T: IsShort + ?Sized> IsShort for &T {
    type Short = T::Short;
    type Full = T::Full;
}

impl<T: IsShort + ?Sized> Probe<T> {
    pub fn short_or(&self, _: impl Keeping) -> T::Short {
        Default::default()
    }

    pub fn full_or(&self, _: impl Keeping) -> T::Full {
        Default::default()
    }
}

impl<T: ?Sized> Probe<T, 1> {
    pub fn short_or<K: Keeping>(&self, otherwise: K) -> K {
        otherwise
    }

    pub fn full_or<K: Keeping>(&self, otherwise: K) -> K {
        otherwise
    }
}

/// The records of a loop's turns. Without a backward sweep it keeps none.
pub struct Turns<'t, M: Mode, K: Keeping, R: Copy + 't>(Option<K::Open<'t, R>>, PhantomData<M>);

#[derive(Clone, Copy)]
pub struct Finished<'t, M: Mode, K: Keeping, R: Copy + 't>(Kept<M::IsReverse, K::Closed<'t, R>>);

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn turns<K: Keeping, R: Copy>(self, _: K, items: &impl Iterator) -> Turns<'t, M, K, R> {
        Turns(
            if const { M::REVERSE } {
                Some(K::open(self.tape(), items.size_hint().0))
            } else {
                None
            },
            PhantomData,
        )
    }
}

impl<'t, M: Mode, K: Keeping, R: Copy> Turns<'t, M, K, R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, record: R) {
        if const { M::REVERSE }
            && let Some(log) = &mut self.0
        {
            K::push(log, record);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(self) -> Finished<'t, M, K, R> {
        Finished(M::IsReverse::keep_some(self.0.map(K::close)))
    }
}

/// Shows `undo` each turn and its record, from the last to the first.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn rewind<M: Mode, K: Keeping, R: Copy>(
    turns: Finished<'_, M, K, R>,
    undo: impl FnMut(Turn, &R),
) {
    if const { M::REVERSE } {
        K::rewind(M::IsReverse::open(turns.0), undo);
    }
}
