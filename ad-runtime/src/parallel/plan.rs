//! Where the shadows of a parallel iterator's items are.

use crate::mode::Mode;
use crate::rules::parts::{Elements, gather, lent};
use crate::seeds::note_free_order;
use crate::shadow::Importer;
use crate::shadow::{Cx, Link, Shadow, Slot, Source, Tie};
use rayon::iter::*;
use rayon::slice;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Owned,
    Cloned,
    Shared,
    Exclusive,
    Piece,
    PieceMut,
}

#[derive(Clone, Copy)]
pub enum Plan<'t, M: Mode> {
    Constants,
    /// Each item takes `width` slots, and starts `step` after the one before. There are `len` slots.
    Slots {
        first: Slot<'t, M>,
        len: usize,
        step: usize,
        width: usize,
        access: Access,
    },
    Pairs(&'t [Plan<'t, M>; 2]),
}

impl<'t, M: Mode> Plan<'t, M> {
    fn slots(
        cx: Cx<'t, M>,
        source: Source<'t, M>,
        access: Access,
        ends: Ends<usize>,
        step: usize,
    ) -> Self {
        let (link, len) = (source.shadow.link, (ends.len - 1) * step + ends.last);
        let is_written = matches!(access, Access::Exclusive | Access::PieceMut);
        let first = if is_written { cx.open(link, len) } else { link.first() };
        first.map_or(Plan::Constants, |first| Plan::Slots {
            first,
            len,
            step,
            width: ends.first,
            access,
        })
    }

    #[inline]
    pub fn item(self, cx: Cx<'t, M>, index: usize) -> Source<'t, M> {
        let (slot, access) = match self {
            Plan::Constants => return Source::CONSTANT,
            Plan::Pairs(halves) => return gather(cx, halves.map(|half| half.item(cx, index))),
            Plan::Slots { first, step, access, .. } => (first.offset(index * step), access),
        };
        match access {
            Access::Owned => slot.read(),
            Access::Cloned => slot.read().map(Shadow::duplicated_element),
            Access::Shared => lent(slot.read()),
            Access::Exclusive => Source::linked(slot.place()),
            Access::Piece => Source::linked(Link::new(Tie::View, slot)),
            Access::PieceMut => Source::linked(Link::new(Tie::ViewMut, slot)),
        }
    }

    /// How many parts of an item are `&mut`s to its slots.
    pub fn exclusive_parts(self) -> usize {
        match self {
            Plan::Constants => 0,
            Plan::Slots { access, .. } => {
                matches!(access, Access::Exclusive | Access::PieceMut).into()
            }
            Plan::Pairs(halves) => halves.iter().map(|half| half.exclusive_parts()).sum(),
        }
    }

    fn is_exclusive(self) -> bool {
        self.exclusive_parts() > 0
    }

    /// A lane's plan for these items.
    pub fn import(self, importer: &mut Importer<'t, 't, M>, items: Range<usize>) -> Self {
        match self {
            Plan::Constants => self,
            Plan::Pairs(halves) => {
                let halves = halves.map(|half| half.import(importer, items.clone()));
                Plan::Pairs(importer.to.tape().put(halves))
            }
            Plan::Slots { first, len, step, width, access } => {
                let len = len.min((items.end - 1) * step + width) - items.start * step;
                let may_write = self.is_exclusive() || access == Access::Owned;
                let block = importer.window(first.offset(items.start * step), len, may_write);
                Plan::Slots { first: Slot { block, index: 0 }, len, step, width, access }
            }
        }
    }

    /// Takes over what a lane has written to its items, the first of which is number `start`.
    pub fn write_back(self, cx: Cx<'t, M>, lane: Self, start: usize) {
        match (self, lane) {
            (Plan::Pairs(halves), Plan::Pairs(written)) => {
                halves
                    .iter()
                    .zip(written)
                    .for_each(|(half, &written)| half.write_back(cx, written, start));
            }
            (Plan::Slots { first, step, .. }, Plan::Slots { first: written, len, .. })
                if self.is_exclusive() =>
            {
                Elements { cx, first: Some(first.offset(start * step)) }.adopt(written.block, len);
            }
            _ => {}
        }
    }
}

/// The first and the last of `len` items.
#[derive(Clone, Copy)]
pub struct Ends<T> {
    first: T,
    last: T,
    len: usize,
}

impl<T> Ends<T> {
    fn map<U>(self, change: impl Fn(T) -> U) -> Ends<U> {
        Ends { first: change(self.first), last: change(self.last), len: self.len }
    }
}

/// A parallel iterator whose items can be followed.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the items of `{Self}`",
    note = "start from a slice, an array, a `Vec` or a range, and use adapters such as `zip`, \
        `enumerate` and `map`"
)]
pub trait Planned: ParallelIterator {
    fn plan<'t, M: Mode>(
        cx: Cx<'t, M>,
        source: Source<'t, M>,
        ends: Ends<&Self::Item>,
    ) -> Plan<'t, M>;
}

pub struct Unpacked<'t, M: Mode, T> {
    pub items: Vec<T>,
    pub plan: Plan<'t, M>,
    /// Into how many pieces rayon has split them, as `with_min_len` and `with_max_len` allow.
    pub pieces: usize,
}

/// A fold takes no more items than this in one piece, unless rayon has no choice.
const LONGEST_PIECE: usize = 256;

impl<M: Mode, T> Unpacked<'_, M, T> {
    /// How many items there are, and in how many pieces to fold them. Where rayon's count depends on
    /// which threads are idle, this one does not, so that every run gives the same bits.
    pub fn extent(&self) -> (usize, usize) {
        let (len, threads) = (self.items.len(), rayon::current_num_threads());
        if self.pieces <= threads || threads == 1 {
            return (len, self.pieces);
        }
        (len, (threads + 1).max(len.div_ceil(LONGEST_PIECE)))
    }
}

