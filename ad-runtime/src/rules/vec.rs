//! The methods of `Vec` and `VecDeque`, whose slots are in the order of their elements.
//!
//! Slots past the length are stale, so shrinking needs no work and growing writes every new slot.

use super::parts::*;
use super::slice::permute;
use crate::indices::{bounds_of, start_of};
use crate::iteration::{Items, Traced};
use crate::mode::Mode;
use crate::shadow::{Cx, Link, Slot, Source, Tie};
use ad_macros::rules;
use std::collections::{VecDeque, vec_deque};
use std::iter::{Skip, Take};
use std::ops::{Range, RangeBounds};
use std::vec;

/// Replaces `range` of the `len` slots at `place` with `count` stale ones, and returns these.
/// It moves the shorter side, so a change at either end takes constant time on average.
pub(crate) fn splice<'t, M: Mode>(
    cx: Cx<'t, M>,
    place: Source<'t, M>,
    len: usize,
    range: Range<usize>,
    count: usize,
) -> Elements<'t, M> {
    let (before, after) = (range.start, len - range.end);
    let new_len = before + count + after;
    let old = Elements { cx, first: cx.open_sequence(place.shadow.link, len.max(new_len)) };
    let move_tail =
        |to: Elements<'t, M>| to.skip(before + count).write(after, |i| old.get(range.end + i));
    let owner = place.shadow.link.collapsed().get();
    let (Some(first), Some((Tie::Place, owner)), true) = (old.first, owner, before < after) else {
        move_tail(old);
        return old.skip(before);
    };
    // A block with no room in front is given up. So is one with much, which a clone would copy.
    let index = (first.index + range.len()).checked_sub(count).filter(|&i| i <= 2 * new_len + 8);
    let first = match index {
        Some(index) => Slot { index, ..first },
        None => Slot { block: cx.zeros(2 * new_len), index: new_len },
    };
    let new = Elements { cx, first: Some(first) };
    if index.is_none() {
        move_tail(new);
    }
    new.write(before, |i| old.get(i));
    cx.set_link(owner, Link::new(Tie::Own, first));
    new.skip(before)
}

/// Takes one of the `len` elements out.
pub(crate) fn remove<'t, M: Mode>(
    cx: Cx<'t, M>,
    place: Source<'t, M>,
    len: usize,
    index: usize,
) -> Source<'t, M> {
    let removed = cx.detach(place.part(index));
    splice(cx, place, len, index..index + 1, 0);
    removed
}

/// Follows the elements that are kept as they close ranks.
pub(crate) struct Sieve<'t, M: Mode> {
    elements: Elements<'t, M>,
    seen: usize,
    kept: usize,
}

impl<'t, M: Mode> Sieve<'t, M> {
    /// The first `start` elements are kept unseen.
    pub fn new(cx: Cx<'t, M>, place: Source<'t, M>, len: usize, start: usize) -> Self {
        Sieve { elements: Elements::open(cx, place, len), seen: start, kept: start }
    }

    pub fn current(&self) -> Source<'t, M> {
        self.elements.place(self.seen)
    }

    pub fn keep_if(&mut self, is_kept: bool) -> bool {
        if is_kept && self.kept < self.seen {
            self.elements.set(self.kept, self.elements.get(self.seen));
        }
        self.kept += usize::from(is_kept);
        self.seen += 1;
        is_kept
    }
}

