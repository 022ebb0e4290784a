//! The methods of rayon but `map` and `for_each`. Their closures run on the calling thread.

use super::plan::{Plan, Planned, Unpacked, unpack};
use super::{Mapped, resplit};
use crate::iteration::{Pair, Positional};
use crate::mode::Mode;
use crate::real::arithmetic::{Add, Mul};
use crate::rules::Accumulate;
use crate::rules::collect::{Collect, Collection, unzipped};
use crate::rules::parts::{ask, constant, gather, lent, packed, store};
use crate::shadow::Cx;
use ad_macros::rules;
use rayon::iter::{Cloned, Copied, Enumerate, MaxLen, MinLen, Zip, ZipEq};
use rayon::prelude::*;
use rayon::slice;
use std::cmp::Ordering;
use std::iter::{self, Take};
use std::vec;

#[rules(ParallelSlice)]
impl<T> [T] {
    fn par_iter(&self, [this]: Sources) -> slice::Iter<'_, T>
    where
        T: Sync,
    {
        (self.into_par_iter(), this)
    }

    fn par_iter_mut(&mut self, [this]: Sources) -> slice::IterMut<'_, T>
    where
        T: Send,
    {
        (self.into_par_iter(), this)
    }

    fn par_chunks(&self, size: usize, [this, _]: Sources) -> slice::Chunks<'_, T>
    where
        T: Sync,
    {
        (self.par_chunks(size), this)
    }

    fn par_chunks_exact(&self, size: usize, [this, _]: Sources) -> slice::ChunksExact<'_, T>
    where
        T: Sync,
    {
        (self.par_chunks_exact(size), this)
    }

    fn par_windows(&self, size: usize, [this, _]: Sources) -> slice::Windows<'_, T>
    where
        T: Sync,
    {
        (self.par_windows(size), this)
    }

    fn par_chunks_mut(&mut self, size: usize, [this, _]: Sources) -> slice::ChunksMut<'_, T>
    where
        T: Send,
    {
        (self.par_chunks_mut(size), this)
    }

    fn par_chunks_exact_mut(
        &mut self,
        size: usize,
        [this, _]: Sources,
    ) -> slice::ChunksExactMut<'_, T>
    where
        T: Send,
    {
        (self.par_chunks_exact_mut(size), this)
    }
}

impl<T> ParallelSliceHow for Vec<T> {}
impl<T, const N: usize> ParallelSliceHow for [T; N] {}

#[rules(IntoParallel)]
impl<C: Positional + IntoParallelIterator> C {
    fn into_par_iter(self, [this]: Sources) -> C::Iter {
        (self.into_par_iter(), this)
    }
}

impl<T> IntoParallelHow for [T] {}

/// The items of a parallel iterator, each with its source.
struct Pairs<'t, M: Mode, T> {
    cx: Cx<'t, M>,
    plan: Plan<'t, M>,
    items: iter::Enumerate<vec::IntoIter<T>>,
}

impl<'t, M: Mode, T> Iterator for Pairs<'t, M, T> {
    type Item = Pair<'t, M, T>;

    fn next(&mut self) -> Option<Self::Item> {
        self.items.next().map(|(index, item)| (item, self.plan.item(self.cx, index)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

fn pairs<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    Unpacked { items, plan, .. }: Unpacked<'t, M, T>,
) -> Pairs<'t, M, T> {
    Pairs { cx, plan, items: items.into_iter().enumerate() }
}

/// What an adapter gives that has run at once. The lifetime marks it as differing from rayon's type.
type Relisted<'t, T> = Mapped<T>;

fn relisted<'t, M: Mode, T: Send>(
    cx: Cx<'t, M>,
    pairs: impl Iterator<Item = Pair<'t, M, T>>,
    pieces: usize,
) -> Pair<'t, M, Mapped<T>> {
    let (items, source) = Collect::collect(cx, pairs);
    (resplit(items, pieces), source)
}

/// Runs an adapter at once, as the serial one that `adapt` applies.
fn rearranged<'t, M: Mode, I: Planned, T: Send, J: Iterator<Item = Pair<'t, M, T>>>(
    cx: Cx<'t, M>,
    (iterator, source): Pair<'t, M, I>,
    adapt: impl FnOnce(Pairs<'t, M, I::Item>) -> J,
) -> Pair<'t, M, Mapped<T>> {
    let unpacked = unpack(cx, iterator, source);
    let pieces = unpacked.pieces;
    relisted(cx, adapt(pairs(cx, unpacked)), pieces)
}

