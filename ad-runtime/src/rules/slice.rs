//! The methods of slices, which `Vec`s and arrays have too.

use super::indexing::Offset;
use super::parts::*;
use super::splits::{Rest, Runs, Split};
use super::stages::{Staged, staged, stages};
use crate::indices::{bounds_of, start_of};
use crate::iteration::{Items, Pair, Positional, Traced};
use crate::mode::Mode;
use crate::shadow::{Cx, Source, Tie};
use crate::structure::Class;
use ad_macros::rules;
use std::borrow::Borrow;
use std::cmp::Ordering;
use std::ops::{Deref, RangeBounds};
use std::ptr;
use std::slice::{self, SliceIndex};

/// The index of the element at `address`, in the slice at `base`.
#[inline]
fn index_at<T>(base: usize, address: *const T) -> usize {
    (address.addr() - base) / size_of::<T>().max(1)
}

/// Calls a search's closure on an element. The macro passes a plain one unless it may change a float.
#[inline]
fn examine<'a, 't, M: Mode, T, R>(
    cx: Cx<'t, M>,
    (slice, item): (&[T], &'a T),
    [whole, closure]: [Source<'t, M>; 2],
    f: impl FnOnce(&'a T) -> R,
) -> R {
    if closure.shadow.link.is_none() {
        return f(item);
    }
    let source = element(whole, index_at(slice.as_ptr().addr(), ptr::from_ref(item)));
    apply(cx, (item, source), f).0
}

/// Finds the slots of a piece of a slice by its address.
#[derive(Clone, Copy)]
pub struct Slicing<'t, M: Mode> {
    elements: Elements<'t, M>,
    base: usize,
    tie: Tie,
}

pub type Pieces<'t, M, I> = Traced<'t, M, Staged<'t, M, I, Slicing<'t, M>>>;

impl<'t, M: Mode> Slicing<'t, M> {
    fn shared<T>(cx: Cx<'t, M>, slice: &[T], whole: Source<'t, M>) -> Self {
        let elements = Elements { cx, first: whole.shadow.link.first() };
        Slicing { elements, base: slice.as_ptr().addr(), tie: Tie::View }
    }

    fn exclusive<T>(cx: Cx<'t, M>, slice: &[T], place: Source<'t, M>) -> Self {
        let elements = Elements::open(cx, place, slice.len());
        Slicing { elements, base: slice.as_ptr().addr(), tie: Tie::ViewMut }
    }

    #[inline]
    pub fn piece<T>(self, piece: &[T]) -> Source<'t, M> {
        self.elements.skip(index_at(self.base, piece.as_ptr())).tied(self.tie)
    }

    fn trace<I>(self, pieces: I) -> Pair<'t, M, Pieces<'t, M, I>> {
        self.elements.cx.trace(staged(self.elements.cx, pieces, self))
    }
}

/// A `&` to the array of `len` elements from `start` on. A copy of an array shares its block, which a
/// `&mut` to the rest of the slice may yet write, so it has a block of its own.
fn chunk<'t, M: Mode>(
    cx: Cx<'t, M>,
    whole: Source<'t, M>,
    start: usize,
    len: usize,
) -> Source<'t, M> {
    lent(copy(cx, whole.suffix(start), len))
}

/// The same as `Slicing`, for pieces that are arrays.
#[derive(Clone, Copy)]
pub struct Chunking<'t, M: Mode>(Slicing<'t, M>);

