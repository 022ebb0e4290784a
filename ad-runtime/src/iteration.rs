//! Iterators that carry derivatives.
//!
//! They keep the user's `Item` type, and leave each item's shadow as a message. So they can be
//! passed wherever an `impl Iterator` is expected, and a plain iterator counts as one of constants.

use crate::dispatch::{Probe, default};
use crate::flag::{No, Yes};
use crate::mode::Mode;
use crate::pullback::{Call, Ruled};
use crate::seeds::note_free_order;
use crate::shadow::{Cx, Link, Shadow, Slot, Source};
use crate::structure::Carrier;
use crate::tape::Unnamed;
use std::any::type_name;
use std::collections::{VecDeque, vec_deque};
use std::iter::FusedIterator;
use std::slice;

/// An item and its source.
pub type Pair<'t, M, T> = (T, Source<'t, M>);

/// Makes an iterator of the user's items out of one of pairs of an item and its source.
#[derive(Clone)]
pub struct Traced<'t, M: Mode, Pairs> {
    pub cx: Cx<'t, M>,
    pub pairs: Pairs,
}

impl<'t, M: Mode, Pairs> Traced<'t, M, Pairs> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn announce<T>(&self, pair: Option<(T, Source<'t, M>)>) -> Option<T> {
        let (item, source) = pair?;
        self.cx.mailbox().send_result(source);
        Some(item)
    }
}

impl<'t, M: Mode, T, Pairs: Iterator<Item = (T, Source<'t, M>)>> Iterator for Traced<'t, M, Pairs> {
    type Item = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<T> {
        let pair = self.pairs.next();
        self.announce(pair)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<T> {
        let pair = self.pairs.nth(n);
        self.announce(pair)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.pairs.size_hint()
    }
}

impl<'t, M: Mode, T, Pairs: DoubleEndedIterator<Item = (T, Source<'t, M>)>> DoubleEndedIterator
    for Traced<'t, M, Pairs>
{
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        let pair = self.pairs.next_back();
        self.announce(pair)
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<T> {
        let pair = self.pairs.nth_back(n);
        self.announce(pair)
    }
}

impl<'t, M: Mode, T, Pairs: ExactSizeIterator<Item = (T, Source<'t, M>)>> ExactSizeIterator
    for Traced<'t, M, Pairs>
{
}

impl<'t, M: Mode, T, Pairs: FusedIterator<Item = (T, Source<'t, M>)>> FusedIterator
    for Traced<'t, M, Pairs>
{
}

/// Where the shadows of an iterator's items are.
#[derive(Clone, Copy)]
enum Origin<'t, M: Mode> {
    /// Any messages are ignored, as after `stop_gradient`.
    Constants,
    Messages,
    /// In the slots of a sequence. `next` is that of the front item.
    Slots {
        next: Slot<'t, M>,
        access: Access,
    },
}

/// How an iterator gives the elements of its container.
#[derive(Clone, Copy)]
pub enum Access {
    Owned,
    Shared,
    Exclusive,
}

impl Access {
    /// The source of the item in this slot.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn source<M: Mode>(self, slot: Slot<'_, M>) -> Source<'_, M> {
        match self {
            Access::Owned => slot.read(),
            Access::Shared => slot.glance().resolved().map(Shadow::borrowed),
            Access::Exclusive => Source::linked(slot.place()),
        }
    }
}

/// The items of a sequence or an iterator, each with its source.
pub struct Items<'t, M: Mode, I> {
    cx: Cx<'t, M>,
    iterator: I,
    origin: Origin<'t, M>,
}

impl<M: Mode, I: Clone> Clone for Items<'_, M, I> {
    #[inline]
    fn clone(&self) -> Self {
        if let Origin::Slots { next, access: Access::Owned } = self.origin {
            next.block.is_shared.set(true);
        }
        Items { iterator: self.iterator.clone(), ..*self }
    }
}

impl<'t, M: Mode, I: Iterator> Items<'t, M, I> {
    /// For an iterator of known length that moves out the values of the slots from `first` on.
    pub fn owning(cx: Cx<'t, M>, iterator: I, first: Option<Slot<'t, M>>) -> Self {
        let slots = |next| Origin::Slots { next, access: Access::Owned };
        Items { cx, iterator, origin: first.map_or(Origin::Messages, slots) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn skip_slots(&mut self, count: usize) {
        if let Origin::Slots { next, .. } = &mut self.origin {
            *next = next.offset(count);
        }
    }

    /// `offset` is how far from the front the item was.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pair(
        &mut self,
        offset: impl FnOnce(&I) -> usize,
        advance: impl FnOnce(&mut I) -> Option<I::Item>,
    ) -> Option<(I::Item, Source<'t, M>)> {
        if let Origin::Messages = self.origin {
            self.cx.mailbox().clear();
        }
        let item = advance(&mut self.iterator)?;
        let source = match self.origin {
            Origin::Constants => Source::CONSTANT,
            Origin::Messages => self.cx.mailbox().take_result(),
            Origin::Slots { next, access } => access.source(next.offset(offset(&self.iterator))),
        };
        Some((item, source))
    }
}

impl<'t, M: Mode, I: Iterator> Iterator for Items<'t, M, I> {
    type Item = (I::Item, Source<'t, M>);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        let pair = self.pair(|_| 0, I::next);
        self.skip_slots(1);
        pair
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let pair = self.pair(|_| n, |iterator| iterator.nth(n));
        self.skip_slots(n.wrapping_add(1));
        pair
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iterator.size_hint()
    }
}

impl<M: Mode, I: DoubleEndedIterator> DoubleEndedIterator for Items<'_, M, I> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.pair(|rest| rest.size_hint().0, I::next_back)
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        self.pair(|rest| rest.size_hint().0, |iterator| iterator.nth_back(n))
    }
}

