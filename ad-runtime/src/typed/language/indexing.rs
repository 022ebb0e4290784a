//! `base[index]`. The base's shape names an indexer, which picks the rule.

use super::conversions::{Convert, Refit};
use super::loans::Home;
use super::parts::{At, Pointee, Span};
use super::places::{AdjointOf, Close, Opened, Opening, Part, Site};
use crate::flag::{Flag, No, Yes};
use crate::typed::call::{Call, Outcome, Pull, Pullback};
use crate::typed::gate::copyable;
use crate::typed::mode::{Care, Cx, Mode};
use crate::typed::shadow::{Adjoint, Shadow, add, zero};
use crate::typed::shape::{Builtin, Member, Mut, Nil, Owned, Shape, Unindexed};
use std::marker::PhantomData;
use std::ops::{self, Bound, RangeBounds};

/// A type whose items lie in the order of their slots.
#[diagnostic::on_unimplemented(message = "the items of `{Self}` have no derivatives")]
pub trait Sequence {
    fn length(&self) -> usize;
}

macro_rules! sequences {
    ($([$($generics:tt)*] $type:ty, |$items:ident| $length:expr;)*) => {$(
        impl<$($generics)*> Sequence for $type {
            #[inline(always)]
            fn length(&self) -> usize {
                let $items = self;
                $length
            }
        }
    )*};
}

sequences! {
    [T] [T], |items| items.len();
    [T] Vec<T>, |items| items.len();
    [T, const N: usize] [T; N], |items| items.len();
    [T: Sequence + ?Sized] &T, |items| T::length(items);
    [T: Sequence + ?Sized] &mut T, |items| T::length(items);
}

/// Stands in for the `Member` of an index that is no literal.
#[derive(Clone, Copy)]
pub struct Computed;

/// Turns an index into the key of a `Part`. `H` is the index again, if it is a literal.
pub trait Keyed<T: ?Sized, I, H> {
    type Key: 'static;

    fn key(base: &T, index: I, literal: H) -> Self::Key;
}

macro_rules! keys {
    ($([$($generics:tt)*] $indexer:ident $index:ty, $literal:ty => $key:ty,
        |$base:pat_param, $at:pat_param, $member:pat_param| $make:expr;)*) => {$(
        impl<$($generics)*> Keyed<T, $index, $literal> for $indexer {
            type Key = $key;

            #[inline(always)]
            fn key($base: &T, $at: $index, $member: $literal) -> $key {
                $make
            }
        }
    )*};
}

keys! {
    [T: ?Sized, I, H] Unindexed I, H => At<()>, |_, _, _| At { position: (), len: 0 };
    [T: Sequence + ?Sized] Builtin usize, Computed => At<usize>,
        |base, position, _| At { position, len: base.length() };
    [T: Sequence + ?Sized, const INDEX: u64] Builtin usize, Member<0, INDEX> => At<Member<0, INDEX>>,
        |base, _, position| At { position, len: base.length() };
}

macro_rules! ranges {
    ($($range:ty),*) => {
        keys! {$(
            [T: Sequence + ?Sized] Builtin $range, Computed => Span,
                |base, range, _| span(&range, base.length());
        )*}
    };
}
ranges!(ops::Range<usize>, ops::RangeInclusive<usize>, ops::RangeFrom<usize>, ops::RangeFull);
ranges!(ops::RangeTo<usize>, ops::RangeToInclusive<usize>);

#[inline(always)]
fn span(range: &impl RangeBounds<usize>, len: usize) -> Span {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    Span { start, end, len }
}

#[inline(always)]
pub fn indexer<M: Mode, L: Flag, K: Shape>(_: Shadow<'_, M, L, K>) -> K::Indexer {
    Default::default()
}

/// The key of an item that is borrowed.
#[inline(always)]
pub fn key<X: Keyed<T, I, H>, T: ?Sized, I, H>(_: X, base: &T, index: I, literal: H) -> X::Key {
    X::key(base, index, literal)
}

/// Opens an item through `&self`. Only a built-in index can close it again.
#[diagnostic::on_unimplemented(
    message = "indexing `{Self}` has no derivative here",
    note = "put `#[differentiate]` on its impl of `Index`"
)]
pub trait Indexing<X, I, H, K: Shape, P: Shape, W: Flag> {
    fn open<'t, M: Mode, L: Flag>(
        &self,
        index: (X, I, H, W),
        cx: Cx<'t, M>,
        whole: &mut Shadow<'t, M, L, K>,
    ) -> (
        Shadow<'t, M, L, P>,
        impl Site<Whole = Shadow<'t, M, L, K>, Part = Shadow<'t, M, L, P>>
        + Close<Shadow<'t, M, L, K>, Shadow<'t, M, L, P>>
        + 't,
    );
}

