//! The adapters behind the rules of iterators. std's own would hold closures, whose types a rule
//! cannot name; here a `Stage` takes the closure's place.

use super::parts::{apply, ask, cloned, gather, lent, place, shared, unpacked};
use crate::iteration::{Items, Pair, Traced};
use crate::mode::Mode;
use crate::shadow::{Cx, Shadow, Source};
use std::convert::identity;
use std::iter::{FusedIterator, Zip};

/// What an adapter does to each item.
pub trait Stage<'t, M: Mode, In> {
    type Out;
    /// Whether it runs none of the user's code, so that it may miss an item that is skipped.
    const IS_PURE: bool;

    fn pass(&mut self, cx: Cx<'t, M>, input: In) -> Self::Out;
}

#[derive(Clone)]
pub struct Staged<'t, M: Mode, I, S> {
    pub cx: Cx<'t, M>,
    pub inner: I,
    pub stage: S,
}

/// A stage over the items of one of the user's iterators.
pub type Over<'t, M, I, S> = Staged<'t, M, Items<'t, M, I>, S>;

pub type Zipped<'t, M, A, B> =
    Traced<'t, M, Staged<'t, M, Zip<Items<'t, M, A>, Items<'t, M, B>>, Pairing>>;

#[inline]
pub fn staged<M: Mode, I, S>(cx: Cx<'_, M>, inner: I, stage: S) -> Staged<'_, M, I, S> {
    Staged { cx, inner, stage }
}

impl<'t, M: Mode, I: Iterator, S: Stage<'t, M, I::Item>> Iterator for Staged<'t, M, I, S> {
    type Item = S::Out;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<S::Out> {
        let input = self.inner.next()?;
        Some(self.stage.pass(self.cx, input))
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<S::Out> {
        if S::IS_PURE {
            return self.inner.nth(n).map(|input| self.stage.pass(self.cx, input));
        }
        (0..n).try_for_each(|_| self.next().map(drop))?;
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.inner.size_hint()
    }
}

impl<'t, M: Mode, I: DoubleEndedIterator, S: Stage<'t, M, I::Item>> DoubleEndedIterator
    for Staged<'t, M, I, S>
{
    #[inline]
    fn next_back(&mut self) -> Option<S::Out> {
        self.inner.next_back().map(|input| self.stage.pass(self.cx, input))
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<S::Out> {
        if S::IS_PURE {
            return self.inner.nth_back(n).map(|input| self.stage.pass(self.cx, input));
        }
        (0..n).try_for_each(|_| self.next_back().map(drop))?;
        self.next_back()
    }
}

impl<'t, M: Mode, I: ExactSizeIterator, S: Stage<'t, M, I::Item>> ExactSizeIterator
    for Staged<'t, M, I, S>
{
}

impl<'t, M: Mode, I: FusedIterator, S: Stage<'t, M, I::Item>> FusedIterator
    for Staged<'t, M, I, S>
{
}

/// Skips each `None`.
#[derive(Clone)]
pub struct Sifted<I>(pub I);

impl<T, I: Iterator<Item = Option<T>>> Iterator for Sifted<I> {
    type Item = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<T> {
        self.0.find_map(identity)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.0.size_hint().1)
    }
}

impl<T, I: DoubleEndedIterator<Item = Option<T>>> DoubleEndedIterator for Sifted<I> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.0.by_ref().rev().find_map(identity)
    }
}

impl<T, I: FusedIterator<Item = Option<T>>> FusedIterator for Sifted<I> {}

/// Stops at a `None`: for good if it `LATCHES`, as `take_while` does and `map_while` does not.
#[derive(Clone)]
pub struct Until<I, const LATCHES: bool = false> {
    inner: I,
    is_over: bool,
}

impl<I, const LATCHES: bool> Until<I, LATCHES> {
    #[inline]
    pub fn new(inner: I) -> Self {
        Until { inner, is_over: false }
    }
}

impl<T, I: Iterator<Item = Option<T>>, const LATCHES: bool> Iterator for Until<I, LATCHES> {
    type Item = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<T> {
        if LATCHES && self.is_over {
            return None;
        }
        let item = self.inner.next()?;
        self.is_over = item.is_none();
        item
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, if LATCHES && self.is_over { Some(0) } else { self.inner.size_hint().1 })
    }
}

impl<T, I: FusedIterator<Item = Option<T>>> FusedIterator for Until<I, true> {}

/// The source of a value that an iterator keeps, and clones along with itself.
pub struct Held<'t, M: Mode>(pub Source<'t, M>);

impl<M: Mode> Clone for Held<'_, M> {
    fn clone(&self) -> Self {
        Held(shared(self.0))
    }
}

macro_rules! stages {
    ($(
        [$($generics:tt)*] $stage:ty, pure: $is_pure:literal, $input:ty => $output:ty,
        |$this:pat_param, $cx:pat_param, $item:pat_param| $body:expr;
    )*) => {$(
        impl<'t, $($generics)*, M: $crate::mode::Mode>
            $crate::rules::stages::Stage<'t, M, $input> for $stage
        {
            type Out = $output;
            const IS_PURE: bool = $is_pure;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn pass(&mut self, $cx: $crate::shadow::Cx<'t, M>, $item: $input) -> $output {
                let $this = self;
                $body
            }
        }
    )*};
}
pub(crate) use stages;