impl<M: Mode, I: ExactSizeIterator> ExactSizeIterator for Items<'_, M, I> {}

impl<M: Mode, I: FusedIterator> FusedIterator for Items<'_, M, I> {}

/// How the type of this name would give its elements, and the name of their container. Generic code has
/// only that to go by. The iterator's name would not do: any type's `into_iter` may return a slice's.
#[cfg_attr(not(debug_assertions), inline(always))]
fn container(name: &str) -> (Access, &str) {
    match (name.strip_prefix("&mut "), name.strip_prefix("&")) {
        (Some(target), _) => (Access::Exclusive, target),
        (None, Some(target)) => (Access::Shared, target),
        (None, None) => (Access::Owned, name),
    }
}

/// How the type of this name gives its values, if it is a map.
#[cfg_attr(not(debug_assertions), inline(always))]
fn map_access(name: &str) -> Option<Access> {
    let (access, name) = container(name);
    let is_map = name.starts_with("std::collections::hash::map::HashMap<")
        || name.starts_with("alloc::collections::btree::map::BTreeMap<");
    is_map.then_some(access)
}

/// How the type of this name gives its elements, if it is `Positional`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn positional_access(name: &str) -> Option<Access> {
    let (access, name) = container(name);
    let is_positional = name.starts_with("[")
        || name.starts_with("alloc::vec::Vec<")
        || name.starts_with("alloc::boxed::Box<[")
        || name.starts_with("alloc::collections::vec_deque::VecDeque<")
        || name.starts_with("alloc::collections::binary_heap::BinaryHeap<")
        || name.starts_with("smallvec::SmallVec<")
        || name.starts_with("core::option::Option<")
        || name.starts_with("core::result::Result<")
        || name.starts_with("nalgebra::base::matrix::Matrix<") && !name.contains("ViewStorage");
    is_positional.then_some(access)
}

/// Whether `C` is a `Vec` or an array of what the slice `S` has.
pub(crate) fn lends_slice<C: ?Sized, S: ?Sized>() -> bool {
    let (whole, slice) = (type_name::<C>(), type_name::<S>());
    let item = slice.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let rest = whole.strip_prefix("alloc::vec::Vec<").or_else(|| whole.strip_prefix('['));
    rest.zip(item)
        .and_then(|(rest, item)| rest.strip_prefix(item))
        .is_some_and(|end| end.starts_with(['>', ';']))
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The items of an iterator, or of a slice, array, `Vec`, map, `Option` or `Result`, or of a
    /// reference to one.
    #[inline]
    #[track_caller]
    pub fn items<I: IntoIterator>(
        self,
        iterable: I,
        source: Source<'t, M>,
    ) -> Items<'t, M, I::IntoIter> {
        let (link, access) = (source.shadow.link, positional_access(type_name::<I>()));
        if access.is_none()
            && !link.is_none()
            && let Some(access) = map_access(type_name::<I>())
        {
            let (order, iterator) = (link.order_of(Unnamed::new(&iterable)), iterable.into_iter());
            let first = self.entries(link, order, iterator.size_hint().0, access);
            return Items::owning(self, iterator, Some(first));
        }
        let iterator = iterable.into_iter();
        let len = if let Some(Access::Exclusive) = access { iterator.size_hint().0 } else { 0 };
        let origin = self.origin(link, access, len, type_name::<I>(), type_name::<I::IntoIter>());
        Items { cx: self, iterator, origin }
    }

    /// What `items` need not compile for each type. `len` is how many items may be written to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn origin(
        self,
        link: Link<'t, M>,
        access: Option<Access>,
        len: usize,
        iterable: &str,
        iterator: &str,
    ) -> Origin<'t, M> {
        let origin = match access {
            Some(access @ Access::Exclusive) => {
                self.open(link, len).map(|next| Origin::Slots { next, access })
            }
            Some(access) => link.first().map(|next| Origin::Slots { next, access }),
            None => {
                // A container that is constant so far would lose what is written to its items.
                let lends_items =
                    link.is_exclusive() && iterable.starts_with("&mut ") && iterable != iterator;
                // The message borrows a copy of the name, so that only a panic stores it.
                assert!(
                    link.first().is_none() && !lends_items,
                    "cannot differentiate iteration over `{}` here: pass its `.iter()`, \
                     `.iter_mut()` or `.into_iter()` instead",
                    { iterable }
                );
                None
            }
        };
        origin.unwrap_or(if link.resolved().is_none() {
            Origin::Constants
        } else {
            Origin::Messages
        })
    }

    /// The first slot of the items of a map whose keys generic code cannot read, in the map's order.
    fn entries(
        self,
        link: Link<'t, M>,
        order: Option<Vec<Option<usize>>>,
        len: usize,
        access: Access,
    ) -> Slot<'t, M> {
        note_free_order();
        let (old, index) = (link.first(), |at| order.as_ref().map_or(Some(at), |all| all[at]));
        let block = self.gathered((0..len).map(|at| Some(old?.offset(index(at)?))));
        if let (Access::Exclusive, Some(owner)) = (access, link.last_slot()) {
            self.set_link(owner, Link::owning(block));
        }
        let first = Slot { block: self.zeros(len), index: 0 };
        for index in 0..len {
            let value = access.source(Slot { block, index });
            self.assign(first.offset(index), self.assemble(&[Source::CONSTANT, value]));
        }
        first
    }

    /// What a rule returns for an iterator over these pairs.
    #[inline]
    pub fn trace<Pairs>(self, pairs: Pairs) -> (Traced<'t, M, Pairs>, Source<'t, M>) {
        (Traced { cx: self, pairs }, Source::linked(Link::OPAQUE))
    }
}

