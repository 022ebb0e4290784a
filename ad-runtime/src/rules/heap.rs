//! `BinaryHeap`, whose slots are in the order of its `as_slice`.
//!
//! The heap does not tell where it moves its items. `push` and `pop` repeat its comparisons along one path.
//! What moves every item runs on a second heap, of references that know their places.

use super::collect::{Collect, Collection, Filling};
use super::conversions::conversions;
use super::parts::{Elements, constant, element, gather, optional, taken};
use crate::iteration::{Items, Pair, Positional, Traced};
use crate::mode::Mode;
use crate::shadow::{Cx, Source};
use crate::structure::carriers;
use crate::tangent::private::{Walker, WalkerMut};
use crate::tangent::{Tangent, TangentOf};
use ad_macros::rules;
use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::slice;

carriers!([T] BinaryHeap<T>);

impl<T> Positional for BinaryHeap<T> {}

impl<T: Tangent + Ord> Tangent for BinaryHeap<T> {
    type Tangent = TangentOf<[T]>;
    type Active = T::Active;

    fn zero_tangent(&self) -> Self::Tangent {
        self.as_slice().zero_tangent()
    }

    fn walk(&self, walker: &mut impl Walker) {
        self.as_slice().walk(walker);
    }

    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        let mut items = std::mem::take(self).into_vec();
        items.walk_mut(walker);
        *self = items.into();
    }
}

/// An item and its index, which is left out of comparisons.
struct Placed<T>(usize, T);

impl<T: Ord> Ord for Placed<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.1.cmp(&other.1)
    }
}

#[expect(clippy::non_canonical_partial_ord_impl, reason = "the heap goes by the item's own")]
impl<T: Ord> PartialOrd for Placed<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.1.partial_cmp(&other.1)
    }
}

impl<T: Ord> PartialEq for Placed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1
    }
}

impl<T: Ord> Eq for Placed<T> {}

/// The source of a sequence of these items, once they have been made a heap and `arrange` has listed that.
fn arranged<'a, 't, M: Mode, T: Ord>(
    cx: Cx<'t, M>,
    (items, source): Pair<'t, M, &'a [T]>,
    arrange: fn(BinaryHeap<Placed<&'a T>>) -> Vec<Placed<&'a T>>,
) -> Source<'t, M> {
    let placed = arrange(items.iter().enumerate().map(|(at, item)| Placed(at, item)).collect());
    Elements::build(cx, items.len(), |index| source.part(placed[index].0)).owner()
}

/// Moves the shadows above a hole down while `item` is greater than theirs, and returns the new hole.
/// `above` gives the item in a parent's place, from that index and its child's.
fn raise<'a, M: Mode, T: Ord + 'a>(
    slots: Elements<'_, M>,
    mut hole: usize,
    item: &T,
    above: impl Fn(usize, usize) -> &'a T,
) -> usize {
    while let Some(parent) = hole.checked_sub(1).map(|before| before / 2) {
        if item <= above(parent, hole) {
            break;
        }
        slots.set(hole, slots.get(parent));
        hole = parent;
    }
    hole
}

/// Fills the place of the root, as `pop` is about to.
fn replace_root<M: Mode, T: Ord>(slots: Elements<'_, M>, items: &[T]) {
    let Some((last, rest @ [_, ..])) = items.split_last() else { return };
    let (moved, mut hole) = (slots.cx.detach(slots.get(rest.len())), 0);
    while let left = 2 * hole + 1
        && left < rest.len()
    {
        let child =
            left + usize::from(rest.get(left + 1).is_some_and(|right| &rest[left] <= right));
        slots.set(hole, slots.get(child));
        hole = child;
    }
    // Each item on the way down has moved up, into its parent's place.
    slots.set(raise(slots, hole, last, |_, child| &rest[child]), moved);
}

#[rules(Heap)]
impl<T: Ord> BinaryHeap<T> {
    fn push(&mut self, item: T, [this, new]: Sources) {
        let (items, len) = (self.as_slice(), self.len());
        let (new, slots) = (cx.detach(new), Elements::open(cx, this, len + 1));
        slots.set(raise(slots, len, &item, |parent, _| &items[parent]), new);
        self.push(item);
        constant(())
    }

    fn pop(&mut self, [this]: Sources) -> Option<T> {
        if self.is_empty() {
            constant(None)
        } else {
            let slots = Elements::open(cx, this, self.len());
            let root = gather(cx, [slots.get(0)]);
            replace_root(slots, self.as_slice());
            (self.pop(), root)
        }
    }

    fn peek(&self, [this]: Sources) -> Option<&T> {
        optional(cx, self.peek(), || element(this, 0))
    }

    fn clear(&mut self, _: Sources) {
        self.clear();
        constant(())
    }

    fn reserve(&mut self, additional: usize, _: Sources) {
        self.reserve(additional);
        constant(())
    }

    fn as_slice(&self, [this]: Sources) -> &[T] {
        (self.as_slice(), this)
    }

    fn iter(&self, [this]: Sources) -> Traced<'t, M, Items<'t, M, slice::Iter<'_, T>>> {
        cx.trace(cx.items(self.as_slice(), this))
    }

    fn into_vec(self, [this]: Sources) -> Vec<T> {
        (self.into_vec(), taken(this))
    }

    fn into_sorted_vec(self, [this]: Sources) -> Vec<T> {
        let source = arranged(cx, (self.as_slice(), this), BinaryHeap::into_sorted_vec);
        (self.into_sorted_vec(), source)
    }
}

conversions! {
    [T: Ord] Vec<T> => BinaryHeap<T>, |cx, items, source| arranged(cx, (&items[..], source), BinaryHeap::into_vec);
    [T: Ord, const N: usize] [T; N] => BinaryHeap<T>,
        |cx, items, source| arranged(cx, (&items[..], source), BinaryHeap::into_vec);
    [T] BinaryHeap<T> => Vec<T>, |_, _, source| source;
}

#[diagnostic::do_not_recommend]
impl<T: Ord> Collect<T> for BinaryHeap<T> {
    fn collect<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, T>>,
    ) -> Pair<'t, M, Self> {
        let (items, source) = <Vec<T> as Collect<T>>::collect(cx, pairs);
        let source = arranged(cx, (&items[..], source), BinaryHeap::into_vec);
        (items.into(), source)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Ord> Collection<T> for BinaryHeap<T> {
    fn add_pairs<'t, M: Mode>(
        &mut self,
        filling: &mut Filling<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, T>>,
    ) {
        let mut added = Vec::new();
        added.add_pairs(filling, pairs);
        // All items tie at first, so that the second heap starts out like this one, even if `Ord` is no total order.
        let items = Vec::from_iter(self.as_slice().iter().map(|_| Cell::new(None)));
        let mut heap =
            BinaryHeap::from_iter(items.iter().enumerate().map(|(at, item)| Placed(at, item)));
        items.iter().zip(self.as_slice()).for_each(|(cell, item)| cell.set(Some(item)));
        let new = Vec::from_iter(added.iter().map(|item| Cell::new(Some(item))));
        heap.extend((self.len()..).zip(&new).map(|(at, item)| Placed(at, item)));
        filling.permute(heap.into_vec().into_iter().map(|placed| placed.0));
        self.extend(added);
    }
}
