//! Copies of the user's floats, for the backward sweep.
//!
//! A sequence that is read again and again should be copied once, but one that keeps changing must
//! not be copied whole for the sake of a few elements. So windows are copied one by one until that
//! has cost half as much as a snapshot of the block would, and the snapshot lasts until a write. Meanwhile
//! the newest long window serves as one.
//!
//! Nothing tells of a write to a constant, so its last copy is found by address, and then compared.

use crate::cold::apart;
use crate::dispatch::Operand;
use crate::mode::Mode;
use crate::number::Number;
use crate::order::Order;
use crate::shadow::{Cx, Slot, Snapshot, Span};
use std::cell::Cell;

/// A turn of an outer loop pays for copying this many floats.
const SHORT: usize = 64;

/// A shorter constant is not worth looking up.
const SHARED: usize = 32;

type Copied<'t, M> = &'t [Cell<<M as Mode>::Bar>];

/// The user's floats, and the slot of the first.
pub struct Values<'t, 'v, M: Mode, T> {
    cx: Cx<'t, M>,
    first: Option<Slot<'t, M>>,
    floats: &'v [T],
}

impl<M: Mode, T> Clone for Values<'_, '_, M, T> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Mode, T> Copy for Values<'_, '_, M, T> {}

impl<'t, M: Mode> Cx<'t, M> {
    #[inline]
    pub fn values<'v, T>(
        self,
        first: Option<Slot<'t, M>>,
        floats: &'v [T],
    ) -> Values<'t, 'v, M, T> {
        Values { cx: self, first, floats }
    }

    /// A copy of `len` constants. It is the last one made of their `span`, if that `is_current`.
    #[inline(never)]
    pub(crate) fn copy_constants(
        self,
        span: Span,
        len: usize,
        numbers: impl Iterator<Item = f64>,
        is_current: impl Fn(Copied<'t, M>) -> bool,
    ) -> Copied<'t, M> {
        let copies = &self.open_memo().copies;
        let last = copies.get(span);
        if let Some(copy) = last.map(Cell::get).filter(|copy| copy.len() == len && is_current(copy))
        {
            return copy;
        }
        let copy =
            self.tape().collect(len, numbers, |_, number| Cell::new(Number::constant(number)));
        match last {
            Some(last) => last.set(copy),
            None => copies.insert(self.tape(), span, copy),
        }
        copy
    }
}

fn is_copy_of<N: Number, T: Operand>(copy: &[Cell<N>], floats: &[T]) -> bool {
    // Without an early exit inside a chunk, its comparisons are vectorised.
    let is_same = |(copy, floats): (&[Cell<N>], &[T])| {
        let change =
            |(kept, float): (&Cell<N>, &T)| kept.get().value().to_bits() ^ float.number().to_bits();
        copy.iter().zip(floats).map(change).fold(0, |changes, change| changes | change) == 0
    };
    copy.chunks(SHORT).zip(floats.chunks(SHORT)).all(is_same)
}

