//! The methods of `Iterator` that consume items.

use super::attempt::Attempt;
use super::collect::{Collect, Collection, Filling, unzipped};
use super::parts::{apply, ask, constant, gather, lent, packed, payload};
use super::sums::Accumulate;
use crate::real::arithmetic::{Add, Mul};
use ad_macros::rules;
use std::cmp::Ordering;
use std::iter::once;

#[rules(Iterator)]
impl<I: Iterator> I {
    fn next(&mut self, [this]: Sources) -> Option<I::Item> {
        packed(cx, cx.items(self, this).next())
    }

    fn next_back(&mut self, [this]: Sources) -> Option<I::Item>
    where
        I: DoubleEndedIterator,
    {
        packed(cx, cx.items(self, this).next_back())
    }

    fn nth(&mut self, n: usize, [this, _]: Sources) -> Option<I::Item> {
        packed(cx, cx.items(self, this).nth(n))
    }

    fn nth_back(&mut self, n: usize, [this, _]: Sources) -> Option<I::Item>
    where
        I: DoubleEndedIterator,
    {
        packed(cx, cx.items(self, this).nth_back(n))
    }

    fn last(self, [this]: Sources) -> Option<I::Item> {
        let mut pairs = cx.items(self, this);
        // This takes constant time on a slice, as std's does.
        let latest = pairs.nth(pairs.size_hint().0.saturating_sub(1));
        packed(cx, latest.map(|latest| pairs.last().unwrap_or(latest)))
    }

    fn count(self, [this]: Sources) -> usize {
        constant(cx.items(self, this).count())
    }

    fn for_each<F: FnMut(I::Item)>(self, mut f: F, [this, _]: Sources) {
        cx.items(self, this).for_each(|pair| _ = apply(cx, pair, &mut f));
        constant(())
    }

    fn fold<B, F: FnMut(B, I::Item) -> B>(
        self,
        init: B,
        mut f: F,
        [this, initial, _]: Sources,
    ) -> B {
        cx.items(self, this).fold((init, initial), |a, b| cx.invoke([a.1, b.1], || f(a.0, b.0)))
    }

    fn rfold<B, F: FnMut(B, I::Item) -> B>(
        self,
        init: B,
        mut f: F,
        [this, initial, _]: Sources,
    ) -> B
    where
        I: DoubleEndedIterator,
    {
        cx.items(self, this).rfold((init, initial), |a, b| cx.invoke([a.1, b.1], || f(a.0, b.0)))
    }

    fn reduce<F: FnMut(I::Item, I::Item) -> I::Item>(
        self,
        mut f: F,
        [this, _]: Sources,
    ) -> Option<I::Item> {
        packed(cx, cx.items(self, this).reduce(|a, b| cx.invoke([a.1, b.1], || f(a.0, b.0))))
    }

    fn try_fold<B, F: FnMut(B, I::Item) -> R, R: Attempt<Output = B>>(
        &mut self,
        init: B,
        mut f: F,
        [this, initial, _]: Sources,
    ) -> R {
        let outcome = cx.items(self, this).try_fold((init, initial), |a, b| {
            let (result, source) = cx.invoke([a.1, b.1], || f(a.0, b.0));
            result.proceed().map(|next| (next, payload(source))).map_err(|stop| (stop, source))
        });
        outcome.map_or_else(|stop| stop, |(last, source)| (R::succeed(last), gather(cx, [source])))
    }

    fn try_for_each<F: FnMut(I::Item) -> R, R: Attempt<Output = ()>>(
        &mut self,
        mut f: F,
        [this, _]: Sources,
    ) -> R {
        let stop = cx.items(self, this).find_map(|pair| {
            let (result, source) = apply(cx, pair, &mut f);
            result.proceed().err().map(|stop| (stop, source))
        });
        stop.unwrap_or(constant(R::succeed(())))
    }

    fn any<F: FnMut(I::Item) -> bool>(&mut self, mut f: F, [this, _]: Sources) -> bool {
        constant(cx.items(self, this).any(|pair| apply(cx, pair, &mut f).0))
    }

    fn all<F: FnMut(I::Item) -> bool>(&mut self, mut f: F, [this, _]: Sources) -> bool {
        constant(cx.items(self, this).all(|pair| apply(cx, pair, &mut f).0))
    }

    fn position<P: FnMut(I::Item) -> bool>(
        &mut self,
        mut f: P,
        [this, _]: Sources,
    ) -> Option<usize> {
        constant(cx.items(self, this).position(|pair| apply(cx, pair, &mut f).0))
    }

