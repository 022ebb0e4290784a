//! The shape of a slice or a `Vec`, whose items have slots on the tape.
//!
//! A sequence has either a slot for each item, and perhaps spare ones, or no slots at all. Then
//! its items are constants, and it gets slots when it is first written.

use super::{Builtin, Owned, Sequences, Shape};
use crate::flag::{Flag, No};
use crate::typed::memory::{Chores, Memory};
use crate::typed::mode::Mode;
use std::cell::Cell;
use std::marker::PhantomData;

pub struct Seq<K>(PhantomData<K>);

type Slots<'t, M, K> = &'t [<K as Shape>::Slot<'t, M>];

impl<K: Shape> Seq<K> {
    /// Gives `len` constant items their slots.
    #[inline(always)]
    pub(in crate::typed) fn make_writable<'t, M: Mode>(
        slots: &mut Slots<'t, M, K>,
        len: usize,
        tape: &'t Memory<'t>,
    ) {
        if slots.len() < len {
            *slots = Self::constants::<M>(len, tape);
        }
    }

    #[inline(never)]
    fn constants<'t, M: Mode>(len: usize, tape: &'t Memory<'t>) -> Slots<'t, M, K> {
        let slots = &*tape.fill(len, |_| K::slot::<M>(K::constant::<M>()));
        if const { M::Reverse::IS_SET && K::Inline::IS_SET } {
            tape.note_strays(move || slots.iter().for_each(|slot| _ = K::take::<M>(slot)));
        }
        slots
    }

    /// Moves the items to `len` slots or more.
    #[inline(never)]
    pub(in crate::typed) fn moved<'t, M: Mode>(
        old: Slots<'t, M, K>,
        len: usize,
        copies: &mut Copies<'t>,
    ) -> Slots<'t, M, K> {
        let new = Self::constants::<M>(len.max(old.len()), copies.tape);
        new.iter().zip(old).for_each(|(new, old)| K::store::<M>(new, K::load::<M>(old)));
        copies.note::<M, K>(new, old);
        new
    }
}

impl<K: Shape> Owned for Seq<K> {}

impl<K: Shape> Shape for Seq<K> {
    type Active = K::Active;
    type Inline = No;
    type Lends = K::Lends;
    type Indexer = Builtin;
    type Of<'t, M: Mode> = Slots<'t, M, K>;
    type Bar<M: Mode> = ();
    type Slot<'t, M: Mode> = Cell<Slots<'t, M, K>>;

    #[inline(always)]
    fn constant<'t, M: Mode>() -> Self::Of<'t, M> {
        &[]
    }

    #[inline(always)]
    fn zero<M: Mode>() {}

    #[inline(always)]
    fn add<M: Mode>((): &mut (), (): ()) {}

    #[inline(always)]
    fn slot<'t, M: Mode>(shadow: Self::Of<'t, M>) -> Self::Slot<'t, M> {
        Cell::new(shadow)
    }

    #[inline(always)]
    fn load<'t, M: Mode>(slot: &Self::Slot<'t, M>) -> Self::Of<'t, M> {
        slot.get()
    }

    #[inline(always)]
    fn store<'t, M: Mode>(slot: &Self::Slot<'t, M>, shadow: Self::Of<'t, M>) {
        slot.set(shadow);
    }

    #[inline(always)]
    fn give<M: Mode>(_: &Self::Slot<'_, M>, (): ()) {}

    #[inline(always)]
    fn take<M: Mode>(_: &Self::Slot<'_, M>) {}

    #[inline(always)]
    fn each<M: Mode>(_: &mut Self::Bar<M>, _: &mut impl FnMut(&mut M::Number)) {}

    #[inline(always)]
    fn sequences<'t, M: Mode>(shadow: &mut Self::Of<'t, M>, visitor: &mut impl Sequences<'t, M>) {
        visitor.visit::<K>(shadow);
    }
}

/// Gives each sequence that it visits slots of its own.
pub struct Copies<'t> {
    tape: &'t Memory<'t>,
    /// What moves the copies' cotangents to the originals.
    pub(in crate::typed) undo: Chores<'t, ()>,
}

impl<'t> Copies<'t> {
    #[inline(always)]
    pub(in crate::typed) fn new(tape: &'t Memory<'t>) -> Self {
        Copies { tape, undo: Chores::NONE }
    }

    /// The shadow of a clone.
    #[inline(always)]
    pub(in crate::typed) fn of<M: Mode, K: Shape>(
        &mut self,
        mut shadow: K::Of<'t, M>,
    ) -> K::Of<'t, M> {
        K::sequences::<M>(&mut shadow, self);
        shadow
    }

    #[inline]
    fn note<M: Mode, K: Shape>(&mut self, new: Slots<'t, M, K>, old: Slots<'t, M, K>) {
        if const { M::Reverse::IS_SET && K::Inline::IS_SET } && !old.is_empty() {
            self.undo = self.undo.and(self.tape, move |()| {
                new.iter().zip(old).for_each(|(new, old)| K::give::<M>(old, K::take::<M>(new)));
            });
        }
    }
}

impl<'t, M: Mode> Sequences<'t, M> for Copies<'t> {
    #[inline]
    fn visit<K: Shape>(&mut self, slots: &mut Slots<'t, M, K>) {
        let (old, tape) = (*slots, self.tape);
        if !old.is_empty() && K::Active::IS_SET {
            let copy = |index: usize| K::slot::<M>(self.of::<M, K>(K::load::<M>(&old[index])));
            *slots = tape.fill(old.len(), copy);
            self.note::<M, K>(slots, old);
        }
    }
}