/// Opens an item that will be written. What it gives last closes the item.
#[diagnostic::on_unimplemented(
    message = "writing to an item of `{Self}` has no derivative",
    note = "put `#[differentiate]` on its impl of `IndexMut`"
)]
pub trait IndexingMut<X, I, H, K: Shape, P: Shape> {
    fn open<'t, M: Mode, L: Flag>(
        &mut self,
        index: (X, I, H, Yes),
        cx: Cx<'t, M>,
        whole: &mut Shadow<'t, M, L, K>,
    ) -> (
        Shadow<'t, M, L, P>,
        impl Site<Whole = Shadow<'t, M, L, K>, Part = Shadow<'t, M, L, P>> + 't,
        impl Close<Shadow<'t, M, L, K>, Shadow<'t, M, L, P>> + 't,
    );
}

/// Implements both for an indexer with keys. The site's type is spelt out, since an opaque one would
/// capture the lifetimes in `T`.
macro_rules! by_key {
    ($($indexer:ident),*) => {$(
        impl<T: ?Sized, I, H, K, P: Shape, W: Flag> Indexing<$indexer, I, H, K, P, W> for T
        where
            $indexer: Keyed<T, I, H>,
            K: Part<KeyOf<$indexer, T, I, H>, P, W>,
        {
            #[inline(always)]
            fn open<'t, M: Mode, L: Flag>(
                &self,
                (indexer, index, literal, writes): ($indexer, I, H, W),
                cx: Cx<'t, M>,
                whole: &mut Shadow<'t, M, L, K>,
            ) -> Opening<'t, M, L, K, KeyOf<$indexer, T, I, H>, P, W> {
                cx.open(whole, key(indexer, self, index, literal), writes)
            }
        }

        impl<T: ?Sized, I, H, K, P: Shape> IndexingMut<$indexer, I, H, K, P> for T
        where
            $indexer: Keyed<T, I, H>,
            K: Part<KeyOf<$indexer, T, I, H>, P, Yes>,
        {
            #[inline(always)]
            fn open<'t, M: Mode, L: Flag>(
                &mut self,
                (indexer, index, literal, _): ($indexer, I, H, Yes),
                cx: Cx<'t, M>,
                whole: &mut Shadow<'t, M, L, K>,
            ) -> (
                Shadow<'t, M, L, P>,
                Opened<'t, M, L, K, KeyOf<$indexer, T, I, H>, P, Yes>,
                Opened<'t, M, L, K, KeyOf<$indexer, T, I, H>, P, Yes>,
            ) {
                let (part, site) = cx.open(whole, key(indexer, &*self, index, literal), Yes);
                (part, site, site)
            }
        }
    )*};
}
by_key!(Unindexed, Builtin);

type KeyOf<X, T, I, H> = <X as Keyed<T, I, H>>::Key;

/// The shadows of a call of `index` or `index_mut`.
type Subscripted<'t, M, L, K> = (Shadow<'t, M, L, K>, Shadow<'t, M, No, Nil>);

/// The site of an item that a user's `Index` has found.
pub struct Found<'t, M: Mode, L: Flag, K: Shape, P: Shape, B>(
    B,
    PhantomData<Shadow<'t, M, L, (K, P)>>,
);

/// The site of an item that a user's `IndexMut` has found, while the whole was lent to it.
pub struct Borrowed<'t, M: Mode, L: Flag, K: Refit<S>, S: Owned, P: Shape, B> {
    converted: Opened<'t, M, L, K, Convert<S>, S, Yes>,
    homed: Opened<'t, M, L, S, Home, Mut<S>, Yes>,
    pullback: B,
    item: Opened<'t, M, L, Mut<P>, Pointee, P, Yes>,
}

copyable! {
    [M: Mode, L: Flag, K: Shape, P: Shape, B: Copy] Found<'_, M, L, K, P, B>,
    [M: Mode, L: Flag, K: Refit<S>, S: Owned, P: Shape, B: Copy] Borrowed<'_, M, L, K, S, P, B>,
}

