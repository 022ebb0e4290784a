//! Changing a shadow's shape, at a call or an assignment. No active shape fits `Nil`, so no
//! derivative is dropped in silence.

use super::parts::{Pointee, parts_behind_pointers};
use super::places::{Part, constant_parts, parts, whole_parts};
use crate::flag::{Flag, No, Yes};
use crate::real::Primitive;
use crate::typed::gate::{And, Inactive, copyable};
use crate::typed::mode::Mode;
use crate::typed::shadow::Shadow;
use crate::typed::shape::{Array, Blank, Float, Inert, Mut, Nil, Owned, Seq, Shape, Skipped};
use std::marker::PhantomData;

/// The whole, in the shape `P`.
pub struct Convert<P>(PhantomData<P>);

copyable!([P] Convert<P>);

impl<P> Convert<P> {
    pub const KEY: Self = Convert(PhantomData);
}

/// Can be read as a `P`.
#[diagnostic::on_unimplemented(
    message = "a derivative flows into a value that cannot keep it",
    note = "derive `Tangent` for the value's type, or use `stop_gradient`"
)]
pub trait Fit<P: Shape>: Part<Convert<P>, P, No> {}

#[diagnostic::do_not_recommend]
impl<K: Part<Convert<P>, P, No>, P: Shape> Fit<P> for K {}

/// Can be read as a `P`, and then written back.
#[diagnostic::on_unimplemented(
    message = "a derivative is written to a place that cannot keep it",
    note = "bind the place to a `let mut` inside the differentiated code"
)]
pub trait Refit<P: Shape>: Part<Convert<P>, P, Yes> {}

#[diagnostic::do_not_recommend]
impl<K: Part<Convert<P>, P, Yes>, P: Shape> Refit<P> for K {}

whole_parts! {
    [K: Shape, W: Flag] K [Convert<K>, W];
}

constant_parts! {
    [] Inert [Convert<Float>, No] => Float;
    [P: Owned, W: Flag] Nil [Convert<P>, W] => P where [And<W, P::Active>: Inactive];
    [P: Shape<Active = No>, W: Flag] Nil [Convert<Mut<P>>, W] => Mut<P>;
    [K: Owned<Active = No>, W: Flag] K [Convert<Nil>, W] => Nil;
    [P: Owned, W: Flag] Skipped [Convert<P>, W] => P;
    [K: Owned, W: Flag] K [Convert<Skipped>, W] => Skipped;
    [W: Flag] Skipped [Convert<Nil>, W] => Nil;
    [W: Flag] Nil [Convert<Skipped>, W] => Skipped;
}

parts_behind_pointers! {
    [P: Owned] Convert<P> => P;
    [const DROPS: bool] Convert<Blank<DROPS>> => Blank<DROPS>;
}

parts! {
    // An array that is passed as a slice moves to the tape for the time.
    impl[K: Shape, const N: usize, W: Flag] Array<K, N> [Convert<Seq<K>>, W] => Seq<K> {
        site: &'t [K::Slot<'t, M>; N];
        open(whole, _, tape) {
            let slots = tape.put(Self::slot::<M>(*whole));
            (slots, slots)
        }
        close(slots, whole, _) { *whole = Self::load::<M>(slots); }
        unopen(slots, whole, _) { Self::add::<M>(whole, Self::take::<M>(slots)) }
        unclose(slots, whole) { Self::give::<M>(slots, std::mem::replace(whole, Self::zero::<M>())) }
    }
}

/// A conversion from `From` that keeps each float as it is, unless nothing in it is `Active`. Any
/// other may compute.
#[diagnostic::on_unimplemented(
    message = "the conversion from `{From}` to `{Self}` has no derivative"
)]
pub trait Faithful<Active, From: ?Sized> {}

impl<From: ?Sized, To> Faithful<No, From> for To {}
impl<From: Primitive, To: Primitive> Faithful<Yes, From> for To {}
impl<T> Faithful<Yes, &[T]> for Vec<T> {}
impl<T, const N: usize> Faithful<Yes, [T; N]> for Vec<T> {}

#[inline(always)]
pub fn require_faithful<M: Mode, L: Flag, K: Shape, From: ?Sized>(
    _: Shadow<'_, M, L, K>,
    _: &From,
    _: &impl Faithful<K::Active, From>,
) {
}
