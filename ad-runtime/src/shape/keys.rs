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

    /// How many parts further on the step leads.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn distance(self) -> usize {
        0
    }

    /// The same key, from an index that has been computed again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn redone(self, _index: usize) -> Self {
        self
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

impl<const INDEX: usize> Key for Nth<INDEX> {
    const INDEX: Option<usize> = Some(INDEX);
    type Inline = Yes;
}

impl Key for usize {
    const INDEX: Option<usize> = Some(0);
    type Inline = Yes;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn distance(self) -> usize {
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn redone(self, index: usize) -> usize {
        index
    }
}

impl Key for InBlock {
    const INDEX: Option<usize> = Some(0);
    type Inline = No;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn distance(self) -> usize {
        self.0
    }
}

impl Key for Unkeyed {
    const INDEX: Option<usize> = None;
    type Inline = No;
}

impl<F: Flag, K: Key> Key for Followed<F, K> {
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

    /// The position of the part's first float. An index that is out of range gives any.
    fn start(self) -> usize;

    /// The slot that the last step leads to.
    fn slot(self) -> usize;

    /// The same keys, with the indices that have been computed again. The optimiser knows those.
    fn redone(self, indices: &[Option<usize>]) -> Self;
}

impl<K: Shape> Keys<K> for () {
    const LAYOUT: &'static Layout = K::LAYOUT;
    const IS_WHOLE: bool = true;
    const IS_ONE_STEP: bool = false;
    type Inline = Yes;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(self) -> usize {
        0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slot(self) -> usize {
        0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn redone(self, _: &[Option<usize>]) {}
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slot(self) -> usize {
        Last::INDEX.unwrap_or(0).wrapping_add(self.1.distance())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn redone(self, indices: &[Option<usize>]) -> Self {
        match *indices {
            [] => self,
            [ref before @ .., None] => (self.0.redone(before), self.1),
            [ref before @ .., Some(index)] => (self.0.redone(before), self.1.redone(index)),
        }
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
