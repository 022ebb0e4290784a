//! Fields, items, slices of items, and what a pointer points to.

use super::conversions::Convert;
use super::places::{Part, constant_parts, parts, whole_parts};
use crate::flag::Flag;
use crate::typed::gate::{If, Or, when};
use crate::typed::mode::Mode;
use crate::typed::shape::{
    Address, Array, Blank, Field, Inert, Mut, Owned, Position, Record, Seq, Shape,
};

/// A field, or an item of a sequence of `len` items. Only a write needs the length.
#[derive(Clone, Copy)]
pub struct At<I> {
    pub position: I,
    pub len: usize,
}

/// The items `start..end` of a sequence of `len` items. The end may lie beyond the sequence's.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: usize,
    pub end: usize,
    pub len: usize,
}

/// `*whole`. A `&T` has the shadow of its `T`, so only a `&mut` has anything to do.
#[derive(Clone, Copy)]
pub struct Pointee;

/// The whole, as it is now.
#[derive(Clone, Copy)]
pub struct Whole;

impl Span {
    #[inline(always)]
    pub(super) fn of<T>(self, items: &[T]) -> &[T] {
        items.get(self.start..self.end.min(items.len())).unwrap_or_default()
    }
}

constant_parts! {
    [I, W: Flag] Inert [At<I>, W] => Inert;
    [W: Flag] Inert [Span, W] => Inert;
    [const DROPS: bool, I, W: Flag] Blank<DROPS> [At<I>, W] => Blank<DROPS>;
    [const DROPS: bool, W: Flag] Blank<DROPS> [Span, W] => Blank<DROPS>;
    [const DROPS: bool, W: Flag] Blank<DROPS> [Pointee, W] => Blank<DROPS>;
}

whole_parts! {
    [K: Owned, W: Flag] K [Pointee, W];
    [K: Shape, W: Flag] K [Whole, W];
}

parts! {
    impl[K: Record + Field<I, P>, I: Address, P: Shape, W: Flag] K [At<I>, W] => P {
        site: I;
        open(whole, key, _) { (*K::of::<M>(whole, key.position), key.position) }
        close(at, whole, part) { *K::of::<M>(whole, at) = part; }
        unopen(at, whole, bar) { P::add::<M>(K::bar::<M>(whole, at), bar) }
        unclose(at, whole) { std::mem::replace(K::bar::<M>(whole, at), P::zero::<M>()) }
        at(at, index) { at.moved(index) }
    }

    // The address is of no use to the backward sweep if the item's cotangent is empty.
    impl[K: Shape, I: Position, W: Flag] Seq<K> [At<I>, W] => K {
        site: If<Or<W, K::Inline>, Option<&'t K::Slot<'t, M>>>;
        open(whole, key, tape) {
            if const { W::IS_SET } {
                Self::make_writable::<M>(whole, key.len, tape);
            }
            let slot = whole.get(key.position.index());
            (Mut::<K>::read::<M>(slot), when!(Or<W, K::Inline>, slot))
        }
        close(slot, _, part) {
            if let Some(slot) = slot.open() {
                K::store::<M>(slot, part);
            }
        }
        unopen(slot, _, bar) {
            if let Some(Some(slot)) = slot.get() {
                K::give::<M>(slot, bar);
            }
        }
        unclose(slot, _) {
            match slot.open() {
                Some(slot) => K::take::<M>(slot),
                None => K::zero::<M>(),
            }
        }
    }

    impl[K: Shape, W: Flag] Seq<K> [Span, W] => Seq<K> {
        site: ();
        open(whole, key, tape) {
            if const { W::IS_SET } {
                Self::make_writable::<M>(whole, key.len, tape);
            }
            (key.of(whole), ())
        }
        close(_, _, _) {}
        unopen(_, _, _) {}
        unclose(_, _) {}
    }

    impl[K: Shape, const N: usize, W: Flag] Array<K, N> [Span, W] => Seq<K> {
        site: &'t [K::Slot<'t, M>; N];
        open(whole, key, tape) {
            let (slots, site) = <Self as Part<Convert<Seq<K>>, Seq<K>, W>>::open::<M>(whole, Convert::KEY, tape);
            (key.of(slots), site)
        }
        close(site, whole, part) { <Self as Part<Convert<Seq<K>>, Seq<K>, W>>::close::<M>(site, whole, part) }
        unopen(site, whole, bar) { <Self as Part<Convert<Seq<K>>, Seq<K>, W>>::unopen::<M>(site, whole, bar) }
        unclose(site, whole) { <Self as Part<Convert<Seq<K>>, Seq<K>, W>>::unclose::<M>(site, whole) }
    }

    impl[K: Shape, W: Flag] Mut<K> [Pointee, W] => K {
        site: If<Or<W, K::Inline>, Option<&'t K::Slot<'t, M>>>;
        open(pointer, _, _) { (Self::read::<M>(*pointer), when!(Or<W, K::Inline>, *pointer)) }
        close(slot, _, part) { Self::write::<M>(slot.open(), part) }
        unopen(slot, _, bar) {
            if let Some(Some(slot)) = slot.get() {
                K::give::<M>(slot, bar);
            }
        }
        unclose(slot, _) {
            match slot.open() {
                Some(slot) => K::take::<M>(slot),
                None => K::zero::<M>(),
            }
        }
    }
}

/// Implements `Part` for a `&mut`, by the `Part` of what it points to.
macro_rules! parts_behind_pointers {
    ($([$($generics:tt)*] $key:ty => $part:ty;)*) => {
        $crate::typed::language::parts! {$(
            impl[K: Part<$key, $part, W>, W: Flag, $($generics)*] Mut<K> [$key, W] => $part {
                site: (<Self as Part<Pointee, K, W>>::Site<'t, M>, K::Site<'t, M>);
                open(pointer, key, tape) {
                    let (mut whole, outer) =
                        <Self as Part<Pointee, K, W>>::open::<M>(pointer, Pointee, tape);
                    let (part, inner) = K::open::<M>(&mut whole, key, tape);
                    if const { W::IS_SET } {
                        // Opening may have given a constant sequence its slots.
                        Self::write::<M>(*pointer, whole);
                    }
                    (part, (outer, inner))
                }
                close((_, inner), pointer, part) {
                    let mut whole = Self::read::<M>(*pointer);
                    K::close::<M>(inner, &mut whole, part);
                    Self::write::<M>(*pointer, whole);
                }
                unopen((outer, inner), pointer, bar) {
                    let mut whole = K::zero::<M>();
                    K::unopen::<M>(inner, &mut whole, bar);
                    <Self as Part<Pointee, K, W>>::unopen::<M>(outer, pointer, whole);
                }
                unclose((outer, inner), pointer) {
                    let mut whole = <Self as Part<Pointee, K, W>>::unclose::<M>(outer, pointer);
                    let part = K::unclose::<M>(inner, &mut whole);
                    <Self as Part<Pointee, K, W>>::unopen::<M>(outer, pointer, whole);
                    part
                }
            }
        )*}
    };
}
pub(super) use parts_behind_pointers;

parts_behind_pointers! {
    [I, P: Shape] At<I> => P;
    [P: Shape] Span => P;
}