#[derive(Clone)]
pub struct Numbering;

#[derive(Clone)]
pub struct Pairing;

#[derive(Clone)]
pub struct Copying;

/// For the items of an adapter of std that keeps one, and may be cloned with it.
#[derive(Clone)]
pub struct Sharing;

#[derive(Clone)]
pub struct Unpacking;

#[derive(Clone)]
pub struct Mapping<F>(pub F);

#[derive(Clone)]
pub struct Inspecting<F>(pub F);

#[derive(Clone)]
pub struct Filtering<P>(pub P);

#[derive(Clone)]
pub struct Choosing<F>(pub F);

#[derive(Clone)]
pub struct Skipping<P> {
    pub predicate: P,
    pub is_skipping: bool,
}

#[derive(Clone)]
pub struct Scanning<'t, M: Mode, State, F>(pub State, pub Held<'t, M>, pub F);

#[derive(Clone)]
pub struct Generating<F>(pub F);

/// The iterator of `successors`: the next item, its source, and what makes the one after it.
#[derive(Clone)]
pub struct Succeeding<'t, M: Mode, T, F>(pub Cx<'t, M>, pub Option<T>, pub Held<'t, M>, pub F);

impl<'t, M: Mode, T, F: FnMut(&T) -> Option<T>> Iterator for Succeeding<'t, M, T, F> {
    type Item = Pair<'t, M, T>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        let Succeeding(cx, next, held, f) = self;
        let (item, source) = unpacked((next.take(), held.0))?;
        (*next, held.0) = cx.invoke([lent(source)], || f(&item));
        Some((item, source))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.1.is_some() { (1, None) } else { (0, Some(0)) }
    }
}

impl<M: Mode, T, F: FnMut(&T) -> Option<T>> FusedIterator for Succeeding<'_, M, T, F> {}

stages! {
    [T] Numbering, pure: true, (usize, Pair<'t, M, T>) => Pair<'t, M, (usize, T)>,
    |_, cx, (index, (item, source))| ((index, item), gather(cx, [Source::CONSTANT, source]));

    [A, B] Pairing, pure: true, (Pair<'t, M, A>, Pair<'t, M, B>) => Pair<'t, M, (A, B)>,
    |_, cx, (a, b)| ((a.0, b.0), gather(cx, [a.1, b.1]));

    ['a, T: Copy] Copying, pure: true, Pair<'t, M, &'a T> => Pair<'t, M, T>,
    |_, _, (item, source)| (*item, cloned::<T, M>(source));

    [T] Sharing, pure: true, Pair<'t, M, T> => Pair<'t, M, T>,
    |_, _, (item, source)| (item, shared(source));

    [T] Unpacking, pure: true, Pair<'t, M, Option<T>> => Option<Pair<'t, M, T>>,
    |_, _, pair| unpacked(pair);

    [T, B, F: FnMut(T) -> B] Mapping<F>, pure: false, Pair<'t, M, T> => Pair<'t, M, B>,
    |Mapping(f), cx, pair| apply(cx, pair, f);

    [T, F: FnMut(&T)] Inspecting<F>, pure: false, Pair<'t, M, T> => Pair<'t, M, T>,
    |Inspecting(f), cx, pair| {
        ask(cx, &pair, f);
        pair
    };

    [T, P: FnMut(&T) -> bool] Filtering<P>, pure: false, Pair<'t, M, T> => Option<Pair<'t, M, T>>,
    |Filtering(predicate), cx, pair| ask(cx, &pair, predicate).then_some(pair);

    [T, B, F: FnMut(T) -> Option<B>] Choosing<F>, pure: false,
    Pair<'t, M, T> => Option<Pair<'t, M, B>>,
    |Choosing(f), cx, pair| unpacked(apply(cx, pair, f));

    [T, P: FnMut(&T) -> bool] Skipping<P>, pure: false, Pair<'t, M, T> => Option<Pair<'t, M, T>>,
    |Skipping { predicate, is_skipping }, cx, pair| {
        *is_skipping = *is_skipping && ask(cx, &pair, predicate);
        (!*is_skipping).then_some(pair)
    };

    [T, B, State, F: FnMut(&mut State, T) -> Option<B>] Scanning<'t, M, State, F>, pure: false,
    Pair<'t, M, T> => Option<Pair<'t, M, B>>,
    |Scanning(state, held, f), cx, (item, source)| {
        // Each turn has a slot of its own, which no clone of the iterator writes.
        let home = cx.home(Shadow::CONSTANT);
        cx.assign(home, held.0);
        let result = cx.invoke([place(Some(home)), source], || f(state, item));
        held.0 = home.read();
        unpacked(result)
    };

    [T, F: FnMut() -> T] Generating<F>, pure: false, () => Pair<'t, M, T>,
    |Generating(f), cx, ()| cx.invoke([], f);
}
