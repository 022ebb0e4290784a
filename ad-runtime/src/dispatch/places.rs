//! Reading and writing places.
//!
//! A place that is read is followed from `Source` to `Source`. One that is written is followed from
//! link to link, each being that of a `&mut` to the place so far.

use super::wrappers::Via;
use crate::cold::apart;
use crate::mode::Mode;
use crate::pullback::Pullback;
use crate::shadow::{Adjoint, Cx, Link, Shadow, Slot, Source, Tie, may_be_pointer};
use crate::structure::{Class, WHOLE};

/// The pullback of a read. What has no place in memory is left for the variable that was read.
impl<'t, M: Mode> Pullback<'t, M, 1> for Adjoint<'t, M> {
    #[inline]
    fn pull(self, _: Cx<'_, M>, bar: M::Bar) -> [M::Bar; 1] {
        [self.give(bar)]
    }
}

/// The pullback of a write.
#[derive(Clone, Copy)]
pub struct Written<'t, M: Mode>(Adjoint<'t, M>);

impl<'t, M: Mode> Pullback<'t, M, 1> for Written<'t, M> {
    #[inline]
    fn pull(self, _: Cx<'_, M>, _: M::Bar) -> [M::Bar; 1] {
        [self.0.take()]
    }
}

impl<'t, M: Mode> Source<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field(self, index: Option<usize>) -> Self {
        match index {
            None => Source::CONSTANT,
            Some(WHOLE) => self.resolved(),
            Some(index) => self.part(index),
        }
    }

    /// The same, for a field of this class.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field_of(self, index: Option<usize>, class: Class) -> Self {
        match index {
            Some(index) if index != WHOLE => self.part_of(index, class),
            _ => self.field(index),
        }
    }

    /// The same, where a wrapper may come in between.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field_at(self, (via, index): (Via, Option<usize>), class: Class) -> Self {
        via.read(self).field_of(index, class)
    }

    /// What a pointer of this class points to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pointee(self, class: Class) -> Self {
        match (class, self.shadow.link.get()) {
            (Class::Exclusive, Some((Tie::Place, slot))) => slot.glance(),
            (Class::Shared, _) => self.resolved(),
            _ => self,
        }
    }

    /// The shadow of a value that is read from here, and its adjoint.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take<T>(self, class: Class, _: &T) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        if may_be_pointer::<T>() { self } else { self.resolved() }.taken_as::<T>(class).split()
    }

    /// The same for a variable or a part, where no coercion can have left a layer of `&mut`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take_stored<T>(self, class: Class, _: &T) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        self.taken_as::<T>(class).split()
    }

    /// The shadow of a `&` to here, and its adjoint.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lend(self) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        self.resolved().map(Shadow::borrowed).split()
    }

    /// The shadow of a clone of what is here, and its adjoint.
    #[inline]
    pub fn cloned(self, class: Class) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        if class == Class::Shared {
            self.lend()
        } else {
            self.resolved().map(Shadow::duplicated).split()
        }
    }

    #[inline]
    pub fn split(self) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        (self.shadow, Adjoint(self.scalar))
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field_mut(self, place: Link<'t, M>, index: Option<usize>) -> Link<'t, M> {
        match index {
            None => Link::NONE,
            Some(WHOLE) => place,
            Some(index) => self.part_mut(place, index, index + 1),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field_mut_at(
        self,
        place: Link<'t, M>,
        (via, index): (Via, Option<usize>),
    ) -> Link<'t, M> {
        self.field_mut(via.open(self, place), index)
    }

    /// The place that the pointer at `place` points to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pointee_mut(self, place: Link<'t, M>, class: Class) -> Link<'t, M> {
        match place.get() {
            Some((Tie::Place, slot))
                if class == Class::Exclusive && slot.stored_link().is_exclusive() =>
            {
                slot.stored_link()
            }
            _ => place,
        }
    }

    /// The slot of a place that holds a `T`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slot<T>(self, place: Link<'t, M>, _: &T) -> Option<Slot<'t, M>> {
        if !place.is_place() {
            std::hint::cold_path();
            // A matrix view that a method has borrowed.
            return place.is_exclusive().then(|| apart(move || self.home(Shadow::linked(place))));
        }
        place.slot_of::<T>()
    }

    /// Reads a slot that is about to be written.
    #[inline]
    pub fn load(self, slot: Option<Slot<'t, M>>) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        let Some(slot) = slot else { return Source::CONSTANT.split() };
        let scalar = self.scalar_mut(slot);
        (Shadow { tail: scalar.tail.get(), link: slot.link() }, Adjoint(Some(scalar)))
    }

    /// A slot for a variable, with its first value.
    #[inline]
    pub fn settle_in(self, shadow: Shadow<'t, M>) -> (Slot<'t, M>, Written<'t, M>) {
        let home = self.home(shadow);
        (home, Written(Adjoint(home.read().scalar)))
    }

    /// The shadow of a `&mut` parameter, whatever the caller's argument was coerced from.
    #[inline]
    pub fn borrowed_mut(self, shadow: Shadow<'t, M>) -> Shadow<'t, M> {
        Shadow::linked(self.exclusive(shadow.link))
    }

    /// The shadow of a constant that derivatives may be written through.
    pub fn writable(self, class: Class) -> Shadow<'t, M> {
        if class == Class::Exclusive {
            self.borrowed_mut(Shadow::CONSTANT)
        } else {
            Shadow::CONSTANT
        }
    }
}