/// Folds the next `len` items as rayon does, by halves down to about this many `pieces`. One running
/// total would lose the later terms of a long sum.
fn by_halves<I: Iterator, R>(
    items: &mut I,
    (len, pieces): (usize, usize),
    fold: &impl Fn(&mut Take<&mut I>) -> R,
    join: &impl Fn(R, R) -> R,
) -> R {
    if pieces <= 1 || len <= 1 {
        let mut piece = items.take(len);
        let folded = fold(&mut piece);
        // A fold of options or results may stop early.
        piece.for_each(drop);
        return folded;
    }
    let mut half = |len| by_halves(items, (len, pieces.div_ceil(2)), fold, join);
    join(half(len / 2), half(len - len / 2))
}

fn accumulate<'t, M: Mode, Op, T, S: Accumulate<Op, T> + Accumulate<Op, S>>(
    cx: Cx<'t, M>,
    unpacked: Unpacked<'t, M, T>,
) -> Pair<'t, M, S> {
    let extent = unpacked.extent();
    by_halves(
        &mut pairs(cx, unpacked),
        extent,
        &|piece| <S as Accumulate<Op, T>>::accumulate(cx, piece),
        &|left, right| <S as Accumulate<Op, S>>::accumulate(cx, [left, right].into_iter()),
    )
}

#[rules(Parallel)]
impl<I: Planned> I {
    fn zip<Z: IntoParallelIterator<Iter: IndexedParallelIterator>>(
        self,
        other: Z,
        [this, that]: Sources,
    ) -> Zip<I, Z::Iter>
    where
        I: IndexedParallelIterator,
    {
        (self.zip(other), gather(cx, [this, that]))
    }

    fn zip_eq<Z: IntoParallelIterator<Iter: IndexedParallelIterator>>(
        self,
        other: Z,
        [this, that]: Sources,
    ) -> ZipEq<I, Z::Iter>
    where
        I: IndexedParallelIterator,
    {
        (self.zip_eq(other), gather(cx, [this, that]))
    }

