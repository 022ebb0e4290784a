//! Shapes. A shape is the type of a shadow, whatever the mode.
//!
//! A small value that holds nothing but floats has a *flat* shape. Its derivatives travel by value, as
//! one row in the order of its fields, so the optimiser can keep them in registers. Every other value
//! has an erased shadow, which links to a block on the tape. A flat value has that form too while it is
//! in memory, so the two convert in a time that only depends on the type.

mod keys;
mod leaves;
mod records;
mod shaped;
mod sizes;
mod stretchy;

#[cfg(feature = "nalgebra")]
pub(crate) use keys::kept_whole;
pub use keys::{Followed, InBlock, Key, Keys, Nth, Unkeyed, Whole};
pub use leaves::{Any, Blank, Float, Home, Linked, Pinned, Viewed};
pub use records::{End, Fields, Parts, Record, Repeated};
pub use shaped::{HasParts, Shaped, ShapedFields};
pub use sizes::{Capped, Length, Size, SizeOf, WhenPinned};
pub use stretchy::{Stretched, Stretchy, keeping_for_length, shows_short, stretched_or};
pub(crate) use {keys::step, shaped::shaped};

use crate::array::Count;
use crate::flag::{Flag, Kept, Not};
use crate::mode::Mode;
use crate::shadow::{Cx, Link, Scalar, Slot, Source};
use crate::tape::Row;
use crate::typed::Keeping;
use std::marker::PhantomData;

pub trait Shape: Copy + 'static {
    const LAYOUT: &'static Layout;
    /// Whether it points to the slot of a variable.
    const IS_HOME: bool = false;
    type Flat: Flag;
    type IsFloat: Flag;
    /// Whether it comes with its block's slices, and whether with those of its parts too.
    type IsViewed: Flag;
    type IsPinned: Flag;
    /// The shape of a `&` to it, while it is in memory.
    type Lent: Shape;
    /// The same shape, whether or not its lengths are known. A closure and its caller agree on this.
    type Agreed: Shape;
    /// The shape of its items if it is an array, and where a loop that fills it keeps its records.
    type Item: Shape;
    type Keeping: Keeping;
    /// `S` and its own floats.
    type After<S: Size>: Size;
    /// One `T` for each float that travels by value.
    type Floats<T: Copy + 'static>: Row<T> + 'static;
    /// Where the adjoints of those floats are in memory.
    type Sites<'t, M: Mode>: Copy + 't;

    fn find<'t, M: Mode>(source: Source<'t, M>) -> Self::Sites<'t, M>;

    /// The sites of a value that is about to be written.
    fn open<'t, M: Mode>(cx: Cx<'t, M>, slot: Option<Slot<'t, M>>) -> Self::Sites<'t, M>;

    /// Memory for a new value, which starts as a constant.
    fn allocate<'t, M: Mode>(cx: Cx<'t, M>) -> (Link<'t, M>, Self::Sites<'t, M>);

    /// Shows `visit` each float that is no constant, with its position from `start` on.
    fn each<'t, M: Mode>(
        sites: Self::Sites<'t, M>,
        start: usize,
        visit: &mut impl FnMut(usize, &'t Scalar<M>),
    );
}

/// The sites of a value that is not itself a float.
pub type InnerSites<'t, M, K> = Kept<Not<<K as Shape>::IsFloat>, <K as Shape>::Sites<'t, M>>;

/// `A` if the flag is set, and else `B`.
pub type Either<F, A, B> = <F as Flag>::Shape<A, B>;

/// Where the parts of a flat value are in its row.
pub struct Layout {
    pub len: usize,
    /// The first part, and those after it. An array is its own rest.
    first: Option<&'static Layout>,
    rest: Option<&'static Layout>,
}

impl Layout {
    const fn leaf(len: usize) -> Layout {
        Layout { len, first: None, rest: None }
    }

    /// The position of a part's first float, and the part's layout.
    const fn part(&self, index: usize) -> (usize, &'static Layout) {
        match (self.first, self.rest) {
            (None, _) => (0, Blank::LAYOUT),
            (Some(item), None) => (index * item.len, item),
            (Some(first), Some(_)) if index == 0 => (0, first),
            (Some(first), Some(rest)) => {
                let (start, part) = rest.part(index - 1);
                (first.len + start, part)
            }
        }
    }
}

/// Counts the floats of `K`.
pub struct FloatsOf<K>(PhantomData<K>);

impl<K: Shape> Count for FloatsOf<K> {
    const COUNT: usize = K::LAYOUT.len;
}