pub fn unpack<'t, M: Mode, I: Planned>(
    cx: Cx<'t, M>,
    iterator: I,
    source: Source<'t, M>,
) -> Unpacked<'t, M, I::Item> {
    note_free_order();
    let (items, pieces) = in_pieces(iterator);
    let ends =
        items.first().zip(items.last()).map(|(first, last)| Ends { first, last, len: items.len() });
    let plan = ends.map_or(Plan::Constants, |ends| I::plan(cx, source, ends));
    Unpacked { items, plan, pieces }
}

/// It stands apart so that rayon's machinery is not compiled again for each mode.
fn in_pieces<I: ParallelIterator>(iterator: I) -> (Vec<I::Item>, usize) {
    let pieces = AtomicUsize::new(0);
    let items = iterator.map_init(|| pieces.fetch_add(1, Relaxed), |_, item| item).collect();
    (items, pieces.into_inner().max(1))
}

macro_rules! planned {
    ($([$($generics:tt)*] $($type:ty),+ => |$cx:pat_param, $source:pat_param, $ends:pat_param| $plan:expr;)*) => {
        $(planned!(@each [$($generics)*] $($type),+ => {|$cx, $source, $ends| $plan});)*
    };
    (@each $generics:tt $($type:ty),+ => $rule:tt) => { $(planned!(@one $generics $type => $rule);)+ };
    (@one [$($generics:tt)*] $type:ty => {|$cx:pat_param, $source:pat_param, $ends:pat_param| $plan:expr}) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Planned for $type {
            fn plan<'t, M: Mode>($cx: Cx<'t, M>, $source: Source<'t, M>, $ends: Ends<&Self::Item>) -> Plan<'t, M> {
                $plan
            }
        }
    };
}

fn elements<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    source: Source<'t, M>,
    access: Access,
    ends: Ends<T>,
) -> Plan<'t, M> {
    Plan::slots(cx, source, access, ends.map(|_| 1), 1)
}

fn chunks<'t, M: Mode>(
    cx: Cx<'t, M>,
    source: Source<'t, M>,
    access: Access,
    ends: Ends<usize>,
) -> Plan<'t, M> {
    Plan::slots(cx, source, access, ends, ends.first)
}

planned! {
    [T: Sync] slice::Iter<'_, T> => |cx, source, ends| elements(cx, source, Access::Shared, ends);
    [T: Send] slice::IterMut<'_, T> => |cx, source, ends| elements(cx, source, Access::Exclusive, ends);
    [T: Send] rayon::vec::IntoIter<T> => |cx, source, ends| elements(cx, source, Access::Owned, ends);
    [T: Send, const N: usize] rayon::array::IntoIter<T, N> => |cx, source, ends| elements(cx, source, Access::Owned, ends);
    [T: Send] rayon::option::IntoIter<T> => |cx, source, ends| elements(cx, source, Access::Owned, ends);
    [T: Copy + Send + Sync] Copied<slice::Iter<'_, T>> => |cx, source, ends| elements(cx, source, Access::Cloned, ends);
    [T: Clone + Send + Sync] Cloned<slice::Iter<'_, T>> => |cx, source, ends| elements(cx, source, Access::Cloned, ends);
    [T: Sync] slice::Chunks<'_, T>, slice::ChunksExact<'_, T> =>
        |cx, source, ends| chunks(cx, source, Access::Piece, ends.map(|chunk| chunk.len()));
    [T: Send] slice::ChunksMut<'_, T>, slice::ChunksExactMut<'_, T> =>
        |cx, source, ends| chunks(cx, source, Access::PieceMut, ends.map(|chunk| chunk.len()));
    [T: Sync] slice::Windows<'_, T> =>
        |cx, source, ends| Plan::slots(cx, source, Access::Piece, ends.map(|window| window.len()), 1);
    [I: Planned + IndexedParallelIterator] MinLen<I>, MaxLen<I>, Take<I> => |cx, source, ends| I::plan(cx, source, ends);
    [I: Planned + IndexedParallelIterator] Enumerate<I> => |cx, source, ends| {
        Plan::Pairs(cx.tape().put([Plan::Constants, I::plan(cx, source, ends.map(|pair| &pair.1))]))
    };
    [A: Planned + IndexedParallelIterator, B: Planned + IndexedParallelIterator] Zip<A, B>, ZipEq<A, B> => |cx, source, ends| {
        let left = A::plan(cx, source.part(0), ends.map(|pair| &pair.0));
        Plan::Pairs(cx.tape().put([left, B::plan(cx, source.part(1), ends.map(|pair| &pair.1))]))
    };
}

macro_rules! constants {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Planned for $type where Self: ParallelIterator {
            fn plan<'t, M: Mode>(_: Cx<'t, M>, _: Source<'t, M>, _: Ends<&Self::Item>) -> Plan<'t, M> {
                Plan::Constants
            }
        }
    )*};
}

constants!([T] rayon::range::Iter<T>, [T] rayon::range_inclusive::Iter<T>);
// The active forms of these have another type.
constants!([I, F] Map<I, F>, [I, P] Filter<I, P>, [I, F] FilterMap<I, F>, [I, Z, F] Fold<I, Z, F>);
constants!([I, F] FlatMap<I, F>, [I, F] FlatMapIter<I, F>, [I] Flatten<I>, [I] FlattenIter<I>);
constants!([I] Skip<I>, [I] Rev<I>, [I] StepBy<I>, [A, B] Chain<A, B>);