    fn filter<P: Fn(&I::Item) -> bool>(
        self,
        predicate: P,
        [this, _]: Sources,
    ) -> Relisted<'t, I::Item> {
        rearranged(cx, (self, this), |pairs| pairs.filter(|pair| ask(cx, pair, &predicate)))
    }

    fn skip(self, count: usize, [this, _]: Sources) -> Relisted<'t, I::Item> {
        rearranged(cx, (self, this), |pairs| pairs.skip(count))
    }

    fn step_by(self, step: usize, [this, _]: Sources) -> Relisted<'t, I::Item> {
        rearranged(cx, (self, this), |pairs| pairs.step_by(step))
    }

    fn rev(self, [this]: Sources) -> Relisted<'t, I::Item> {
        rearranged(cx, (self, this), |pairs| Vec::from_iter(pairs).into_iter().rev())
    }

    fn chain<C: IntoParallelIterator<Item = I::Item, Iter: Planned>>(
        self,
        other: C,
        [this, that]: Sources,
    ) -> Relisted<'t, I::Item> {
        rearranged(cx, (self, this), |first| {
            first.chain(pairs(cx, unpack(cx, other.into_par_iter(), that)))
        })
    }

    fn take(self, count: usize, [this, _]: Sources) -> rayon::iter::Take<I>
    where
        I: IndexedParallelIterator,
    {
        (self.take(count), this)
    }

    fn flatten(self, [this]: Sources) -> Relisted<'t, <I::Item as IntoParallelIterator>::Item>
    where
        I::Item: IntoParallelIterator<Iter: Planned>,
    {
        let inner =
            |(items, source): (I::Item, _)| pairs(cx, unpack(cx, items.into_par_iter(), source));
        rearranged(cx, (self, this), |pairs| pairs.flat_map(inner))
    }

    fn flatten_iter(self, [this]: Sources) -> Relisted<'t, <I::Item as IntoIterator>::Item>
    where
        I::Item: IntoIterator<Item: Send>,
    {
        rearranged(cx, (self, this), |pairs| {
            pairs.flat_map(|(items, source)| cx.items(items, source))
        })
    }

    fn fold<T: Send, Z: Fn() -> T, F: Fn(T, I::Item) -> T>(
        self,
        identity: Z,
        f: F,
        [this, _, _]: Sources,
    ) -> Relisted<'t, T> {
        let unpacked = unpack(cx, self, this);
        let (extent, pieces) = (unpacked.extent(), unpacked.pieces);
        let step = |total: Pair<'t, M, T>, item: Pair<'t, M, I::Item>| {
            cx.invoke([total.1, item.1], || f(total.0, item.0))
        };
        let totals = by_halves(
            &mut pairs(cx, unpacked),
            extent,
            &|piece| vec![piece.fold(cx.invoke([], &identity), step)],
            &|left, right| left.into_iter().chain(right).collect(),
        );
        relisted(cx, totals.into_iter(), pieces)
    }

    fn collect_into_vec(self, target: &mut Vec<I::Item>, [this, place]: Sources) {
        let (items, source): (Vec<_>, _) = Collect::collect(cx, pairs(cx, unpack(cx, self, this)));
        target.clear();
        target.extend(items);
        store(cx, place.shadow.link.last_slot(), source);
        constant(())
    }

    fn enumerate(self, [this]: Sources) -> Enumerate<I>
    where
        I: IndexedParallelIterator,
    {
        (self.enumerate(), this)
    }

    fn with_min_len(self, len: usize, [this, _]: Sources) -> MinLen<I>
    where
        I: IndexedParallelIterator,
    {
        (self.with_min_len(len), this)
    }

    fn with_max_len(self, len: usize, [this, _]: Sources) -> MaxLen<I>
    where
        I: IndexedParallelIterator,
    {
        (self.with_max_len(len), this)
    }

    fn copied<'a, T: Copy + Send + 'a>(self, [this]: Sources) -> Copied<I>
    where
        I: ParallelIterator<Item = &'a T>,
    {
        (self.copied(), this)
    }

    fn cloned<'a, T: Clone + Send + 'a>(self, [this]: Sources) -> Cloned<I>
    where
        I: ParallelIterator<Item = &'a T>,
    {
        (self.cloned(), this)
    }

    fn sum<S: Accumulate<Add, I::Item> + Accumulate<Add, S>>(self, [this]: Sources) -> S {
        accumulate::<M, Add, I::Item, S>(cx, unpack(cx, self, this))
    }

    fn product<P: Accumulate<Mul, I::Item> + Accumulate<Mul, P>>(self, [this]: Sources) -> P {
        accumulate::<M, Mul, I::Item, P>(cx, unpack(cx, self, this))
    }

    fn collect<B: Collect<I::Item>>(self, [this]: Sources) -> B {
        B::collect(cx, pairs(cx, unpack(cx, self, this)))
    }

    fn unzip<A, B, FromA, FromB>(self, [this]: Sources) -> (FromA, FromB)
    where
        I: ParallelIterator<Item = (A, B)>,
        FromA: Default + Extend<A> + Collection<A>,
        FromB: Default + Extend<B> + Collection<B>,
    {
        unzipped(cx, pairs(cx, unpack(cx, self, this)))
    }

    fn min_by<F: Fn(&I::Item, &I::Item) -> Ordering>(
        self,
        f: F,
        [this, _]: Sources,
    ) -> Option<I::Item> {
        let pairs = pairs(cx, unpack(cx, self, this));
        packed(cx, pairs.min_by(|a, b| cx.invoke([lent(a.1), lent(b.1)], || f(&a.0, &b.0)).0))
    }

    fn max_by<F: Fn(&I::Item, &I::Item) -> Ordering>(
        self,
        f: F,
        [this, _]: Sources,
    ) -> Option<I::Item> {
        let pairs = pairs(cx, unpack(cx, self, this));
        packed(cx, pairs.max_by(|a, b| cx.invoke([lent(a.1), lent(b.1)], || f(&a.0, &b.0)).0))
    }

    fn reduce_with<F: Fn(I::Item, I::Item) -> I::Item>(
        self,
        f: F,
        [this, _]: Sources,
    ) -> Option<I::Item> {
        let unpacked = unpack(cx, self, this);
        let extent = unpacked.extent();
        let join = |a: Pair<'t, M, I::Item>, b: Pair<'t, M, I::Item>| {
            cx.invoke([a.1, b.1], || f(a.0, b.0))
        };
        let join_halves = |a: Option<_>, b: Option<_>| a.into_iter().chain(b).reduce(join);
        packed(
            cx,
            by_halves(&mut pairs(cx, unpacked), extent, &|piece| piece.reduce(join), &join_halves),
        )
    }

    fn reduce<F: Fn(I::Item, I::Item) -> I::Item, Z: Fn() -> I::Item>(
        self,
        identity: Z,
        f: F,
        [this, _, _]: Sources,
    ) -> I::Item {
        let unpacked = unpack(cx, self, this);
        let extent = unpacked.extent();
        let join = |a: Pair<'t, M, I::Item>, b: Pair<'t, M, I::Item>| {
            cx.invoke([a.1, b.1], || f(a.0, b.0))
        };
        let start = || cx.invoke([], &identity);
        by_halves(&mut pairs(cx, unpacked), extent, &|piece| piece.fold(start(), join), &join)
    }
}
