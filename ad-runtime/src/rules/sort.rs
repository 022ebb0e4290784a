//! Sorting slices. std sorts the indices, and the elements and their shadows then follow.

use super::parts::{Elements, apply, constant, element, gather};
use super::slice::permute;
use crate::iteration::Pair;
use crate::mode::Mode;
use crate::shadow::{Cx, Source};
use crate::tape::StandIn;
use ad_macros::rules;
use std::cmp::Ordering;
use std::mem::replace;

/// The elements in their first order, as a comparison sees them.
struct Unsorted<'a, 't, M: Mode, T> {
    cx: Cx<'t, M>,
    items: &'a [T],
    source: Source<'t, M>,
    /// Whether the closure has a derivative, as it has to where it may change an active value. Any
    /// other is called plainly, and leaves nothing on the tape.
    is_followed: bool,
}

impl<M: Mode, T> Unsorted<'_, '_, M, T> {
    fn compare(
        &self,
        a: &StandIn<T>,
        b: &StandIn<T>,
        f: impl FnOnce(&T, &T) -> Ordering,
    ) -> Ordering {
        let (a, b) = (a.index(), b.index());
        if !self.is_followed {
            return f(&self.items[a], &self.items[b]);
        }
        let sources = [element(self.source, a), element(self.source, b)];
        self.cx.invoke(sources, || f(&self.items[a], &self.items[b])).0
    }

    fn key<K>(&self, item: &StandIn<T>, f: impl FnOnce(&T) -> K) -> K {
        let index = item.index();
        if !self.is_followed {
            return f(&self.items[index]);
        }
        apply(self.cx, (&self.items[index], element(self.source, index)), f).0
    }
}

fn reorder<'t, M: Mode, T>(
    cx: Cx<'t, M>,
    items: &mut [T],
    [source, closure]: [Source<'t, M>; 2],
    sort: impl FnOnce(&mut [StandIn<T>], Unsorted<'_, 't, M, T>),
) -> Pair<'t, M, ()> {
    let origins = cx.tape().fill(items.len(), StandIn::new);
    sort(origins, Unsorted { cx, items, source, is_followed: !closure.shadow.link.is_none() });
    permute(cx, source, items.len(), |index| origins[index].index());
    // Each cycle is walked once: an element that is in place becomes its own origin.
    for start in 0..items.len() {
        let mut hole = start;
        loop {
            let origin = replace(&mut origins[hole], StandIn::new(hole)).index();
            if origin == start || origin == hole {
                break;
            }
            items.swap(hole, origin);
            hole = origin;
        }
    }
    constant(())
}

#[rules(Sort)]
impl<T> [T] {
    fn sort(&mut self, [this]: Sources)
    where
        T: Ord,
    {
        reorder(cx, self, [this, Source::CONSTANT], |order, all| {
            order.sort_by_key(|i| &all.items[i.index()])
        })
    }

    fn sort_unstable(&mut self, [this]: Sources)
    where
        T: Ord,
    {
        reorder(cx, self, [this, Source::CONSTANT], |order, all| {
            order.sort_unstable_by_key(|i| &all.items[i.index()])
        })
    }

    fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut f: F, sources: Sources) {
        reorder(cx, self, sources, |order, all| order.sort_by(|a, b| all.compare(a, b, &mut f)))
    }

    fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut f: F, sources: Sources) {
        reorder(cx, self, sources, |order, all| {
            order.sort_unstable_by(|a, b| all.compare(a, b, &mut f))
        })
    }

    fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut f: F, sources: Sources) {
        reorder(cx, self, sources, |order, all| order.sort_by_key(|i| all.key(i, &mut f)))
    }

    fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut f: F, sources: Sources) {
        reorder(cx, self, sources, |order, all| order.sort_unstable_by_key(|i| all.key(i, &mut f)))
    }

    fn sort_by_cached_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut f: F, sources: Sources) {
        reorder(cx, self, sources, |order, all| order.sort_by_cached_key(|i| all.key(i, &mut f)))
    }

    fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
        &mut self,
        index: usize,
        mut f: F,
        [this, _, closure]: Sources,
    ) -> (&mut [T], &mut T, &mut [T]) {
        reorder(cx, self, [this, closure], |order, all| {
            order.select_nth_unstable_by(index, |a, b| all.compare(a, b, &mut f));
        });
        let elements = Elements::open(cx, this, self.len());
        let parts = [elements.suffix(0), elements.place(index), elements.suffix(index + 1)];
        let (below, rest) = self.split_at_mut(index);
        let (nth, above) = rest.split_at_mut(1);
        ((below, &mut nth[0], above), gather(cx, parts))
    }
}

impl<T> SortHow for Vec<T> {}
impl<T, const N: usize> SortHow for [T; N] {}