impl<'t, M: Mode, T: Operand> Values<'t, '_, M, T> {
    /// A copy of a window. It is empty if the window is out of bounds, where the user's loop panics.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn copy(self, start: usize, len: usize) -> Copied<'t, M> {
        let Some(floats) =
            self.floats.get(start..).and_then(|rest| rest.get(..len)).filter(|_| M::REVERSE)
        else {
            return &[];
        };
        let window = Values { first: self.first.map(|first| first.offset(start)), floats, ..self };
        if let Some((first, snapshot)) = window.first.zip(window.snapshot()) {
            let (low, high) = snapshot.filled.get();
            if low <= first.index && first.index + len <= high {
                return &snapshot.values[first.index - snapshot.start..][..len];
            }
            return apart(move || window.fill(first, snapshot));
        }
        // Other windows are likely to lie in the rest, as those of a stencil do.
        if len > SHORT && len + SHORT / 8 >= self.floats.len() {
            return &apart(move || self.first_copy())[start..][..len];
        }
        if window.is_due() || len >= if self.first.is_some() { SHORT + 1 } else { SHARED } {
            return apart(move || window.first_copy());
        }
        window.own_copy()
    }

    #[inline]
    fn snapshot(self) -> Option<&'t Snapshot<'t, M>> {
        let first = self.first?;
        let is_valid = |snapshot: &&Snapshot<M>| {
            snapshot.epoch == self.cx.epoch()
                && snapshot.start <= first.index
                && first.index + self.floats.len() <= snapshot.start + snapshot.values.len()
        };
        first.block.snapshot.get().filter(is_valid)
    }

    /// The floats with their tangents.
    #[inline]
    fn numbers(self) -> impl Iterator<Item = M::Bar> {
        self.floats.iter().enumerate().map(move |(index, float)| {
            let slot = self.first.filter(|_| M::Order::LEVELS > 0).map(|first| first.offset(index));
            M::keep(M::Order::join(
                float.number(),
                slot.map_or(M::Order::NO_TAIL, |slot| slot.read().shadow.tail),
            ))
        })
    }

    /// Whether enough has been copied since the last write to pay for a snapshot.
    #[inline]
    fn is_due(self) -> bool {
        self.first.is_some_and(|first| {
            2 * first.block.copied.get() as usize >= first.block.scalars.get().len().max(SHORT)
        })
    }

    /// A copy that later windows may share.
    #[inline(never)]
    fn first_copy(self) -> Copied<'t, M> {
        let (floats, len) = (self.floats, self.floats.len());
        let Some(first) = self.first else {
            let is_current = |copy| is_copy_of(copy, floats);
            return self.cx.copy_constants(
                Span::of(floats),
                len,
                floats.iter().map(T::number),
                is_current,
            );
        };
        if self.is_due() {
            return self.start_snapshot(first);
        }
        let values = self.own_copy();
        self.remember(first, values, (first.index, first.index + len));
        values
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn own_copy(self) -> Copied<'t, M> {
        let len = self.floats.len();
        if let Some(Slot { block, .. }) = self.first {
            block.copied.set(block.copied.get().saturating_add(len.try_into().unwrap_or(u32::MAX)));
        }
        self.cx.tape().collect(len, self.numbers(), |_, number| Cell::new(number))
    }

    /// Makes `values` the block's snapshot. They start where `filled` does.
    #[inline]
    fn remember(
        self,
        first: Slot<'t, M>,
        values: Copied<'t, M>,
        filled: (usize, usize),
    ) -> &'t Snapshot<'t, M> {
        let (start, filled, epoch) = (filled.0, Cell::new(filled), self.cx.epoch());
        let snapshot = self.cx.tape().put(Snapshot { start, values, filled, epoch });
        first.block.snapshot.set(Some(snapshot));
        snapshot
    }

    #[cold]
    fn start_snapshot(self, first: Slot<'t, M>) -> Copied<'t, M> {
        let (tape, block) = (self.cx.tape(), first.block);
        let values = tape.fill(block.scalars.get().len(), |_| Cell::new(-M::Bar::ZERO));
        block.copied.set(0);
        self.fill(first, self.remember(first, values, (0, 0)))
    }

    #[inline(never)]
    fn fill(self, first: Slot<'t, M>, snapshot: &'t Snapshot<'t, M>) -> Copied<'t, M> {
        let ((low, high), start, end) =
            (snapshot.filled.get(), first.index, first.index + self.floats.len());
        let window = &snapshot.values[start - snapshot.start..end - snapshot.start];
        window.iter().zip(self.numbers()).for_each(|(value, number)| value.set(number));
        if start <= high && low <= end {
            snapshot.filled.set((low.min(start), high.max(end)));
        } else if end - start > high - low {
            snapshot.filled.set((start, end));
        }
        window
    }

    /// Prepares for the windows of inner loops.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rows(self, outer_turns: usize) -> Rows<'t, M> {
        let is_cheap =
            self.floats.len() / SHORT < outer_turns || self.snapshot().is_some() || self.is_due();
        if is_cheap || !M::REVERSE {
            return Rows::Whole(self.copy(0, self.floats.len()));
        }
        Rows::Stack(self.cx.tape().put(Cell::new(None)))
    }
}

/// The windows that inner loops have read.
#[derive(Clone, Copy)]
pub enum Rows<'t, M: Mode> {
    Whole(Copied<'t, M>),
    /// A copy of each, newest first.
    Stack(&'t Cell<Option<&'t Row<'t, M>>>),
}

pub struct Row<'t, M: Mode> {
    values: Copied<'t, M>,
    older: Option<&'t Row<'t, M>>,
}

impl<'t, M: Mode> Rows<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn keep<T: Operand>(self, values: Values<'t, '_, M, T>, start: usize, len: usize) {
        if let Rows::Stack(newest) = self {
            apart(move || Row::push(newest, values, start, len));
        }
    }

    /// The newest window that has not been recalled yet.
    #[inline]
    pub fn recall(self, start: usize, len: usize) -> Copied<'t, M> {
        match self {
            Rows::Whole(values) => &values[start..][..len],
            Rows::Stack(newest) => &Row::pop(newest)[..len],
        }
    }
}

impl<'t, M: Mode> Row<'t, M> {
    #[inline(never)]
    fn push<T: Operand>(
        newest: &Cell<Option<&'t Self>>,
        values: Values<'t, '_, M, T>,
        start: usize,
        len: usize,
    ) {
        if len > 0 {
            newest.set(Some(
                values.cx.tape().put(Row { values: values.copy(start, len), older: newest.get() }),
            ));
        }
    }

    #[inline]
    fn pop(newest: &Cell<Option<&'t Self>>) -> Copied<'t, M> {
        std::hint::cold_path();
        let Some(row) = newest.get() else { return &[] };
        newest.set(row.older);
        row.values
    }
}
