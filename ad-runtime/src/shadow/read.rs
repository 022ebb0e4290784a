//! Shadows, and reading them out of blocks.

use super::block::{Link, Scalar, Slot, Tie};
use crate::mode::{Jet, Mode, Tail};
use crate::order::Order;
use crate::structure::Class;
use std::mem::needs_drop;

/// The derivative information of one value. A `&T` has the shadow of its `T`.
#[derive(Clone, Copy)]
pub struct Shadow<'t, M: Mode> {
    pub tail: Tail<M>,
    pub link: Link<'t, M>,
}

impl<'t, M: Mode> Shadow<'t, M> {
    pub const CONSTANT: Self = Shadow::linked(Link::NONE);
    pub const OPAQUE: Self = Shadow::linked(Link::OPAQUE);

    #[inline]
    pub const fn linked(link: Link<'t, M>) -> Self {
        Shadow { tail: M::Order::NO_TAIL, link }
    }

    #[inline]
    pub fn of(number: Jet<M>) -> Self {
        Shadow { tail: M::Order::tail(number), link: Link::NONE }
    }

    /// The shadow of a `&` to this value.
    #[inline]
    pub fn borrowed(self) -> Self {
        Shadow { link: self.link.lent(), ..self }
    }

    /// The shadow of a `T` that is used by value. If `T` may be `Copy`, the original lives on.
    #[inline]
    pub fn moved<T: ?Sized>(self) -> Self {
        if !needs_drop::<T>() {
            self.link.share();
        }
        self
    }

    /// The shadow of a copy or clone of what this value is, or refers to.
    #[inline]
    pub fn duplicated(mut self) -> Self {
        if let Some((Tie::View | Tie::ViewMut, slot)) = self.link.get() {
            self.link = Link::new(Tie::Own, slot);
        }
        self.link.share();
        self
    }

    /// The shadow of one of several copies of this value, which may be a reference.
    #[inline]
    pub fn duplicated_element(self) -> Self {
        self.link.share();
        self
    }

    /// This shadow, for a value whose adjoint the caller keeps.
    #[inline]
    pub fn source(self) -> Source<'t, M> {
        Source { shadow: self, scalar: None }
    }
}

/// A shadow, and the place in memory where its adjoint accumulates.
#[derive(Clone, Copy)]
pub struct Source<'t, M: Mode> {
    pub shadow: Shadow<'t, M>,
    pub scalar: Option<&'t Scalar<M>>,
}

impl<'t, M: Mode> Slot<'t, M> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read(self) -> Source<'t, M> {
        let scalar = self.block.scalars.get().get(self.index);
        let tail = scalar.map_or(M::Order::NO_TAIL, |scalar| scalar.tail.get());
        Source { shadow: Shadow { tail, link: self.link() }, scalar }
    }

    /// The same for a value that nothing is moved out of, which need not learn that its whole is shared.
    /// Without that write, the optimiser can merge reads.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn glance(self) -> Source<'t, M> {
        let scalar = self.block.scalars.get().get(self.index);
        let tail = scalar.map_or(M::Order::NO_TAIL, |scalar| scalar.tail.get());
        Source { shadow: Shadow { tail, link: self.stored_link() }, scalar }
    }
}

impl<'t, M: Mode> Source<'t, M> {
    pub const CONSTANT: Self = Source { shadow: Shadow::CONSTANT, scalar: None };

    #[inline]
    pub fn linked(link: Link<'t, M>) -> Self {
        Shadow::linked(link).source()
    }

    #[inline]
    pub fn map(self, change: impl FnOnce(Shadow<'t, M>) -> Shadow<'t, M>) -> Self {
        Source { shadow: change(self.shadow), ..self }
    }

    #[inline]
    pub fn add(self, bar: M::Bar) {
        if let Some(scalar) = self.scalar {
            scalar.add(bar);
        }
    }

    /// Follows every `&mut`, as auto-deref does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn resolved(self) -> Self {
        if !self.shadow.link.is_place() {
            return self;
        }
        let Some(slot) = self.shadow.link.target() else { return Source::CONSTANT };
        let found = slot.innermost().glance();
        Source { shadow: Shadow { link: found.shadow.link.direct(), ..found.shadow }, ..found }
    }

    /// A field or an element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part(self, index: usize) -> Self {
        let Some(first) = self.shadow.link.first() else { return Self::CONSTANT };
        first.offset(index).read()
    }

    /// The same, for a part of this class. A float has no link to look for, and `Class::Shared` also
    /// stands for a part that is only looked at.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part_of(self, index: usize, class: Class) -> Self {
        if !matches!(class, Class::Float | Class::Shared) {
            return self.part(index);
        }
        let Some(first) = self.shadow.link.first() else { return Self::CONSTANT };
        if class == Class::Shared {
            return first.offset(index).glance();
        }
        let scalar = first.block.scalars.get().get(first.offset(index).index);
        let tail = scalar.map_or(M::Order::NO_TAIL, |scalar| scalar.tail.get());
        Source { shadow: Shadow { tail, link: Link::NONE }, scalar }
    }

    /// The slice from element `start` on.
    #[inline]
    pub fn suffix(self, start: usize) -> Self {
        let view = |first: Slot<'t, M>| Link::new(Tie::View, first.offset(start));
        Source::linked(self.shadow.link.first().map_or(Link::NONE, view))
    }

    /// What a `T` of this class gets when it is read from here by value, maybe through a `&`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn taken_as<T: ?Sized>(self, class: Class) -> Self {
        match (class, self.shadow.link.get()) {
            (Class::Float, _) => {
                Source { shadow: Shadow { link: Link::NONE, ..self.shadow }, ..self }
            }
            (Class::Exclusive, _) => self,
            (Class::Shared, _) => self.resolved().map(Shadow::borrowed),
            (_, Some((Tie::View, _))) if !needs_drop::<T>() => self.map(Shadow::duplicated),
            _ => self.map(Shadow::moved::<T>),
        }
    }
}