    fn rposition<P: FnMut(I::Item) -> bool>(
        &mut self,
        mut f: P,
        [this, _]: Sources,
    ) -> Option<usize>
    where
        I: DoubleEndedIterator + ExactSizeIterator,
    {
        constant(cx.items(self, this).rposition(|pair| apply(cx, pair, &mut f).0))
    }

    fn find<P: FnMut(&I::Item) -> bool>(
        &mut self,
        mut f: P,
        [this, _]: Sources,
    ) -> Option<I::Item> {
        packed(cx, cx.items(self, this).find(|pair| ask(cx, pair, &mut f)))
    }

    fn rfind<P: FnMut(&I::Item) -> bool>(&mut self, mut f: P, [this, _]: Sources) -> Option<I::Item>
    where
        I: DoubleEndedIterator,
    {
        packed(cx, cx.items(self, this).rfind(|pair| ask(cx, pair, &mut f)))
    }

    fn find_map<B, F: FnMut(I::Item) -> Option<B>>(
        &mut self,
        mut f: F,
        [this, _]: Sources,
    ) -> Option<B> {
        let mut results = cx.items(self, this).map(|pair| apply(cx, pair, &mut f));
        results.find(|(result, _)| result.is_some()).unwrap_or(constant(None))
    }

    fn min(self, [this]: Sources) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        packed(cx, cx.items(self, this).min_by(|a, b| a.0.cmp(&b.0)))
    }

    fn max(self, [this]: Sources) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        packed(cx, cx.items(self, this).max_by(|a, b| a.0.cmp(&b.0)))
    }

    fn min_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(
        self,
        mut f: F,
        [this, _]: Sources,
    ) -> Option<I::Item> {
        let pairs = cx.items(self, this);
        packed(cx, pairs.min_by(|a, b| cx.invoke([lent(a.1), lent(b.1)], || f(&a.0, &b.0)).0))
    }

    fn max_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(
        self,
        mut f: F,
        [this, _]: Sources,
    ) -> Option<I::Item> {
        let pairs = cx.items(self, this);
        packed(cx, pairs.max_by(|a, b| cx.invoke([lent(a.1), lent(b.1)], || f(&a.0, &b.0)).0))
    }

    fn min_by_key<B: Ord, F: FnMut(&I::Item) -> B>(
        self,
        mut f: F,
        [this, _]: Sources,
    ) -> Option<I::Item> {
        packed(cx, cx.items(self, this).min_by_key(|pair| ask(cx, pair, &mut f)))
    }

    fn max_by_key<B: Ord, F: FnMut(&I::Item) -> B>(
        self,
        mut f: F,
        [this, _]: Sources,
    ) -> Option<I::Item> {
        packed(cx, cx.items(self, this).max_by_key(|pair| ask(cx, pair, &mut f)))
    }

    fn sum<S: Accumulate<Add, I::Item>>(self, [this]: Sources) -> S {
        S::accumulate(cx, cx.items(self, this))
    }

    fn product<P: Accumulate<Mul, I::Item>>(self, [this]: Sources) -> P {
        P::accumulate(cx, cx.items(self, this))
    }

    fn collect<B: Collect<I::Item>>(self, [this]: Sources) -> B {
        B::collect(cx, cx.items(self, this))
    }

    fn unzip<A, B, FromA, FromB>(self, [this]: Sources) -> (FromA, FromB)
    where
        I: Iterator<Item = (A, B)>,
        FromA: Default + Extend<A> + Collection<A>,
        FromB: Default + Extend<B> + Collection<B>,
    {
        unzipped(cx, cx.items(self, this))
    }

    fn partition<B, F>(self, mut f: F, [this, _]: Sources) -> (B, B)
    where
        B: Default + Extend<I::Item> + Collection<I::Item>,
        F: FnMut(&I::Item) -> bool,
    {
        let [mut left, mut right] = [(); 2].map(|()| Filling::new(cx, 0));
        let mut sides = (B::default(), B::default());
        for pair in cx.items(self, this) {
            if ask(cx, &pair, &mut f) {
                sides.0.add_pairs(&mut left, once(pair));
            } else {
                sides.1.add_pairs(&mut right, once(pair));
            }
        }
        (sides, gather(cx, [left.finish(), right.finish()]))
    }
}

impl<T> IteratorHow for dyn Iterator<Item = T> + '_ {}
