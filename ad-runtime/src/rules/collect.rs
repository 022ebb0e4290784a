//! `collect` and `extend`. The members of a set and the keys of a map are constants.

use super::attempt::until_error;
use super::keyed::{Keyed, with_key};
use super::parts::{Elements, cloned, constant, gather, place};
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::shadow::{Cx, Shadow, Source};
use ad_macros::rules;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::iter::once;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

/// The shadow of a collection that is taking items.
pub struct Filling<'t, M: Mode> {
    cx: Cx<'t, M>,
    place: Source<'t, M>,
    len: usize,
    capacity: usize,
}

impl<'t, M: Mode> Filling<'t, M> {
    pub fn new(cx: Cx<'t, M>, capacity: usize) -> Self {
        Filling { cx, place: place(Some(cx.home(Shadow::CONSTANT))), len: 0, capacity }
    }

    pub fn finish(self) -> Source<'t, M> {
        Source::linked(self.place.shadow.link.resolved())
    }

    #[inline]
    pub(crate) fn push(&mut self, item: Source<'t, M>) {
        Elements::open(self.cx, self.place, self.capacity).set(self.len, item);
        self.len += 1;
    }

    /// Gives each place the shadow that was at the index that `origins` has for it.
    pub(super) fn permute(&mut self, origins: impl Iterator<Item = usize>) {
        let slots = Elements::open(self.cx, self.place, self.len);
        let moves = origins.enumerate().filter(|(to, from)| to != from);
        let moved = Vec::from_iter(moves.map(|(to, from)| (to, self.cx.detach(slots.get(from)))));
        moved.into_iter().for_each(|(to, source)| slots.set(to, source));
    }

    /// The items, each of which is recorded as `C` takes it.
    #[inline]
    fn feed<C: Recorded<A>, A>(
        &mut self,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    ) -> impl Iterator<Item = A> {
        pairs.map(|(item, source)| {
            C::record(self, source);
            item
        })
    }

    fn insert<C: Keyed>(&mut self, map: &mut C, (entry, source): Pair<'t, M, (C::Key, C::Value)>) {
        map.insert_pair((self.cx, self.place), entry.0, (entry.1, source.part(1)));
    }
}

/// A collection that needs only the source of an added `A` to place its shadow.
trait Recorded<A> {
    fn record<'t, M: Mode>(filling: &mut Filling<'t, M>, source: Source<'t, M>);
}

/// The derivative of `Extend<A>`.
#[diagnostic::on_unimplemented(
    message = "adding items of `{A}` to `{Self}` has no derivative",
    label = "the items are added here",
    note = "use a `Vec`, a `VecDeque` or a map whose keys are `Hash`"
)]
pub trait Collection<A> {
    fn add_pairs<'t, M: Mode>(
        &mut self,
        filling: &mut Filling<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    );
}

/// The derivative of `FromIterator<A>`.
#[diagnostic::on_unimplemented(
    message = "collecting items of `{A}` into `{Self}` has no derivative",
    label = "the items are collected here",
    note = "collect into a `Vec`, a boxed slice, a `VecDeque`, a map whose keys are `Hash`, \
            or an `Option` or `Result` of one"
)]
pub trait Collect<A>: Sized {
    fn collect<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    ) -> Pair<'t, M, Self>;
}

macro_rules! collections {
    ($(
        [$($generics:tt)*] $type:ty: $item:ty, |$filling:pat_param, $source:pat_param| $record:expr;
    )*) => {$(
        impl<$($generics)*> Recorded<$item> for $type {
            #[inline]
            fn record<'t, M: Mode>($filling: &mut Filling<'t, M>, $source: Source<'t, M>) {
                $record
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Collection<$item> for $type
        where
            Self: Extend<$item>,
        {
            #[inline]
            fn add_pairs<'t, M: Mode>(
                &mut self,
                filling: &mut Filling<'t, M>,
                pairs: impl Iterator<Item = Pair<'t, M, $item>>,
            ) {
                self.extend(filling.feed::<Self, _>(pairs));
            }
        }
    )*};
}

collections! {
    [T] Vec<T>: T, |filling, source| filling.push(source);
    [T] VecDeque<T>: T, |filling, source| filling.push(source);
    ['a, T] Vec<T>: &'a T, |filling, source| filling.push(cloned::<T, M>(source));
    ['a, T] VecDeque<T>: &'a T, |filling, source| filling.push(cloned::<T, M>(source));
    [A, T, S] HashSet<T, S>: A, |_, _| ();
    [A, T] BTreeSet<T>: A, |_, _| ();
    [A] String: A, |_, _| ();
    [] (): (), |_, _| ();
}

macro_rules! maps {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Collection<(K, V)> for $type {
            fn add_pairs<'t, M: Mode>(
                &mut self,
                filling: &mut Filling<'t, M>,
                pairs: impl Iterator<Item = Pair<'t, M, (K, V)>>,
            ) {
                // std reserves as much, which decides the order of a `HashMap`.
                let hint = pairs.size_hint().0;
                let table = filling.cx.open_table(self, filling.place.shadow.link);
                self.make_room(if self.is_empty() { hint } else { hint.div_ceil(2) }, table.as_ref());
                pairs.for_each(|pair| filling.insert(self, pair));
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> Collection<(&'a K, &'a V)> for $type
        where
            K: Copy,
            V: Copy,
        {
            fn add_pairs<'t, M: Mode>(
                &mut self,
                filling: &mut Filling<'t, M>,
                pairs: impl Iterator<Item = Pair<'t, M, (&'a K, &'a V)>>,
            ) {
                let cx = filling.cx;
                let copied = pairs.map(|((key, value), source)| {
                    ((*key, *value), with_key(cx, cloned::<V, M>(source.part(1))))
                });
                self.add_pairs(filling, copied);
            }
        }
    )*};
}
maps!([K: Hash + Eq, V, S: BuildHasher] HashMap<K, V, S>, [K: Hash + Ord, V] BTreeMap<K, V>);

