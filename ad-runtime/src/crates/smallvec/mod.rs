//! smallvec. A `SmallVec` has the shadow and the tangent of a `Vec`, and the methods of its slice.

use crate::dispatch::{HarmlessDeref, Indexed, IndexedMut, Sliced};
use crate::flag::No;
use crate::formula::constructors;
use crate::indices::start_of;
use crate::iteration::{Items, Pair, Positional, Traced};
use crate::mode::Mode;
use crate::rules::Offset;
use crate::rules::collect::{Collect, Collection, Extensible, Filling};
use crate::rules::conversions::conversions;
use crate::rules::parts::*;
use crate::rules::slice::{ConcatHow, SliceHow};
use crate::rules::sort::SortHow;
use crate::rules::vec::{Sieve, remove, splice};
use crate::shadow::{Cx, Link, Source};
use crate::structure::{Class, carriers};
use crate::tangent::private::{Walker, WalkerMut};
use crate::tangent::{Tangent, TangentOf};
use ad_macros::rules;
use smallvec::{Array, Drain, SmallVec};
use std::ops::RangeBounds;

carriers!([A: Array] SmallVec<A>);

impl<A: Array> HarmlessDeref for SmallVec<A> {}

impl<A: Array> Sliced for SmallVec<A> {
    type Element = A::Item;

    #[inline]
    fn elements(&self) -> &[A::Item] {
        self
    }
}

impl<A: Array> Positional for SmallVec<A> {}
impl<A: Array> SliceHow for SmallVec<A> {}
impl<A: Array> SortHow for SmallVec<A> {}
impl<A: Array<Item: Positional>> ConcatHow for SmallVec<A> {}

impl<A: Array<Item: Tangent>> Tangent for SmallVec<A> {
    type Tangent = TangentOf<[A::Item]>;
    type Active = <[A::Item] as Tangent>::Active;

    #[inline]
    fn sequence_len(&self) -> Option<usize> {
        self.as_slice().sequence_len()
    }

    fn zero_tangent(&self) -> Self::Tangent {
        self.as_slice().zero_tangent()
    }

    #[inline]
    fn walk(&self, walker: &mut impl Walker) {
        self.as_slice().walk(walker);
    }

    #[inline]
    fn walk_mut(&mut self, walker: &mut impl WalkerMut) {
        self.as_mut_slice().walk_mut(walker);
    }
}

impl<A: Array, I: Offset> Indexed<I> for SmallVec<A> {
    type Eventful = No;

    #[inline]
    fn element<'t, M: Mode>(
        &self,
        index: I,
        _: Cx<'t, M>,
        whole: Source<'t, M>,
        class: Class,
    ) -> Source<'t, M> {
        index.read(whole, class)
    }
}

impl<A: Array, I: Offset> IndexedMut<I> for SmallVec<A> {
    #[inline]
    fn element_mut<'t, M: Mode>(
        &mut self,
        index: I,
        cx: Cx<'t, M>,
        whole: Link<'t, M>,
    ) -> Link<'t, M> {
        index.open(cx, whole, self.len())
    }
}

impl<A: Array> Extensible for SmallVec<A> {
    fn length(&self) -> usize {
        self.len()
    }
}

#[diagnostic::do_not_recommend]
impl<A: Array<Item = T>, T> Collection<T> for SmallVec<A> {
    fn add_pairs<'t, M: Mode>(
        &mut self,
        filling: &mut Filling<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, T>>,
    ) {
        self.extend(pairs.map(|(item, source)| {
            filling.push(source);
            item
        }));
    }
}

#[diagnostic::do_not_recommend]
impl<A: Array<Item = T>, T> Collect<T> for SmallVec<A> {
    fn collect<'t, M: Mode>(
        cx: Cx<'t, M>,
        pairs: impl Iterator<Item = Pair<'t, M, T>>,
    ) -> Pair<'t, M, Self> {
        let (mut items, mut filling) = (SmallVec::new(), Filling::new(cx, pairs.size_hint().0));
        items.add_pairs(&mut filling, pairs);
        (items, filling.finish())
    }
}