macro_rules! growable {
    ($name:ident $type:ident $module:ident $pop:ident) => {
        #[rules($name)]
        impl<T> $type<T> {
            fn $pop(&mut self, [this]: Sources) -> Option<T> {
                optional(cx, self.$pop(), || this.part(self.len()))
            }

            fn insert(&mut self, index: usize, value: T, [this, _, item]: Sources) {
                self.insert(index, value);
                splice(cx, this, self.len() - 1, index..index, 1).set(0, item);
                constant(())
            }

            fn clear(&mut self, _: Sources) {
                self.clear();
                constant(())
            }

            fn truncate(&mut self, len: usize, _: Sources) {
                self.truncate(len);
                constant(())
            }

            fn reserve(&mut self, additional: usize, _: Sources) {
                self.reserve(additional);
                constant(())
            }

            fn reserve_exact(&mut self, additional: usize, _: Sources) {
                self.reserve_exact(additional);
                constant(())
            }

            fn shrink_to_fit(&mut self, _: Sources) {
                self.shrink_to_fit();
                constant(())
            }

            fn resize(&mut self, len: usize, value: T, [this, _, item]: Sources)
            where
                T: Clone,
            {
                let old = self.len();
                self.resize(len, value);
                Elements::open(cx, this, len)
                    .skip(old)
                    .write(len.saturating_sub(old), |_| shared(item));
                constant(())
            }

            fn resize_with<F: FnMut() -> T>(
                &mut self,
                len: usize,
                mut f: F,
                [this, _, _]: Sources,
            ) {
                let (elements, mut index) = (Elements::open(cx, this, len), self.len());
                self.resize_with(len, || {
                    let (value, source) = cx.invoke([], &mut f);
                    elements.set(index, source);
                    index += 1;
                    value
                });
                constant(())
            }

            fn append(&mut self, other: &mut $type<T>, [this, that]: Sources) {
                let (old, added) = (self.len(), other.len());
                self.append(other);
                Elements::open(cx, this, old + added).skip(old).write(added, |i| that.part(i));
                constant(())
            }

            fn split_off(&mut self, at: usize, [this, _]: Sources) -> $type<T> {
                let tail = self.split_off(at);
                let elements = Elements::build(cx, tail.len(), |i| this.part(at + i));
                (tail, elements.owner())
            }

            fn drain<R: RangeBounds<usize>>(
                &mut self,
                range: R,
                [this, _]: Sources,
            ) -> Traced<'t, M, Items<'t, M, $module::Drain<'_, T>>> {
                let (len, start) = (self.len(), start_of(&range));
                let drain = self.drain(range);
                let drained = Elements::build(cx, drain.len(), |i| this.part(start + i));
                splice(cx, this, len, start..start + drain.len(), 0);
                cx.trace(Items::owning(cx, drain, drained.first))
            }

            fn retain<F: FnMut(&T) -> bool>(&mut self, mut f: F, [this, _]: Sources) {
                let mut sieve = Sieve::new(cx, this, self.len(), 0);
                self.retain(|item| {
                    sieve.keep_if(apply(cx, (item, lent(sieve.current())), &mut f).0)
                });
                constant(())
            }

            fn retain_mut<F: FnMut(&mut T) -> bool>(&mut self, mut f: F, [this, _]: Sources) {
                let mut sieve = Sieve::new(cx, this, self.len(), 0);
                self.retain_mut(|item| sieve.keep_if(apply(cx, (item, sieve.current()), &mut f).0));
                constant(())
            }
        }
    };
}
growable!(GrowableVec Vec vec pop);
growable!(GrowableDeque VecDeque vec_deque pop_back);

#[rules(Vec)]
impl<T> Vec<T> {
    fn as_slice(&self, [this]: Sources) -> &[T] {
        (self.as_slice(), this)
    }

    fn as_mut_slice(&mut self, [this]: Sources) -> &mut [T] {
        (self.as_mut_slice(), this)
    }

    fn into_boxed_slice(self, [this]: Sources) -> Box<[T]> {
        (self.into_boxed_slice(), this)
    }

    fn remove(&mut self, index: usize, [this, _]: Sources) -> T {
        (self.remove(index), remove(cx, this, self.len() + 1, index))
    }

    fn pop_if(&mut self, predicate: impl FnOnce(&mut T) -> bool, [this, _]: Sources) -> Option<T> {
        let last = Elements::open(cx, this, self.len()).place(self.len().saturating_sub(1));
        let popped = self.pop_if(|item| apply(cx, (item, last), predicate).0);
        optional(cx, popped, || this.part(self.len()))
    }

