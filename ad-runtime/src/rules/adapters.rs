//! The methods of `Iterator` that return another.

use super::cloning::Cloning;
use super::flatten::Flattened;
use super::stages::*;
use crate::iteration::{Items, Traced};
use ad_macros::rules;
use std::iter::{Chain, Cycle, Enumerate, Fuse, Peekable, Rev, Skip, StepBy, Take};

#[rules(Iterator)]
impl<I: Iterator> I {
    fn into_iter(self, [this]: Sources) -> Traced<'t, M, Items<'t, M, I>> {
        cx.trace(cx.items(self, this))
    }

    fn by_ref(&mut self, [this]: Sources) -> &mut I {
        (self, this)
    }

    fn rev(self, [this]: Sources) -> Traced<'t, M, Rev<Items<'t, M, I>>>
    where
        I: DoubleEndedIterator,
    {
        cx.trace(cx.items(self, this).rev())
    }

    fn skip(self, n: usize, [this, _]: Sources) -> Traced<'t, M, Skip<Items<'t, M, I>>> {
        cx.trace(cx.items(self, this).skip(n))
    }

    fn take(self, n: usize, [this, _]: Sources) -> Traced<'t, M, Take<Items<'t, M, I>>> {
        cx.trace(cx.items(self, this).take(n))
    }

    fn step_by(self, step: usize, [this, _]: Sources) -> Traced<'t, M, StepBy<Items<'t, M, I>>> {
        cx.trace(cx.items(self, this).step_by(step))
    }

    fn fuse(self, [this]: Sources) -> Traced<'t, M, Fuse<Items<'t, M, I>>> {
        cx.trace(cx.items(self, this).fuse())
    }

    fn cycle(self, [this]: Sources) -> Traced<'t, M, Cycle<Items<'t, M, I>>>
    where
        I: Clone,
    {
        cx.trace(cx.items(self, this).cycle())
    }

    fn peekable(self, [this]: Sources) -> Traced<'t, M, Peekable<Over<'t, M, I, Sharing>>> {
        cx.trace(staged(cx, cx.items(self, this), Sharing).peekable())
    }

    fn chain<U: IntoIterator<Item = I::Item>>(
        self,
        other: U,
        [this, that]: Sources,
    ) -> Traced<'t, M, Chain<Items<'t, M, I>, Items<'t, M, U::IntoIter>>> {
        cx.trace(cx.items(self, this).chain(cx.items(other, that)))
    }

    fn zip<U: IntoIterator>(
        self,
        other: U,
        [this, that]: Sources,
    ) -> Zipped<'t, M, I, U::IntoIter> {
        cx.trace(staged(cx, cx.items(self, this).zip(cx.items(other, that)), Pairing))
    }

    fn enumerate(
        self,
        [this]: Sources,
    ) -> Traced<'t, M, Staged<'t, M, Enumerate<Items<'t, M, I>>, Numbering>> {
        cx.trace(staged(cx, cx.items(self, this).enumerate(), Numbering))
    }

    fn copied<'a, T: Copy + 'a>(self, [this]: Sources) -> Traced<'t, M, Over<'t, M, I, Copying>>
    where
        I: Iterator<Item = &'a T>,
    {
        cx.trace(staged(cx, cx.items(self, this), Copying))
    }

    fn cloned<'a, T: Clone + 'a>(self, [this]: Sources) -> Traced<'t, M, Over<'t, M, I, Cloning<T>>>
    where
        I: Iterator<Item = &'a T>,
    {
        cx.trace(staged(cx, cx.items(self, this), Cloning(None)))
    }

    fn map<B, F: FnMut(I::Item) -> B>(
        self,
        f: F,
        [this, _]: Sources,
    ) -> Traced<'t, M, Over<'t, M, I, Mapping<F>>> {
        cx.trace(staged(cx, cx.items(self, this), Mapping(f)))
    }

    fn inspect<F: FnMut(&I::Item)>(
        self,
        f: F,
        [this, _]: Sources,
    ) -> Traced<'t, M, Over<'t, M, I, Inspecting<F>>> {
        cx.trace(staged(cx, cx.items(self, this), Inspecting(f)))
    }

    fn filter<P: FnMut(&I::Item) -> bool>(
        self,
        predicate: P,
        [this, _]: Sources,
    ) -> Traced<'t, M, Sifted<Over<'t, M, I, Filtering<P>>>> {
        cx.trace(Sifted(staged(cx, cx.items(self, this), Filtering(predicate))))
    }

    fn filter_map<B, F: FnMut(I::Item) -> Option<B>>(
        self,
        f: F,
        [this, _]: Sources,
    ) -> Traced<'t, M, Sifted<Over<'t, M, I, Choosing<F>>>> {
        cx.trace(Sifted(staged(cx, cx.items(self, this), Choosing(f))))
    }

    fn skip_while<P: FnMut(&I::Item) -> bool>(
        self,
        predicate: P,
        [this, _]: Sources,
    ) -> Traced<'t, M, Sifted<Over<'t, M, I, Skipping<P>>>> {
        let stage = Skipping { predicate, is_skipping: true };
        cx.trace(Sifted(staged(cx, cx.items(self, this), stage)))
    }

    fn take_while<P: FnMut(&I::Item) -> bool>(
        self,
        predicate: P,
        [this, _]: Sources,
    ) -> Traced<'t, M, Until<Over<'t, M, I, Filtering<P>>, true>> {
        cx.trace(Until::new(staged(cx, cx.items(self, this), Filtering(predicate))))
    }

    fn map_while<B, P: FnMut(I::Item) -> Option<B>>(
        self,
        f: P,
        [this, _]: Sources,
    ) -> Traced<'t, M, Until<Over<'t, M, I, Choosing<P>>>> {
        cx.trace(Until::new(staged(cx, cx.items(self, this), Choosing(f))))
    }

    fn scan<St, B, F: FnMut(&mut St, I::Item) -> Option<B>>(
        self,
        state: St,
        f: F,
        [this, initial, _]: Sources,
    ) -> Traced<'t, M, Until<Over<'t, M, I, Scanning<'t, M, St, F>>>> {
        cx.trace(Until::new(staged(cx, cx.items(self, this), Scanning(state, Held(initial), f))))
    }

    fn flatten(
        self,
        [this]: Sources,
    ) -> Traced<'t, M, Flattened<'t, M, Items<'t, M, I>, <I::Item as IntoIterator>::IntoIter>>
    where
        I::Item: IntoIterator,
    {
        cx.trace(Flattened::new(cx, cx.items(self, this)))
    }

    fn flat_map<U: IntoIterator, F: FnMut(I::Item) -> U>(
        self,
        f: F,
        [this, _]: Sources,
    ) -> Traced<'t, M, Flattened<'t, M, Over<'t, M, I, Mapping<F>>, U::IntoIter>> {
        cx.trace(Flattened::new(cx, staged(cx, cx.items(self, this), Mapping(f))))
    }
}

impl<T> IteratorHow for dyn Iterator<Item = T> + '_ {}
