//! Shapes. A type's shape says how its derivatives are stored, whatever the mode.
//!
//! A shape has no lifetimes and no references, so a pullback that names one borrows nothing from
//! the user's values.

mod array;
mod blank;
mod exclusive;
mod float;
mod record;
mod sequence;
mod shaped;

pub use array::Array;
pub use blank::{Blank, Inert, Nil, Skipped};
pub use exclusive::Mut;
pub use float::{Float, FloatSlot};
pub(super) use record::named_fields;
pub use record::{Address, Field, Member, Position, Record, field_accessors, record_shape};
pub use sequence::{Copies, Seq};
pub use shaped::*;

use super::mode::Mode;
use crate::flag::Flag;

pub trait Shape: Sized + 'static {
    const IS_FLOAT: bool = false;
    /// Whether it can hold a float.
    type Active: Flag;
    /// Whether a `Bar` can hold a float. Those behind a pointer add up where they are.
    type Inline: Flag;
    /// Whether a float can be written through it.
    type Lends: Flag;
    /// What indexes it.
    type Indexer: Default;

    /// What the forward sweep carries beside a value: its tangents, and pointers to its slots.
    type Of<'t, M: Mode>: Copy + 't;
    /// Its cotangent.
    type Bar<M: Mode>: Copy + 'static;
    /// Both of those, in memory.
    type Slot<'t, M: Mode>: 't;

    fn constant<'t, M: Mode>() -> Self::Of<'t, M>;
    fn zero<M: Mode>() -> Self::Bar<M>;
    fn add<M: Mode>(sum: &mut Self::Bar<M>, term: Self::Bar<M>);

    /// A slot whose cotangent is zero.
    fn slot<'t, M: Mode>(shadow: Self::Of<'t, M>) -> Self::Slot<'t, M>;
    fn load<'t, M: Mode>(slot: &Self::Slot<'t, M>) -> Self::Of<'t, M>;
    fn store<'t, M: Mode>(slot: &Self::Slot<'t, M>, shadow: Self::Of<'t, M>);
    /// Adds to the slot's cotangent.
    fn give<M: Mode>(slot: &Self::Slot<'_, M>, bar: Self::Bar<M>);
    /// Removes the slot's cotangent.
    fn take<M: Mode>(slot: &Self::Slot<'_, M>) -> Self::Bar<M>;

    /// Shows `visit` each float of a cotangent, in flat order.
    fn each<M: Mode>(bar: &mut Self::Bar<M>, visit: &mut impl FnMut(&mut M::Number));
    /// Shows `visitor` the sequences that a shadow owns, but not those inside their items.
    fn sequences<'t, M: Mode>(shadow: &mut Self::Of<'t, M>, visitor: &mut impl Sequences<'t, M>);
}

pub trait Sequences<'t, M: Mode> {
    fn visit<K: Shape>(&mut self, slots: &mut &'t [K::Slot<'t, M>]);
}

/// Any shape but those of constants and of `&mut`.
pub trait Owned: Shape {}

/// The indexer of constants, which takes any index.
#[derive(Default)]
pub struct Unindexed;

/// The indexer of arrays, slices and vectors.
#[derive(Default)]
pub struct Builtin;

/// The indexer of types with an `Index` of their own.
#[derive(Default)]
pub struct Overloaded;