impl<'t, M: Mode> Cx<'t, M> {
    /// Opens an item by the derivative of `index`.
    #[inline(always)]
    pub fn find<L: Flag, K: Shape, P: Shape, Y, B>(
        self,
        whole: Shadow<'t, M, L, K>,
        index: impl FnOnce(
            Call<'t, M, L, Subscripted<'t, M, L, K>>,
        ) -> Outcome<'t, M, L, Y, P, Subscripted<'t, M, L, K>, B>,
    ) -> (Shadow<'t, M, L, P>, Found<'t, M, L, K, P, B>) {
        let (_, part, _, pullback) = index(self.call((whole, self.nil())));
        (part, Found(pullback, PhantomData))
    }

    /// Opens an item by the derivative of `index_mut`, whose receiver has the shape `S`.
    #[inline(always)]
    pub fn borrow<S: Owned, L: Flag, K: Refit<S>, P: Shape, Y, B>(
        self,
        whole: &mut Shadow<'t, M, L, K>,
        index_mut: impl FnOnce(
            Call<'t, M, L, Subscripted<'t, M, L, Mut<S>>>,
        )
            -> Outcome<'t, M, L, Y, Mut<P>, Subscripted<'t, M, L, Mut<S>>, B>,
    ) -> (Shadow<'t, M, L, P>, Borrowed<'t, M, L, K, S, P, B>, Borrowed<'t, M, L, K, S, P, B>)
    where
        B: Copy,
    {
        let (mut own, converted) = self.open(whole, Convert::<S>::KEY, Yes);
        let (pointer, homed) = self.open(&mut own, Home, Yes);
        let (_, mut found, _, pullback) = index_mut(self.call((pointer, self.nil())));
        let (part, item) = self.open(&mut found, Pointee, Yes);
        let site = Borrowed { converted, homed, pullback, item };
        (part, site, site)
    }
}

impl<'t, M: Mode, L: Flag, K: Shape, P: Shape, B> Site for Found<'t, M, L, K, P, B>
where
    B: Pullback<'t, Shadow<'t, M, L, P>, Subscripted<'t, M, L, K>>,
{
    type Whole = Shadow<'t, M, L, K>;
    type Part = Shadow<'t, M, L, P>;

    #[inline(always)]
    fn unopen(self, whole: &mut Adjoint<M, L, K>, part: Adjoint<M, L, P>) {
        add(whole, self.0.pull(part, (zero(), zero()), Care::Guarded).0);
    }

    #[inline(always)]
    fn unclose(self, _: &mut Adjoint<M, L, K>) -> Adjoint<M, L, P> {
        zero()
    }
}

impl<'t, M: Mode, L: Flag, K: Refit<S>, S: Owned, P: Shape, B> Site
    for Borrowed<'t, M, L, K, S, P, B>
where
    B: Pullback<'t, Shadow<'t, M, L, Mut<P>>, Subscripted<'t, M, L, Mut<S>>>,
{
    type Whole = Shadow<'t, M, L, K>;
    type Part = Shadow<'t, M, L, P>;

    #[inline(always)]
    fn unopen(self, whole: &mut AdjointOf<Self::Whole>, part: AdjointOf<Self::Part>) {
        let mut own = zero();
        self.item.unopen(&mut zero(), part);
        Pull::pull(self.pullback, zero(), (zero(), zero()), Care::Guarded);
        self.homed.unopen(&mut own, zero());
        self.converted.unopen(whole, own);
    }

    #[inline(always)]
    fn unclose(self, whole: &mut AdjointOf<Self::Whole>) -> AdjointOf<Self::Part> {
        self.homed.unclose(&mut self.converted.unclose(whole));
        self.item.unclose(&mut zero())
    }
}

impl<'t, M: Mode, L: Flag, K: Shape, P: Shape, B> Close<Shadow<'t, M, L, K>, Shadow<'t, M, L, P>>
    for Found<'t, M, L, K, P, B>
{
    #[inline(always)]
    fn close(self, _: &mut Shadow<'t, M, L, K>, _: Shadow<'t, M, L, P>) {}
}

impl<'t, M: Mode, L: Flag, K: Refit<S>, S: Owned, P: Shape, B>
    Close<Shadow<'t, M, L, K>, Shadow<'t, M, L, P>> for Borrowed<'t, M, L, K, S, P, B>
{
    /// Closing a pointer's target or a home asks nothing of the pointer, so null ones stand in.
    #[inline(always)]
    fn close(self, whole: &mut Shadow<'t, M, L, K>, part: Shadow<'t, M, L, P>) {
        let mut own = Shadow::constant();
        self.item.close(&mut Shadow::constant(), part);
        self.homed.close(&mut own, Shadow::constant());
        self.converted.close(whole, own);
    }
}
