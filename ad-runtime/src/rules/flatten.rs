//! `flatten` and `flat_map`. std's adapter would not see that the items are arrays or options, from
//! which it knows its length.

use crate::iteration::{Items, Pair};
use crate::mode::Mode;
use crate::shadow::Cx;
use std::iter::{self, FusedIterator};

/// `Outer` gives pairs of something iterable, whose iterator is an `Inner`.
#[derive(Clone)]
pub struct Flattened<'t, M: Mode, Outer, Inner> {
    cx: Cx<'t, M>,
    outer: iter::Fuse<Outer>,
    front: Option<Items<'t, M, Inner>>,
    back: Option<Items<'t, M, Inner>>,
}

impl<'t, M: Mode, Outer: Iterator, Inner> Flattened<'t, M, Outer, Inner> {
    pub fn new(cx: Cx<'t, M>, outer: Outer) -> Self {
        Flattened { cx, outer: outer.fuse(), front: None, back: None }
    }
}

/// The next item of an iterator that is dropped as soon as it has none.
#[inline]
fn advance<I, T>(inner: &mut Option<I>, next: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
    let item = next(inner.as_mut()?);
    if item.is_none() {
        *inner = None;
    }
    item
}

impl<'t, M: Mode, U: IntoIterator, Outer: Iterator<Item = Pair<'t, M, U>>> Iterator
    for Flattened<'t, M, Outer, U::IntoIter>
{
    type Item = Pair<'t, M, U::Item>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let pair @ Some(_) = advance(&mut self.front, Iterator::next) {
                return pair;
            }
            let Some((iterable, source)) = self.outer.next() else {
                return advance(&mut self.back, Iterator::next);
            };
            self.front = Some(self.cx.items(iterable, source));
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        // What std makes of an iterator that is as long as the outer one, and is never advanced.
        let rest = Hint::<U>(self.outer.size_hint(), None).flatten().size_hint();
        let started = self.front.iter().chain(&self.back).map(Iterator::size_hint);
        started.fold(rest, |(low, high), (least, most)| {
            (low.saturating_add(least), high.zip(most).and_then(|(a, b)| a.checked_add(b)))
        })
    }
}

impl<'t, M: Mode, U, Outer> DoubleEndedIterator for Flattened<'t, M, Outer, U::IntoIter>
where
    U: IntoIterator<IntoIter: DoubleEndedIterator>,
    Outer: DoubleEndedIterator<Item = Pair<'t, M, U>>,
{
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        loop {
            if let pair @ Some(_) = advance(&mut self.back, DoubleEndedIterator::next_back) {
                return pair;
            }
            let Some((iterable, source)) = self.outer.next_back() else {
                return advance(&mut self.front, DoubleEndedIterator::next_back);
            };
            self.back = Some(self.cx.items(iterable, source));
        }
    }
}

impl<'t, M: Mode, U: IntoIterator, Outer: Iterator<Item = Pair<'t, M, U>>> FusedIterator
    for Flattened<'t, M, Outer, U::IntoIter>
{
}

/// An iterator that has only a size hint.
struct Hint<T>((usize, Option<usize>), Option<T>);

impl<T> Iterator for Hint<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.1.take()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0
    }
}