constructors! {
    [A: Array] SmallVec<A> {
        fn from_buf(items: A) -> Self = { |_, sources| sources[0] };
    }
    [A: Array<Item = T>, T] SmallVec<A> {
        fn from_vec(items: Vec<T>) -> Self = { |_, sources| sources[0] };
        fn from_elem(item: T, len: usize) -> Self where [T: Clone] = {
            |cx, sources| Elements::build(cx, len, |_| shared(sources[0])).owner()
        };
        fn from_slice[L: ?Sized + Positional + AsRef<[T]>](items: &'a L) -> Self where [T: Copy] = pair {
            |cx, sources| (SmallVec::from_slice(items.as_ref()), copy(cx, sources[0], items.as_ref().len()))
        };
    }
}

conversions! {
    [A: Array<Item = T>, T] Vec<T> => SmallVec<A>, |_, _, source| source;
    [A: Array<Item = T>, T, const N: usize] [T; N] => SmallVec<A>, |_, _, source| source;
    ['a, A: Array<Item = T>, T] &'a [T] => SmallVec<A>, |cx, items, source| copy(cx, source, items.len());
}

#[rules(SmallVec)]
impl<A: Array> SmallVec<A> {
    fn as_slice(&self, [this]: Sources) -> &[A::Item] {
        (self.as_slice(), this)
    }

    fn as_mut_slice(&mut self, [this]: Sources) -> &mut [A::Item] {
        (self.as_mut_slice(), this)
    }

    fn into_vec(self, [this]: Sources) -> Vec<A::Item> {
        (self.into_vec(), this)
    }

    fn push(&mut self, item: A::Item, [this, new]: Sources) {
        Elements { cx, first: cx.open_sequence(this.shadow.link, self.len() + 1) }
            .set(self.len(), new);
        self.push(item);
        constant(())
    }

    fn pop(&mut self, [this]: Sources) -> Option<A::Item> {
        optional(cx, self.pop(), || this.part(self.len()))
    }

    fn insert(&mut self, index: usize, item: A::Item, [this, _, new]: Sources) {
        self.insert(index, item);
        splice(cx, this, self.len() - 1, index..index, 1).set(0, new);
        constant(())
    }

    fn remove(&mut self, index: usize, [this, _]: Sources) -> A::Item {
        (self.remove(index), remove(cx, this, self.len() + 1, index))
    }

    fn swap_remove(&mut self, index: usize, [this, _]: Sources) -> A::Item {
        let elements = Elements::open(cx, this, self.len());
        (self.swap_remove(index), exchange(cx, elements.slot(index), elements.get(self.len())))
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

    fn resize(&mut self, len: usize, item: A::Item, [this, _, new]: Sources)
    where
        A::Item: Clone,
    {
        let added = Elements::open(cx, this, len).skip(self.len());
        added.write(len.saturating_sub(self.len()), |_| shared(new));
        self.resize(len, item);
        constant(())
    }

    fn extend_from_slice(&mut self, items: &[A::Item], [this, that]: Sources)
    where
        A::Item: Copy,
    {
        let added = Elements::open(cx, this, self.len() + items.len()).skip(self.len());
        added.write(items.len(), |index| shared(that.part(index)));
        self.extend_from_slice(items);
        constant(())
    }

    fn retain<F: FnMut(&mut A::Item) -> bool>(&mut self, mut f: F, [this, _]: Sources) {
        let mut sieve = Sieve::new(cx, this, self.len(), 0);
        self.retain(|item| sieve.keep_if(apply(cx, (item, sieve.current()), &mut f).0));
        constant(())
    }

    fn drain<R: RangeBounds<usize>>(
        &mut self,
        range: R,
        [this, _]: Sources,
    ) -> Traced<'t, M, Items<'t, M, Drain<'_, A>>> {
        let (len, start) = (self.len(), start_of(&range));
        let drain = self.drain(range);
        let drained = Elements::build(cx, drain.len(), |index| this.part(start + index));
        splice(cx, this, len, start..start + drain.len(), 0);
        cx.trace(Items::owning(cx, drain, drained.first))
    }
}
