//! The iterators over the pieces of a slice whose ends a closure finds.

use super::parts::element;
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::shadow::{Cx, Source};

/// What is left of a slice.
#[derive(Clone)]
pub struct Rest<'a, 't, M: Mode, T> {
    cx: Cx<'t, M>,
    items: &'a [T],
    source: Source<'t, M>,
}

impl<'a, 't, M: Mode, T> Rest<'a, 't, M, T> {
    pub fn new(cx: Cx<'t, M>, items: &'a [T], source: Source<'t, M>) -> Self {
        Rest { cx, items, source: source.suffix(0) }
    }

    /// Takes the first `len` items, and drops the `gap` after them.
    fn take(&mut self, len: usize, gap: usize) -> Pair<'t, M, &'a [T]> {
        let piece = (&self.items[..len], self.source);
        (self.items, self.source) = (&self.items[len + gap..], self.source.suffix(len + gap));
        piece
    }
}

/// The iterator of `chunk_by`.
#[derive(Clone)]
pub struct Runs<'a, 't, M: Mode, T, F> {
    pub rest: Rest<'a, 't, M, T>,
    pub belong_together: F,
}

impl<'a, 't, M: Mode, T, F: FnMut(&T, &T) -> bool> Iterator for Runs<'a, 't, M, T, F> {
    type Item = Pair<'t, M, &'a [T]>;

    fn next(&mut self) -> Option<Self::Item> {
        let Rest { cx, items, source } = self.rest;
        let starts_a_run = |&next: &usize| {
            let sources = [element(source, next - 1), element(source, next)];
            !cx.invoke(sources, || (self.belong_together)(&items[next - 1], &items[next])).0
        };
        let len = (1..items.len()).find(starts_a_run).unwrap_or(items.len());
        (len > 0).then(|| self.rest.take(len, 0))
    }
}

/// The iterator of `split`.
#[derive(Clone)]
pub struct Split<'a, 't, M: Mode, T, F> {
    pub rest: Option<Rest<'a, 't, M, T>>,
    pub is_separator: F,
}

impl<'a, 't, M: Mode, T, F: FnMut(&T) -> bool> Iterator for Split<'a, 't, M, T, F> {
    type Item = Pair<'t, M, &'a [T]>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest.as_mut()?;
        let Rest { cx, items, source } = *rest;
        let separates =
            |&at: &usize| cx.invoke([element(source, at)], || (self.is_separator)(&items[at])).0;
        Some(match (0..items.len()).find(separates) {
            Some(len) => rest.take(len, 1),
            None => self.rest.take()?.take(items.len(), 0),
        })
    }
}
