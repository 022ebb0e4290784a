//! The way from a flat value to one of its parts, as a position in its row.
//!
//! `a.b[i]` has the keys `(((), Nth<1>), i)`. Only an index takes any space.

use super::{Blank, Layout, Shape};
use crate::flag::{And, Flag, No, Yes};
use crate::structure::WHOLE;
use std::marker::PhantomData;

/// One step into a value.
pub trait Key: Copy + Default + 'static {
    /// The part's slot, where the type tells it, and `None` for a constant.
    const INDEX: Option<usize>;
    /// Whether a flat value can take the step by value.
    type Inline: Flag;
    /// What a record keeps of it in a flat value, whose indices are small.
    type Packed: Copy + 'static;
    /// The same key, where the backward sweep computes the index again.
    type Redone: Key;

    fn pack(self) -> Self::Packed;
    fn unpack(packed: Self::Packed, index: Option<usize>) -> Self;
    fn redone(self) -> Self::Redone;

    /// How many parts further on the step leads.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn distance(self) -> usize {
        0
    }
}

#[derive(Clone, Copy, Default)]
pub struct Nth<const INDEX: usize>;

/// A step that stays with the value, as one through a `&` does.
pub type Whole = Nth<WHOLE>;

/// A step that only an erased shadow can take.
#[derive(Clone, Copy, Default)]
pub struct Unkeyed;

/// A step to this slot, which no flat value takes.
#[derive(Clone, Copy, Default)]
pub struct InBlock(pub usize);

/// The step `K`, which leads to a constant unless the flag is set.
#[derive(Clone, Copy, Default)]
pub struct Followed<F, K>(PhantomData<(F, K)>);

/// An index that no record keeps.
#[derive(Clone, Copy, Default)]
pub struct Redone(usize);

macro_rules! kept_whole {
    () => {
        type Packed = Self;
        type Redone = Self;

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn pack(self) -> Self {
            self
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn unpack(packed: Self, _: Option<usize>) -> Self {
            packed
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn redone(self) -> Self {
            self
        }
    };
}

#[cfg(feature = "nalgebra")]
pub(crate) use kept_whole;

impl<const INDEX: usize> Key for Nth<INDEX> {
    kept_whole!();
    const INDEX: Option<usize> = Some(INDEX);
    type Inline = Yes;
}

impl Key for usize {
    const INDEX: Option<usize> = Some(0);
    type Inline = Yes;
    type Packed = u32;
    type Redone = Redone;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pack(self) -> u32 {
        self as u32
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unpack(packed: u32, index: Option<usize>) -> usize {
        index.unwrap_or(packed as usize)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn redone(self) -> Redone {
        Redone(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn distance(self) -> usize {
        self
    }
}

impl Key for Redone {
    const INDEX: Option<usize> = Some(0);
    type Inline = Yes;
    type Packed = ();
    type Redone = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pack(self) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unpack((): (), index: Option<usize>) -> Self {
        Redone(index.expect("the backward sweep computes the index"))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn redone(self) -> Self {
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn distance(self) -> usize {
        self.0
    }
}

impl Key for InBlock {
    kept_whole!();
    const INDEX: Option<usize> = Some(0);
    type Inline = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn distance(self) -> usize {
        self.0
    }
}

impl Key for Unkeyed {
    kept_whole!();
    const INDEX: Option<usize> = None;
    type Inline = No;
}

impl<F: Flag, K: Key> Key for Followed<F, K> {
    kept_whole!();
    const INDEX: Option<usize> = if F::IS_SET { K::INDEX } else { None };
    type Inline = K::Inline;
}

/// The steps from a value of the shape `K`.
pub trait Keys<K>: Copy + 'static {
    const LAYOUT: &'static Layout;
    const IS_WHOLE: bool;
    /// Whether just the last step leads to a part, which has a slot.
    const IS_ONE_STEP: bool;
    type Inline: Flag;
    type Packed: Copy + 'static;

    fn pack(self) -> Self::Packed;

    /// The keys again, with the indices that have been computed again. The optimiser knows those.
    fn unpack(packed: Self::Packed, indices: &[Option<usize>]) -> Self;

    /// The position of the part's first float. An index that is out of range gives any.
    fn start(self) -> usize;

    /// The slot that the last step leads to.
    fn slot(self) -> usize;
}

impl<K: Shape> Keys<K> for () {
    const LAYOUT: &'static Layout = K::LAYOUT;
    const IS_WHOLE: bool = true;
    const IS_ONE_STEP: bool = false;
    type Inline = Yes;
    type Packed = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(self) -> usize {
        0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slot(self) -> usize {
        0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pack(self) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unpack((): (), _: &[Option<usize>]) {}
}

pub(crate) const fn step(whole: &'static Layout, index: Option<usize>) -> (usize, &'static Layout) {
    match index {
        None => (0, Blank::LAYOUT),
        Some(WHOLE) => (0, whole),
        Some(index) => whole.part(index),
    }
}

impl<K: Shape, Before: Keys<K>, Last: Key> Keys<K> for (Before, Last) {
    const LAYOUT: &'static Layout = step(Before::LAYOUT, Last::INDEX).1;
    const IS_WHOLE: bool = Before::IS_WHOLE && matches!(Last::INDEX, Some(WHOLE));
    const IS_ONE_STEP: bool = Before::IS_WHOLE && matches!(Last::INDEX, Some(..WHOLE));
    type Inline = And<Before::Inline, Last::Inline>;
    type Packed = (Before::Packed, Last::Packed);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pack(self) -> Self::Packed {
        (self.0.pack(), self.1.pack())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unpack((before, last): Self::Packed, indices: &[Option<usize>]) -> Self {
        let (index, earlier) = indices.split_last().unwrap_or((&None, &[]));
        (Before::unpack(before, earlier), Last::unpack(last, *index))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slot(self) -> usize {
        Last::INDEX.unwrap_or(0).wrapping_add(self.1.distance())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(self) -> usize {
        let (fixed, stride) = const {
            let (start, part) = step(Before::LAYOUT, Last::INDEX);
            (start, part.len)
        };
        self.0.start().wrapping_add(fixed).wrapping_add(self.1.distance().wrapping_mul(stride))
    }
}
