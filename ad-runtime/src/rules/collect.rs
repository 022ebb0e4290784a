//! `collect` and `extend`. The members of a set and the keys of a map are constants.

use super::attempt::until_error;
use super::parts::{Elements, cloned, constant, place, store};
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::shadow::{Cx, Shadow, Source};
use ad_macros::rules;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;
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
    fn push(&mut self, item: Source<'t, M>) {
        Elements::open(self.cx, self.place, self.capacity).set(self.len, item);
        self.len += 1;
    }

    fn insert(&mut self, key: &impl Hash, value: Source<'t, M>) {
        store(self.cx, self.cx.entry_mut(self.place.shadow.link, key), value);
    }

    /// The items, each of which is recorded as `C` takes it.
    #[inline]
    fn feed<C: Collection<A>, A>(
        &mut self,
        pairs: impl Iterator<Item = Pair<'t, M, A>>,
    ) -> impl Iterator<Item = A> {
        pairs.map(|(item, source)| {
            C::record(self, &item, source);
            item
        })
    }
}

/// Knows where the shadow of an added `A` goes.
#[diagnostic::on_unimplemented(
    message = "adding items of `{A}` to `{Self}` has no derivative",
    label = "the items are added here",
    note = "use a `Vec`, a `VecDeque` or a map whose keys are `Hash`"
)]
pub trait Collection<A> {
    fn record<'t, M: Mode>(filling: &mut Filling<'t, M>, item: &A, source: Source<'t, M>);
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
        [$($generics:tt)*] $type:ty: $item:ty,
        |$filling:pat_param, $value:pat_param, $source:pat_param| $record:expr;
    )*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Collection<$item> for $type {
            #[inline]
            fn record<'t, M: Mode>(
                $filling: &mut Filling<'t, M>,
                $value: &$item,
                $source: Source<'t, M>,
            ) {
                $record
            }
        }
    )*};
}

collections! {
    [T] Vec<T>: T, |filling, _, source| filling.push(source);
    [T] VecDeque<T>: T, |filling, _, source| filling.push(source);
    ['a, T] Vec<T>: &'a T, |filling, _, source| filling.push(cloned::<T, M>(source));
    ['a, T] VecDeque<T>: &'a T, |filling, _, source| filling.push(cloned::<T, M>(source));
    [K: Hash, V, S] HashMap<K, V, S>: (K, V),
        |filling, (key, _), source| filling.insert(key, source.part(1));
    [K: Hash, V] BTreeMap<K, V>: (K, V),
        |filling, (key, _), source| filling.insert(key, source.part(1));
    ['a, K: Hash, V, S] HashMap<K, V, S>: (&'a K, &'a V),
        |filling, (key, _), source| filling.insert(key, cloned::<V, M>(source.part(1)));
    ['a, K: Hash, V] BTreeMap<K, V>: (&'a K, &'a V),
        |filling, (key, _), source| filling.insert(key, cloned::<V, M>(source.part(1)));
    [A, T, S] HashSet<T, S>: A, |_, _, _| ();
    [A, T] BTreeSet<T>: A, |_, _, _| ();
    [A] String: A, |_, _, _| ();
    [] (): (), |_, _, _| ();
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
    [K: Hash, V, S] HashMap<K, V, S>: (K, V) as Self;
    [K: Hash, V] BTreeMap<K, V>: (K, V) as Self;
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
extensible!([T] Vec<T>, [T] VecDeque<T>, [T, S] HashSet<T, S>, [T] BTreeSet<T>, [] String);

#[rules(Extend)]
impl<C: Extensible> C {
    fn extend<I: IntoIterator>(&mut self, items: I, [this, source]: Sources)
    where
        C: Extend<I::Item> + Collection<I::Item>,
    {
        let (pairs, len) = (cx.items(items, source), self.length());
        let capacity = len.saturating_add(pairs.size_hint().0);
        self.extend(Filling { cx, place: this, len, capacity }.feed::<C, _>(pairs));
        constant(())
    }
}