#[diagnostic::do_not_recommend]
impl<K: Hash + Eq, V, S: BuildHasher + Default> Collect<(K, V)> for HashMap<K, V, S> {
    fn collect<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, (K, V)>>,
    ) -> Pair<'t, M, Self> {
        let (mut map, mut filling) = (Self::default(), Filling::new(cx, 0));
        map.add_pairs(&mut filling, pairs);
        (map, filling.finish())
    }
}

#[diagnostic::do_not_recommend]
impl<K: Hash + Ord, V> Collect<(K, V)> for BTreeMap<K, V> {
    /// Unlike `insert`, std keeps the last of equal keys here. The slots are in the map's order.
    fn collect<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, (K, V)>>,
    ) -> Pair<'t, M, Self> {
        let sorted: BTreeMap<_, _> =
            pairs.map(|((key, value), source)| (key, (value, source.part(1)))).collect();
        let mut filling = Filling::new(cx, sorted.len());
        let entries = sorted.into_iter().map(|(key, (value, source))| ((key, value), source));
        (filling.feed::<Vec<(K, V)>, _>(entries).collect(), filling.finish())
    }
}

macro_rules! collect_like {
    ($([$($generics:tt)*] $type:ty: $item:ty as $model:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Collect<$item> for $type
        where
            Self: FromIterator<$item>,
        {
            #[inline]
            fn collect<'t, M: Mode>(
                cx: Cx<'t, M>,
                pairs: impl Iterator<Item = Pair<'t, M, $item>>,
            ) -> Pair<'t, M, Self> {
                let mut filling = Filling::new(cx, pairs.size_hint().0);
                (filling.feed::<$model, _>(pairs).collect(), filling.finish())
            }
        }
    )*};
}

collect_like! {
    [T] Vec<T>: T as Self;
    [T] VecDeque<T>: T as Self;
    [T] Box<[T]>: T as Vec<T>;
    [T] Rc<[T]>: T as Vec<T>;
    [T] Arc<[T]>: T as Vec<T>;
    [T, S] HashSet<T, S>: T as Self;
    [T] BTreeSet<T>: T as Self;
    [A] String: A as Self;
    [A] PathBuf: A as String;
    [] (): () as Self;
}

#[diagnostic::do_not_recommend]
impl<C: Collect<A>, A, E> Collect<Result<A, E>> for Result<C, E> {
    fn collect<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, Result<A, E>>>,
    ) -> Pair<'t, M, Self> {
        until_error(cx, pairs, |successes| C::collect(cx, successes))
    }
}

#[diagnostic::do_not_recommend]
impl<C: Collect<A>, A> Collect<Option<A>> for Option<C> {
    fn collect<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, Option<A>>>,
    ) -> Pair<'t, M, Self> {
        let results = pairs.map(|(item, source)| (item.ok_or(()), source));
        let (result, source) = Result::<C, ()>::collect(cx, results);
        (result.ok(), source)
    }
}

/// A collection whose `extend` has a rule.
pub trait Extensible {
    fn length(&self) -> usize;
}

macro_rules! extensible {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Extensible for $type {
            fn length(&self) -> usize {
                self.len()
            }
        }
    )*};
}
extensible!([K: Hash, V, S] HashMap<K, V, S>, [K: Hash, V] BTreeMap<K, V>);
extensible!([T] Vec<T>, [T] VecDeque<T>, [T] BinaryHeap<T>);
extensible!([T, S] HashSet<T, S>, [T] BTreeSet<T>, [] String);

pub fn unzipped<'t, M: Mode, A, B, FromA, FromB>(
    cx: Cx<'t, M>,
    pairs: impl Iterator<Item = Pair<'t, M, (A, B)>>,
) -> Pair<'t, M, (FromA, FromB)>
where
    FromA: Default + Extend<A> + Collection<A>,
    FromB: Default + Extend<B> + Collection<B>,
{
    let [mut left, mut right] = [(); 2].map(|()| Filling::new(cx, pairs.size_hint().0));
    let mut halves = (FromA::default(), FromB::default());
    for ((a, b), source) in pairs {
        halves.0.add_pairs(&mut left, once((a, source.part(0))));
        halves.1.add_pairs(&mut right, once((b, source.part(1))));
    }
    (halves, gather(cx, [left.finish(), right.finish()]))
}

#[rules(Extend)]
impl<C: Extensible> C {
    fn extend<I: IntoIterator>(&mut self, items: I, [this, source]: Sources)
    where
        C: Extend<I::Item> + Collection<I::Item>,
    {
        let (pairs, len) = (cx.items(items, source), self.length());
        let capacity = len.saturating_add(pairs.size_hint().0);
        self.add_pairs(&mut Filling { cx, place: this, len, capacity }, pairs);
        constant(())
    }
}
