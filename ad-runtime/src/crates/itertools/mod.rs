//! itertools' common adapters. They are known by name and redone here, so that any version serves.

mod adapters;

use crate::dispatch::Late;
use crate::iteration::{Items, Pair, Traced};
use crate::real::arithmetic::{Add, Mul};
use crate::rules::Accumulate;
use crate::rules::collect::Collect;
use crate::rules::parts::{ask, lent, packed};
use crate::rules::stages::{Pairing, Staged, staged};
use ad_macros::rules;
use adapters::*;
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::vec;

type Paired<'t, M, I> = Traced<'t, M, Staged<'t, M, I, Pairing>>;
type Grouped<'t, M, I, T> = Traced<'t, M, Groups<'t, M, Items<'t, M, I>, T>>;
type Sorted<'t, M, T> = Traced<'t, M, vec::IntoIter<Pair<'t, M, T>>>;

impl<T> Late<T> {
    /// Says that it is the type of these items.
    #[inline]
    pub fn yielding<I: IntoIterator<Item = T>>(self, items: I) -> I {
        items
    }

    /// The same, for the items of an `Outcome`.
    #[inline]
    pub fn yielded<I: IntoIterator<Item = T>, S, P>(self, outcome: (I, S, P)) -> (I, S, P) {
        outcome
    }
}

#[rules(Iterator)]
impl<I: Iterator> I {
    fn collect_vec(self, [this]: Sources) -> Vec<I::Item> {
        Collect::collect(cx, cx.items(self, this))
    }

    fn collect_tuple<T: Tuple<Item = I::Item>>(self, [this]: Sources) -> Option<T> {
        let mut pairs = cx.items(self, this);
        packed(cx, T::of(cx, |_| pairs.next()).filter(|_| pairs.next().is_none()))
    }

    fn tuples<T: Tuple<Item = I::Item>>(
        self,
        [this]: Sources,
    ) -> Traced<'t, M, Tuples<'t, M, Items<'t, M, I>, T>> {
        cx.trace(Tuples(cx, cx.items(self, this).fuse(), PhantomData))
    }

    fn tuple_windows<T: Tuple<Item = I::Item>>(self, [this]: Sources) -> Grouped<'t, M, I, T> {
        cx.trace(Groups::new(cx, cx.items(self, this), Grouping::Windows))
    }

    fn circular_tuple_windows<T: Tuple<Item = I::Item>>(
        self,
        [this]: Sources,
    ) -> Grouped<'t, M, I, T> {
        cx.trace(Groups::new(cx, cx.items(self, this), Grouping::CircularWindows))
    }

    fn tuple_combinations<T: Tuple<Item = I::Item>>(self, [this]: Sources) -> Grouped<'t, M, I, T> {
        cx.trace(Groups::new(cx, cx.items(self, this), Grouping::Combinations))
    }

    fn combinations(
        self,
        len: usize,
        [this, _]: Sources,
    ) -> Traced<'t, M, Combinations<'t, M, Items<'t, M, I>>>
    where
        I::Item: Clone,
    {
        cx.trace(Combinations(Groups::new(cx, cx.items(self, this), Grouping::Combinations), len))
    }

    fn zip_eq<J: IntoIterator>(
        self,
        other: J,
        [this, that]: Sources,
    ) -> Paired<'t, M, ZipEq<Items<'t, M, I>, Items<'t, M, J::IntoIter>>> {
        cx.trace(staged(cx, ZipEq(cx.items(self, this), cx.items(other, that)), Pairing))
    }

    fn cartesian_product<J: IntoIterator>(
        self,
        other: J,
        [this, that]: Sources,
    ) -> Paired<'t, M, Product<Items<'t, M, I>, Items<'t, M, J::IntoIter>>> {
        let (outer, inner) = (cx.items(self, this).fuse(), cx.items(other, that));
        cx.trace(staged(cx, Product { outer, inner, row: None }, Pairing))
    }

    fn interleave<J: IntoIterator<Item = I::Item>>(
        self,
        other: J,
        [this, that]: Sources,
    ) -> Traced<'t, M, Interleave<Items<'t, M, I>, Items<'t, M, J::IntoIter>>> {
        let sides = (cx.items(self, this).fuse(), cx.items(other, that).fuse());
        cx.trace(Interleave { sides, is_first_next: true })
    }

    fn sorted_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(
        self,
        mut compare: F,
        [this, _]: Sources,
    ) -> Sorted<'t, M, I::Item> {
        let mut pairs = Vec::from_iter(cx.items(self, this));
        pairs.sort_by(|a, b| cx.invoke([lent(a.1), lent(b.1)], || compare(&a.0, &b.0)).0);
        cx.trace(pairs.into_iter())
    }

    fn sorted_by_key<K: Ord, F: FnMut(&I::Item) -> K>(
        self,
        mut key: F,
        [this, _]: Sources,
    ) -> Sorted<'t, M, I::Item> {
        let mut pairs = Vec::from_iter(cx.items(self, this));
        pairs.sort_by_key(|pair| ask(cx, pair, &mut key));
        cx.trace(pairs.into_iter())
    }

    fn sum1<S: Accumulate<Add, I::Item>>(self, [this]: Sources) -> Option<S> {
        let mut pairs = cx.items(self, this).peekable();
        packed(cx, pairs.peek().is_some().then(|| S::accumulate(cx, pairs)))
    }

    fn product1<P: Accumulate<Mul, I::Item>>(self, [this]: Sources) -> Option<P> {
        let mut pairs = cx.items(self, this).peekable();
        packed(cx, pairs.peek().is_some().then(|| P::accumulate(cx, pairs)))
    }
}