stages! {
    ['a, T, const N: usize] Chunking<'t, M>, pure: true, &'a [T; N] => Pair<'t, M, &'a [T; N]>,
    |chunking, cx, piece| (piece, chunk(cx, chunking.0.piece(piece), 0, N));

    [T, P: Deref<Target = [T]>] Slicing<'t, M>, pure: true, P => Pair<'t, M, P>,
    |slicing, _, piece| {
        let source = slicing.piece(&piece);
        (piece, source)
    };
}

#[rules(Slice)]
impl<T> [T] {
    fn iter(&self, [this]: Sources) -> Traced<'t, M, Items<'t, M, slice::Iter<'_, T>>> {
        cx.trace(cx.items(self, this))
    }

    fn iter_mut(&mut self, [this]: Sources) -> Traced<'t, M, Items<'t, M, slice::IterMut<'_, T>>> {
        cx.trace(cx.items(self, this))
    }

    fn as_ref(&self, [this]: Sources) -> &[T] {
        (self, this)
    }

    fn as_mut(&mut self, [this]: Sources) -> &mut [T] {
        (self, this)
    }

    fn get<I: SliceIndex<[T]> + Offset + Clone>(
        &self,
        index: I,
        [this, _]: Sources,
    ) -> Option<&I::Output> {
        optional(cx, self.get(index.clone()), || lent(index.read(this, Class::Value)))
    }

    fn get_mut<I: SliceIndex<[T]> + Offset + Clone>(
        &mut self,
        index: I,
        [this, _]: Sources,
    ) -> Option<&mut I::Output> {
        let (whole, len) = (this.shadow.link, self.len());
        optional(cx, self.get_mut(index.clone()), || Source::linked(index.open(cx, whole, len)))
    }

    fn get_unchecked<I: SliceIndex<[T]> + Offset + Clone>(
        &self,
        index: I,
        [this, _]: Sources,
    ) -> &I::Output {
        (&self[index.clone()], lent(index.read(this, Class::Value)))
    }

    fn get_unchecked_mut<I: SliceIndex<[T]> + Offset + Clone>(
        &mut self,
        index: I,
        [this, _]: Sources,
    ) -> &mut I::Output {
        let place = Source::linked(index.clone().open(cx, this.shadow.link, self.len()));
        (&mut self[index], place)
    }

    fn get_disjoint_mut<const N: usize>(
        &mut self,
        indices: [usize; N],
        [this, _]: Sources,
    ) -> Result<[&mut T; N], slice::GetDisjointMutError> {
        let elements = Elements::open(cx, this, self.len());
        match self.get_disjoint_mut(indices) {
            Ok(found) => (Ok(found), gather(cx, [gather(cx, indices.map(|i| elements.place(i)))])),
            failure => constant(failure),
        }
    }

    fn first_chunk<const N: usize>(&self, [this]: Sources) -> Option<&[T; N]> {
        optional(cx, self.first_chunk(), || chunk(cx, this, 0, N))
    }

    fn last_chunk<const N: usize>(&self, [this]: Sources) -> Option<&[T; N]> {
        optional(cx, self.last_chunk(), || chunk(cx, this, self.len() - N, N))
    }

    fn split_first_chunk<const N: usize>(&self, [this]: Sources) -> Option<(&[T; N], &[T])> {
        optional(cx, self.split_first_chunk(), || {
            gather(cx, [chunk(cx, this, 0, N), this.suffix(N)])
        })
    }

    fn split_last_chunk<const N: usize>(&self, [this]: Sources) -> Option<(&[T], &[T; N])> {
        let parts = || gather(cx, [this.suffix(0), chunk(cx, this, self.len() - N, N)]);
        optional(cx, self.split_last_chunk(), parts)
    }

    fn as_chunks<const N: usize>(&self, [this]: Sources) -> (&[[T; N]], &[T]) {
        let (chunks, rest) = self.as_chunks();
        let copies = Vec::from_iter((0..chunks.len()).map(|i| copy(cx, this.suffix(i * N), N)));
        let all = lent(Elements::build(cx, copies.len(), |i| copies[i]).owner());
        ((chunks, rest), gather(cx, [all, this.suffix(chunks.len() * N)]))
    }

    fn array_windows<const N: usize>(
        &self,
        [this]: Sources,
    ) -> Traced<'t, M, Staged<'t, M, slice::ArrayWindows<'_, T, N>, Chunking<'t, M>>> {
        cx.trace(staged(cx, self.array_windows(), Chunking(Slicing::shared(cx, self, this))))
    }

    fn first(&self, [this]: Sources) -> Option<&T> {
        optional(cx, self.first(), || element(this, 0))
    }

    fn last(&self, [this]: Sources) -> Option<&T> {
        optional(cx, self.last(), || element(this, self.len() - 1))
    }

    fn first_mut(&mut self, [this]: Sources) -> Option<&mut T> {
        let elements = Elements::open(cx, this, self.len());
        optional(cx, self.first_mut(), || elements.place(0))
    }

    fn last_mut(&mut self, [this]: Sources) -> Option<&mut T> {
        let (elements, len) = (Elements::open(cx, this, self.len()), self.len());
        optional(cx, self.last_mut(), || elements.place(len - 1))
    }

    fn split_first(&self, [this]: Sources) -> Option<(&T, &[T])> {
        optional(cx, self.split_first(), || gather(cx, [element(this, 0), this.suffix(1)]))
    }

    fn split_last(&self, [this]: Sources) -> Option<(&T, &[T])> {
        optional(cx, self.split_last(), || {
            gather(cx, [element(this, self.len() - 1), this.suffix(0)])
        })
    }

    fn split_first_mut(&mut self, [this]: Sources) -> Option<(&mut T, &mut [T])> {
        let elements = Elements::open(cx, this, self.len());
        optional(cx, self.split_first_mut(), || gather(cx, [elements.place(0), elements.suffix(1)]))
    }

    fn split_last_mut(&mut self, [this]: Sources) -> Option<(&mut T, &mut [T])> {
        let (elements, len) = (Elements::open(cx, this, self.len()), self.len());
        let parts = || gather(cx, [elements.place(len - 1), elements.suffix(0)]);
        optional(cx, self.split_last_mut(), parts)
    }

    fn split_at(&self, mid: usize, [this, _]: Sources) -> (&[T], &[T]) {
        (self.split_at(mid), gather(cx, [this.suffix(0), this.suffix(mid)]))
    }

    fn split_at_checked(&self, mid: usize, [this, _]: Sources) -> Option<(&[T], &[T])> {
        optional(cx, self.split_at_checked(mid), || gather(cx, [this.suffix(0), this.suffix(mid)]))
    }

    fn split_at_mut(&mut self, mid: usize, [this, _]: Sources) -> (&mut [T], &mut [T]) {
        let elements = Elements::open(cx, this, self.len());
        (self.split_at_mut(mid), gather(cx, [elements.suffix(0), elements.suffix(mid)]))
    }

    fn split_at_mut_checked(
        &mut self,
        mid: usize,
        [this, _]: Sources,
    ) -> Option<(&mut [T], &mut [T])> {
        let elements = Elements::open(cx, this, self.len());
        let halves = || gather(cx, [elements.suffix(0), elements.suffix(mid)]);
        optional(cx, self.split_at_mut_checked(mid), halves)
    }

    fn windows(&self, size: usize, [this, _]: Sources) -> Pieces<'t, M, slice::Windows<'_, T>> {
        Slicing::shared(cx, self, this).trace(self.windows(size))
    }

    fn chunks(&self, size: usize, [this, _]: Sources) -> Pieces<'t, M, slice::Chunks<'_, T>> {
        Slicing::shared(cx, self, this).trace(self.chunks(size))
    }

    fn chunks_exact(
        &self,
        size: usize,
        [this, _]: Sources,
    ) -> Pieces<'t, M, slice::ChunksExact<'_, T>> {
        Slicing::shared(cx, self, this).trace(self.chunks_exact(size))
    }

    fn rchunks(&self, size: usize, [this, _]: Sources) -> Pieces<'t, M, slice::RChunks<'_, T>> {
        Slicing::shared(cx, self, this).trace(self.rchunks(size))
    }

    fn rchunks_exact(
        &self,
        size: usize,
        [this, _]: Sources,
    ) -> Pieces<'t, M, slice::RChunksExact<'_, T>> {
        Slicing::shared(cx, self, this).trace(self.rchunks_exact(size))
    }

    fn chunk_by<F: FnMut(&T, &T) -> bool>(
        &self,
        f: F,
        [this, _]: Sources,
    ) -> Traced<'t, M, Runs<'_, 't, M, T, F>> {
        cx.trace(Runs { rest: Rest::new(cx, self, this), belong_together: f })
    }

    fn split<F: FnMut(&T) -> bool>(
        &self,
        f: F,
        [this, _]: Sources,
    ) -> Traced<'t, M, Split<'_, 't, M, T, F>> {
        cx.trace(Split { rest: Some(Rest::new(cx, self, this)), is_separator: f })
    }

    fn chunks_mut(
        &mut self,
        size: usize,
        [this, _]: Sources,
    ) -> Pieces<'t, M, slice::ChunksMut<'_, T>> {
        Slicing::exclusive(cx, self, this).trace(self.chunks_mut(size))
    }

    fn chunks_exact_mut(
        &mut self,
        size: usize,
        [this, _]: Sources,
    ) -> Pieces<'t, M, slice::ChunksExactMut<'_, T>> {
        Slicing::exclusive(cx, self, this).trace(self.chunks_exact_mut(size))
    }

    fn rchunks_mut(
        &mut self,
        size: usize,
        [this, _]: Sources,
    ) -> Pieces<'t, M, slice::RChunksMut<'_, T>> {
        Slicing::exclusive(cx, self, this).trace(self.rchunks_mut(size))
    }

    fn to_vec(&self, [this]: Sources) -> Vec<T>
    where
        T: Clone,
    {
        (self.to_vec(), copy(cx, this, self.len()))
    }

    fn repeat(&self, n: usize, [this, _]: Sources) -> Vec<T>
    where
        T: Copy,
    {
        let all = self.repeat(n);
        let elements = Elements::build(cx, all.len(), |i| shared(this.part(i % self.len())));
        (all, elements.owner())
    }

    fn fill(&mut self, value: T, [this, item]: Sources)
    where
        T: Clone,
    {
        self.fill(value);
        Elements::open(cx, this, self.len()).write(self.len(), |_| shared(item));
        constant(())
    }

    fn fill_with<F: FnMut() -> T>(&mut self, mut f: F, [this, _]: Sources) {
        let elements = Elements::open(cx, this, self.len());
        for (index, item) in self.iter_mut().enumerate() {
            let (value, source) = cx.invoke([], &mut f);
            *item = value;
            elements.set(index, source);
        }
        constant(())
    }

    fn copy_from_slice(&mut self, from: &[T], [this, that]: Sources)
    where
        T: Copy,
    {
        self.copy_from_slice(from);
        Elements::open(cx, this, self.len()).write(self.len(), |i| shared(that.part(i)));
        constant(())
    }

    fn clone_from_slice(&mut self, from: &[T], [this, that]: Sources)
    where
        T: Clone,
    {
        self.clone_from_slice(from);
        Elements::open(cx, this, self.len()).write(self.len(), |i| shared(that.part(i)));
        constant(())
    }

    fn copy_within<R: RangeBounds<usize>>(&mut self, from: R, to: usize, [this, _, _]: Sources)
    where
        T: Copy,
    {
        let (start, bounds) = (start_of(&from), bounds_of(&from));
        self.copy_within(bounds, to);
        let elements = Elements::open(cx, this, self.len());
        elements.skip(to).write(self[bounds].len(), |i| shared(elements.get(start + i)));
        constant(())
    }

    fn swap_with_slice(&mut self, other: &mut [T], [this, that]: Sources) {
        self.swap_with_slice(other);
        let [ours, theirs] = [this, that].map(|place| Elements::open(cx, place, self.len()));
        (0..self.len()).for_each(|i| theirs.set(i, exchange(cx, ours.slot(i), theirs.get(i))));
        constant(())
    }

    fn swap(&mut self, a: usize, b: usize, [this, _, _]: Sources) {
        self.swap(a, b);
        Elements::open(cx, this, self.len()).swap(a, b);
        constant(())
    }

    fn reverse(&mut self, [this]: Sources) {
        self.reverse();
        permute(cx, this, self.len(), |i| self.len() - 1 - i)
    }

    fn rotate_left(&mut self, by: usize, [this, _]: Sources) {
        self.rotate_left(by);
        permute(cx, this, self.len(), |i| (i + by) % self.len())
    }

    fn rotate_right(&mut self, by: usize, [this, _]: Sources) {
        self.rotate_right(by);
        permute(cx, this, self.len(), |i| (i + self.len() - by) % self.len())
    }

    fn partition_point<P: FnMut(&T) -> bool>(&self, mut f: P, sources: Sources) -> usize {
        constant(self.partition_point(|item| examine(cx, (self, item), sources, &mut f)))
    }

    fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(
        &'a self,
        mut f: F,
        sources: Sources,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        constant(self.binary_search_by(|item| examine(cx, (self, item), sources, &mut f)))
    }

    fn binary_search_by_key<'a, B: Ord, F: FnMut(&'a T) -> B>(
        &'a self,
        key: &B,
        mut f: F,
        [this, _, closure]: Sources,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        let key_of = |item| examine(cx, (self, item), [this, closure], &mut f);
        constant(self.binary_search_by_key(key, key_of))
    }
}