/// A container that `Cx::items` can iterate over.
pub trait Positional {}

impl<T> Positional for [T] {}
impl<T, const N: usize> Positional for [T; N] {}
impl<T> Positional for Vec<T> {}
impl<T> Positional for VecDeque<T> {}
impl<T> Positional for Option<T> {}
impl<T, E> Positional for Result<T, E> {}
impl<T: Positional + ?Sized> Positional for &T {}
impl<T: Positional + ?Sized> Positional for &mut T {}
impl<T> Positional for Box<[T]> {}

pub fn require_sequence(_: &impl Positional) {}

/// What a result that is spelt `Iter` or `IterMut` is taken for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is taken for the iterator of a slice",
    note = "write the type with its module, such as `self::Iter`"
)]
pub trait OverSequence {
    type Element;
}

macro_rules! over_sequences {
    ($($module:ident)*) => {$(
        impl<'a, T> OverSequence for $module::Iter<'a, T> {
            type Element = &'a T;
        }

        impl<'a, T> OverSequence for $module::IterMut<'a, T> {
            type Element = &'a mut T;
        }
    )*};
}
over_sequences!(slice vec_deque);

/// A container that finds its items' shadows in a way of its own, as a map does.
pub trait Iterable: IntoIterator {
    type Pairs<'t, M: Mode>: Iterator<Item = (Self::Item, Source<'t, M>)>;

    fn pairs<'t, M: Mode>(self, cx: Cx<'t, M>, source: Source<'t, M>) -> Self::Pairs<'t, M>;
}

/// Iterates by `Cx::items`. `known` is `No` for a type whose own iterator has no derivative.
#[derive(Clone, Copy, Default)]
pub struct ByItems<Known> {
    pub known: Known,
}

#[derive(Clone, Copy, Default)]
pub struct ByPairs {
    pub known: Yes,
}

impl<K> ByItems<K> {
    #[inline]
    pub fn start<'t, M: Mode, I: IntoIterator>(
        self,
        iterable: I,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, Items<'t, M, I::IntoIter>, 1> {
        call.defer(|cx, [source]| (cx.items(iterable, source), Source::CONSTANT))
    }
}

impl ByPairs {
    #[inline]
    pub fn start<'t, M: Mode, I: Iterable>(
        self,
        iterable: I,
        call: Call<'t, M, 1>,
    ) -> Ruled<'t, M, I::Pairs<'t, M>, 1> {
        call.defer(|cx, [source]| (iterable.pairs(cx, source), Source::CONSTANT))
    }
}

macro_rules! iterations {
    ($($level:literal [$($bound:tt)*] $strategy:ty;)*) => {$(
        impl<T: $($bound)*> Probe<T, $level> {
            #[inline]
            pub fn iteration(&self) -> $strategy {
                default()
            }
        }
    )*};
}

iterations! {
    0 [Positional] ByItems<Yes>;
    1 [Iterable] ByPairs;
    // Levels 2 and 3 have the user's own impls.
    4 [Carrier] ByItems<No>;
    5 [] ByItems<Yes>;
}