    fn swap_remove(&mut self, index: usize, [this, _]: Sources) -> T {
        let elements = Elements::open(cx, this, self.len());
        (self.swap_remove(index), exchange(cx, elements.slot(index), elements.get(self.len())))
    }

    fn extend_from_slice(&mut self, other: &[T], [this, that]: Sources)
    where
        T: Clone,
    {
        let added = Elements::open(cx, this, self.len() + other.len()).skip(self.len());
        added.write(other.len(), |i| shared(that.part(i)));
        self.extend_from_slice(other);
        constant(())
    }

    fn extend_from_within<R: RangeBounds<usize>>(&mut self, range: R, [this, _]: Sources)
    where
        T: Clone,
    {
        let (old, start) = (self.len(), start_of(&range));
        self.extend_from_within(bounds_of(&range));
        let elements = Elements::open(cx, this, self.len());
        elements.skip(old).write(self.len() - old, |i| shared(elements.get(start + i)));
        constant(())
    }

    // std takes the replacement only when the result is dropped, which is mostly at once.
    fn splice<R: RangeBounds<usize>, I: IntoIterator<Item = T>>(
        &mut self,
        range: R,
        replacement: I,
        [this, _, given]: Sources,
    ) -> Traced<'t, M, Items<'t, M, vec::IntoIter<T>>> {
        let detached = |(item, source)| (item, cx.detach(source));
        let (items, sources): (Vec<T>, Vec<_>) = cx.items(replacement, given).map(detached).unzip();
        let (len, start) = (self.len(), start_of(&range));
        let removed = Vec::from_iter(self.splice(range, items));
        let shadows = Elements::build(cx, removed.len(), |i| this.part(start + i));
        splice(cx, this, len, start..start + removed.len(), sources.len())
            .write(sources.len(), |i| sources[i]);
        cx.trace(Items::owning(cx, removed.into_iter(), shadows.first))
    }

    fn dedup(&mut self, [this]: Sources)
    where
        T: PartialEq,
    {
        let mut sieve = Sieve::new(cx, this, self.len(), 1);
        self.dedup_by(|item, previous| !sieve.keep_if(!T::eq(item, previous)));
        constant(())
    }

    fn dedup_by_key<F: FnMut(&mut T) -> K, K: PartialEq>(&mut self, mut f: F, [this, _]: Sources) {
        let mut sieve = Sieve::new(cx, this, self.len(), 1);
        self.dedup_by(|item, previous| {
            let key = apply(cx, (item, sieve.current()), &mut f).0;
            let kept = apply(cx, (previous, sieve.elements.place(sieve.kept - 1)), &mut f).0;
            !sieve.keep_if(key != kept)
        });
        constant(())
    }

    fn dedup_by<F: FnMut(&mut T, &mut T) -> bool>(&mut self, mut f: F, [this, _]: Sources) {
        let mut sieve = Sieve::new(cx, this, self.len(), 1);
        self.dedup_by(|item, previous| {
            let places = [sieve.current(), sieve.elements.place(sieve.kept - 1)];
            !sieve.keep_if(!cx.invoke(places, || f(item, previous)).0)
        });
        constant(())
    }
}

