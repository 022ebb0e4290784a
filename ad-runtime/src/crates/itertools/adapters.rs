//! Iterators over pairs that give the items of itertools' adapters, in its order.

use crate::iteration::Pair;
use crate::mode::Mode;
use crate::rules::collect::Collect;
use crate::rules::parts::{gather, shared};
use crate::shadow::Cx;
use std::iter::Fuse;
use std::marker::PhantomData;

/// A tuple whose parts have one type.
pub trait Tuple: Sized {
    type Item;
    const LEN: usize;

    /// `None` as soon as a part is missing.
    fn of<'t, M: Mode>(
        cx: Cx<'t, M>,
        part: impl FnMut(usize) -> Option<Pair<'t, M, Self::Item>>,
    ) -> Option<Pair<'t, M, Self>>;
}

macro_rules! tuples {
    ($($len:literal: $($name:ident $index:literal)*;)*) => {$(
        impl<T> Tuple for ($(tuples!(@type $name),)*) {
            type Item = T;
            const LEN: usize = $len;

            fn of<'t, M: Mode>(cx: Cx<'t, M>, mut part: impl FnMut(usize) -> Option<Pair<'t, M, T>>) -> Option<Pair<'t, M, Self>> {
                $(let $name = part($index)?;)*
                Some((($($name.0,)*), gather(cx, [$($name.1),*])))
            }
        }
    )*};
    (@type $name:ident) => { T };
}

tuples! {
    1: a 0;
    2: a 0 b 1;
    3: a 0 b 1 c 2;
    4: a 0 b 1 c 2 d 3;
    5: a 0 b 1 c 2 d 3 e 4;
    6: a 0 b 1 c 2 d 3 e 4 f 5;
}

fn copy<'t, M: Mode, T: Clone>((item, source): &Pair<'t, M, T>) -> Pair<'t, M, T> {
    (item.clone(), shared(*source))
}

/// Tuples that do not overlap.
pub struct Tuples<'t, M: Mode, I, T>(pub Cx<'t, M>, pub Fuse<I>, pub PhantomData<T>);

impl<'t, M: Mode, I: Iterator<Item = Pair<'t, M, T::Item>>, T: Tuple> Iterator
    for Tuples<'t, M, I, T>
{
    type Item = Pair<'t, M, T>;

    fn next(&mut self) -> Option<Self::Item> {
        T::of(self.0, |_| self.1.next())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Grouping {
    Windows,
    CircularWindows,
    Combinations,
}

/// Tuples that share items.
#[derive(Clone)]
pub struct Groups<'t, M: Mode, I: Iterator, T> {
    cx: Cx<'t, M>,
    grouping: Grouping,
    rest: Fuse<I>,
    seen: Vec<I::Item>,
    /// Where the next tuple's parts are among the items.
    positions: Vec<usize>,
    has_begun: bool,
    tuple: PhantomData<T>,
}

impl<'t, M: Mode, I: Iterator, T> Groups<'t, M, I, T> {
    pub fn new(cx: Cx<'t, M>, pairs: I, grouping: Grouping) -> Self {
        Groups {
            cx,
            grouping,
            rest: pairs.fuse(),
            seen: Vec::new(),
            positions: Vec::new(),
            has_begun: false,
            tuple: PhantomData,
        }
    }

    fn has(&mut self, position: usize) -> bool {
        let missing = (position + 1).saturating_sub(self.seen.len());
        self.seen.extend(self.rest.by_ref().take(missing));
        position < self.seen.len()
    }

    /// Finds the positions of the next group, which has `len` items.
    fn advance(&mut self, len: usize) -> Option<()> {
        match self.grouping {
            _ if !std::mem::replace(&mut self.has_begun, true) => self.positions.extend(0..len),
            Grouping::Combinations => self.next_combination()?,
            _ => self.positions.iter_mut().for_each(|position| *position += 1),
        }
        let wraps = self.grouping == Grouping::CircularWindows && self.has(self.positions[0]);
        let is_whole = self.positions.last().copied().is_none_or(|last| self.has(last));
        (wraps || is_whole).then_some(())
    }

    /// Moves the last position that has room, and those behind it up to it.
    fn next_combination(&mut self) -> Option<()> {
        let len = self.positions.len();
        let moved = (0..len).rfind(|&index| self.has(self.positions[index] + len - index))?;
        let start = self.positions[moved] + 1;
        self.positions.splice(moved.., start..start + len - moved);
        Some(())
    }
}

impl<'t, M: Mode, I: Iterator<Item = Pair<'t, M, T::Item>>, T: Tuple<Item: Clone>> Iterator
    for Groups<'t, M, I, T>
{
    type Item = Pair<'t, M, T>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance(T::LEN)?;
        T::of(self.cx, |index| Some(copy(&self.seen[self.positions[index] % self.seen.len()])))
    }
}

/// Vectors of this many items.
#[derive(Clone)]
pub struct Combinations<'t, M: Mode, I: Iterator<Item: Clone>>(pub Groups<'t, M, I, ()>, pub usize);

impl<'t, M: Mode, I: Iterator<Item = Pair<'t, M, T>>, T: Clone> Iterator
    for Combinations<'t, M, I>
{
    type Item = Pair<'t, M, Vec<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        let Combinations(groups, len) = self;
        groups.advance(*len)?;
        Some(Collect::collect(groups.cx, groups.positions.iter().map(|&at| copy(&groups.seen[at]))))
    }
}

/// Panics if one side ends before the other.
#[derive(Clone)]
pub struct ZipEq<A, B>(pub A, pub B);

impl<A: Iterator, B: Iterator> Iterator for ZipEq<A, B> {
    type Item = (A::Item, B::Item);

    fn next(&mut self) -> Option<Self::Item> {
        let (a, b) = (self.0.next(), self.1.next());
        assert!(a.is_some() == b.is_some(), "the iterators of `zip_eq` differ in length");
        a.zip(b)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for ZipEq<A, B> {}

/// Each item of the outer iterator, with each of a clone of the inner one.
#[derive(Clone)]
pub struct Product<A: Iterator, B> {
    pub outer: Fuse<A>,
    pub inner: B,
    pub row: Option<(A::Item, B)>,
}

impl<'t, M: Mode, T: Clone, A: Iterator<Item = Pair<'t, M, T>>, B: Iterator + Clone> Iterator
    for Product<A, B>
{
    type Item = (Pair<'t, M, T>, B::Item);

    fn next(&mut self) -> Option<Self::Item> {
        if let Some((left, rest)) = &mut self.row
            && let Some(right) = rest.next()
        {
            return Some((copy(left), right));
        }
        let mut rest = self.inner.clone();
        let (right, left) = (rest.next()?, self.outer.next()?);
        Some((copy(&self.row.insert((left, rest)).0), right))
    }
}

/// Takes turns, until both sides have ended.
#[derive(Clone)]
pub struct Interleave<A, B> {
    pub sides: (Fuse<A>, Fuse<B>),
    pub is_first_next: bool,
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Interleave<A, B> {
    type Item = A::Item;

    fn next(&mut self) -> Option<A::Item> {
        let ((a, b), is_first) = (&mut self.sides, self.is_first_next);
        self.is_first_next = !is_first;
        if is_first { a.next().or_else(|| b.next()) } else { b.next().or_else(|| a.next()) }
    }
}