impl<T> SliceHow for Vec<T> {}
impl<T, const N: usize> SliceHow for [T; N] {}

/// Gives each element the shadow that the one at `origin` of its index had.
pub fn permute<'t, M: Mode>(
    cx: Cx<'t, M>,
    place: Source<'t, M>,
    len: usize,
    origin: impl Fn(usize) -> usize,
) -> Pair<'t, M, ()> {
    let elements = Elements::open(cx, place, len);
    elements.write(len, |i| elements.get(origin(i)));
    constant(())
}

// Apart from the rest, so that it leaves slices of strings alone.
#[rules(Concat)]
impl<V: Positional> [V] {
    fn concat<T: Clone>(&self, [this]: Sources) -> Vec<T>
    where
        V: Borrow<[T]>,
    {
        let all = self.concat();
        let (elements, mut start) = (Elements::new(cx, all.len()), 0);
        for (index, piece) in self.iter().enumerate() {
            let (len, piece) = (piece.borrow().len(), this.part(index));
            elements.skip(start).write(len, |i| shared(piece.part(i)));
            start += len;
        }
        (all, elements.owner())
    }
}

impl<V: Positional> ConcatHow for Vec<V> {}
impl<V: Positional, const N: usize> ConcatHow for [V; N] {}

#[rules(Nested)]
impl<T, const N: usize> [[T; N]] {
    fn as_flattened(&self, [this]: Sources) -> &[T] {
        (self.as_flattened(), lent(flattened::<M, N>(cx, this, self.len())))
    }
}

impl<T, const N: usize> NestedHow for Vec<[T; N]> {}
impl<T, const N: usize, const LEN: usize> NestedHow for [[T; N]; LEN] {}

#[rules(NestedVec)]
impl<T, const N: usize> Vec<[T; N]> {
    fn into_flattened(self, [this]: Sources) -> Vec<T> {
        let source = flattened::<M, N>(cx, this, self.len());
        (self.into_flattened(), source)
    }
}

/// A new sequence with the elements of `len` arrays.
fn flattened<'t, M: Mode, const N: usize>(
    cx: Cx<'t, M>,
    arrays: Source<'t, M>,
    len: usize,
) -> Source<'t, M> {
    Elements::build(cx, len * N, |i| shared(arrays.part(i / N).part(i % N))).owner()
}