#[rules(Deque)]
impl<T> VecDeque<T> {
    fn iter(&self, [this]: Sources) -> Traced<'t, M, Items<'t, M, vec_deque::Iter<'_, T>>> {
        cx.trace(cx.items(self, this))
    }

    fn iter_mut(
        &mut self,
        [this]: Sources,
    ) -> Traced<'t, M, Items<'t, M, vec_deque::IterMut<'_, T>>> {
        cx.trace(cx.items(self, this))
    }

    fn range<R: RangeBounds<usize>>(
        &self,
        range: R,
        [this, _]: Sources,
    ) -> Traced<'t, M, Take<Skip<Items<'t, M, vec_deque::Iter<'_, T>>>>> {
        let (start, len) = (start_of(&range), self.range(range).len());
        cx.trace(cx.items(self, this).skip(start).take(len))
    }

    fn rotate_left(&mut self, by: usize, [this, _]: Sources) {
        self.rotate_left(by);
        permute(cx, this, self.len(), |i| (i + by) % self.len())
    }

    fn rotate_right(&mut self, by: usize, [this, _]: Sources) {
        self.rotate_right(by);
        permute(cx, this, self.len(), |i| (i + self.len() - by) % self.len())
    }

    fn as_slices(&self, [this]: Sources) -> (&[T], &[T]) {
        let (front, back) = self.as_slices();
        ((front, back), gather(cx, [this.suffix(0), this.suffix(front.len())]))
    }

    fn make_contiguous(&mut self, [this]: Sources) -> &mut [T] {
        (self.make_contiguous(), this)
    }

    fn get(&self, index: usize, [this, _]: Sources) -> Option<&T> {
        optional(cx, self.get(index), || element(this, index))
    }

    fn front(&self, [this]: Sources) -> Option<&T> {
        optional(cx, self.front(), || element(this, 0))
    }

    fn back(&self, [this]: Sources) -> Option<&T> {
        optional(cx, self.back(), || element(this, self.len() - 1))
    }

    fn get_mut(&mut self, index: usize, [this, _]: Sources) -> Option<&mut T> {
        let elements = Elements::open(cx, this, self.len());
        optional(cx, self.get_mut(index), || elements.place(index))
    }

    fn front_mut(&mut self, [this]: Sources) -> Option<&mut T> {
        let elements = Elements::open(cx, this, self.len());
        optional(cx, self.front_mut(), || elements.place(0))
    }

    fn back_mut(&mut self, [this]: Sources) -> Option<&mut T> {
        let (elements, len) = (Elements::open(cx, this, self.len()), self.len());
        optional(cx, self.back_mut(), || elements.place(len - 1))
    }

    fn push_back(&mut self, value: T, [this, item]: Sources) {
        let first = cx.open_sequence(this.shadow.link, self.len() + 1);
        Elements { cx, first }.set(self.len(), item);
        self.push_back(value);
        constant(())
    }

    fn push_front(&mut self, value: T, [this, item]: Sources) {
        splice(cx, this, self.len(), 0..0, 1).set(0, item);
        self.push_front(value);
        constant(())
    }

    fn pop_front_if(
        &mut self,
        predicate: impl FnOnce(&mut T) -> bool,
        [this, _]: Sources,
    ) -> Option<T> {
        let first = Elements::open(cx, this, self.len()).place(0);
        let popped = self.pop_front_if(|item| apply(cx, (item, first), predicate).0);
        optional(cx, popped, || remove(cx, this, self.len() + 1, 0))
    }

    fn pop_back_if(
        &mut self,
        predicate: impl FnOnce(&mut T) -> bool,
        [this, _]: Sources,
    ) -> Option<T> {
        let last = Elements::open(cx, this, self.len()).place(self.len().saturating_sub(1));
        let popped = self.pop_back_if(|item| apply(cx, (item, last), predicate).0);
        optional(cx, popped, || this.part(self.len()))
    }

    fn pop_front(&mut self, [this]: Sources) -> Option<T> {
        optional(cx, self.pop_front(), || remove(cx, this, self.len() + 1, 0))
    }

    fn remove(&mut self, index: usize, [this, _]: Sources) -> Option<T> {
        optional(cx, self.remove(index), || remove(cx, this, self.len() + 1, index))
    }

    fn swap(&mut self, a: usize, b: usize, [this, _, _]: Sources) {
        self.swap(a, b);
        Elements::open(cx, this, self.len()).swap(a, b);
        constant(())
    }
}
