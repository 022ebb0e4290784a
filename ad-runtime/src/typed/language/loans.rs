//! A `&mut` that outlives its expression. It points to a slot, so the variable that lends it has to
//! live on the tape.

use super::parts::{At, Pointee, Span};
use super::places::{Part, constant_parts, parts, whole_parts};
use crate::flag::{Flag, No};
use crate::typed::memory::Memory;
use crate::typed::mode::Mode;
use crate::typed::shadow::Shadow;
use crate::typed::shape::{Array, Blank, Field, Inert, Mut, Owned, Position, Record, Seq, Shape};

/// The whole, moved to a slot.
#[derive(Clone, Copy)]
pub struct Home;

/// The part at this key. Behind a `&mut` it is borrowed instead of read, as in a pattern.
#[derive(Clone, Copy)]
pub struct Lend<Key>(pub Key);

/// Finds a part's slot in the whole's.
pub trait Project<Key, P: Shape>: Shape {
    fn project<'t, M: Mode>(
        whole: &'t Self::Slot<'t, M>,
        key: Key,
        tape: &'t Memory<'t>,
    ) -> Option<&'t P::Slot<'t, M>>;
}

macro_rules! projections {
    ($([$($generics:tt)*] $whole:ty [$key:ty] => $part:ty,
        |$slot:pat_param, $at:pat_param, $tape:pat_param| $project:expr;)*) => {$(
        impl<$($generics)*> Project<$key, $part> for $whole {
            #[inline(always)]
            fn project<'t, M: Mode>(
                $slot: &'t Self::Slot<'t, M>,
                $at: $key,
                $tape: &'t Memory<'t>,
            ) -> Option<&'t <$part as Shape>::Slot<'t, M>> {
                $project
            }
        }
    )*};
}

projections! {
    [I] Inert [At<I>] => Inert, |slot, _, _| Some(slot);
    [] Inert [Span] => Inert, |slot, _, _| Some(slot);
    [const DROPS: bool, Key] Blank<DROPS> [Key] => Blank<DROPS>, |slot, _, _| Some(slot);
    [K: Owned] K [Pointee] => K, |slot, _, _| Some(slot);
    [K: Record + Field<I, P>, I, P: Shape] K [At<I>] => P,
        |slot, key, _| Some(K::slot_of::<M>(slot, key.position));
    [K: Shape, I: Position] Seq<K> [At<I>] => K,
        |slot, key, tape| writable::<M, K>(slot, key.len, tape).get(key.position.index());
    [K: Shape] Seq<K> [Span] => Seq<K>, |slot, key, tape| {
        Some(tape.put(Self::slot::<M>(key.of(writable::<M, K>(slot, key.len, tape)))))
    };
    [K: Shape, const N: usize] Array<K, N> [Span] => Seq<K>,
        |slots, key, tape| Some(tape.put(Seq::<K>::slot::<M>(key.of(slots))));
    [K: Project<Key, P>, Key, P: Shape] Mut<K> [Key] => P,
        |slot, key, tape| K::project::<M>(slot.get()?, key, tape);
}

/// The slots of a sequence of `len` items.
#[inline(always)]
pub(super) fn writable<'t, M: Mode, K: Shape>(
    sequence: &<Seq<K> as Shape>::Slot<'t, M>,
    len: usize,
    tape: &'t Memory<'t>,
) -> &'t [K::Slot<'t, M>] {
    let mut slots = sequence.get();
    Seq::<K>::make_writable::<M>(&mut slots, len, tape);
    sequence.set(slots);
    slots
}

constant_parts! {
    [const DROPS: bool, Key] Blank<DROPS> [Lend<Key>, No] => Blank<DROPS>;
}

whole_parts! {
    [const DROPS: bool, W: Flag] Blank<DROPS> [Home, W];
}

/// Implements `Part<Home>`.
macro_rules! homes {
    ($([$($generics:tt)*] $whole:ty),*) => {
        parts! {$(
            impl[$($generics)*, W: Flag] $whole [Home, W] => Mut<$whole> {
                site: &'t <$whole as Shape>::Slot<'t, M>;
                open(whole, _, tape) {
                    let slot = tape.put(Self::slot::<M>(*whole));
                    (Some(slot), slot)
                }
                close(slot, whole, _) { *whole = Self::load::<M>(slot); }
                unopen(slot, whole, _) { Self::add::<M>(whole, Self::take::<M>(slot)) }
                unclose(slot, whole) {
                    Self::give::<M>(slot, std::mem::replace(whole, Self::zero::<M>()));
                }
            }
        )*}
    };
}
homes!([K: Owned] K, [K: Shape] Mut<K>);

parts! {
    impl[K: Project<Key, P>, Key, P: Shape] Mut<K> [Lend<Key>, No] => Mut<P> {
        site: ();
        open(pointer, key, tape) {
            match *pointer {
                Some(slot) => (K::project::<M>(slot, key.0, tape), ()),
                None => (None, ()),
            }
        }
        close(_, _, _) {}
        unopen(_, _, _) {}
        unclose(_, _) {}
    }

    impl[K: Owned + Part<Key, P, No>, Key, P: Shape] K [Lend<Key>, No] => P {
        site: <K as Part<Key, P, No>>::Site<'t, M>;
        open(whole, key, tape) { <K as Part<Key, P, No>>::open::<M>(whole, key.0, tape) }
        close(_, _, _) {}
        unopen(site, whole, bar) { <K as Part<Key, P, No>>::unopen::<M>(site, whole, bar) }
        unclose(_, _) { P::zero::<M>() }
    }
}

/// The shape of a `&mut`. Whatever is written through a constant one is refused.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot be written through this `&mut`",
    note = "bind the value to a `let mut`, and borrow that"
)]
pub trait Exclusive {}

impl<K> Exclusive for Mut<K> {}
impl<const DROPS: bool> Exclusive for Blank<DROPS> {}

#[inline(always)]
pub fn require_exclusive<M: Mode, L: Flag, K: Shape + Exclusive>(_: Shadow<'_, M, L, K>) {}
