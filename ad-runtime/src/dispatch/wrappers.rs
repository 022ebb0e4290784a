//! A *wrapper* is a struct whose annotated `Deref` leads to one of its fields. Wherever the compiler
//! dereferences it, the shadow steps into that field.

use super::probe::{Both, Probe, answers, default};
use super::steps::{Indexed, IndexedMut, Named, Pending, Position, Step};
use crate::flag::{Flag, No, Settled, Yes};
use crate::mode::Mode;
use crate::real::Primitive;
use crate::shadow::{Adjoint, Cx, Link, Shadow, Source};
use crate::shape::{Key, Unkeyed, Whole};
use crate::structure::{Class, Field};
use crate::tangent::Tangent;
use std::marker::PhantomData;
use std::ops::{DerefMut, Index};
use std::rc::Rc;
use std::sync::Arc;

/// A wrapper, or a pointer to one.
pub trait Reaches {
    type Wrapper: ?Sized;
    type Beyond: ?Sized;
    /// The field's slot, unless it is skipped.
    const SLOT: Option<usize>;

    fn reach(&self) -> &Self::Beyond;
}

pub trait ReachesMut: Reaches {
    fn reach_mut(&mut self) -> &mut Self::Beyond;
}

macro_rules! through_pointers {
    ($($pointer:ty),*; $($exclusive:ty),*) => {
        $(impl<T: Reaches + ?Sized> Reaches for $pointer {
            type Wrapper = T::Wrapper;
            type Beyond = T::Beyond;
            const SLOT: Option<usize> = T::SLOT;

            #[inline]
            fn reach(&self) -> &T::Beyond {
                T::reach(self)
            }
        })*
        $(impl<T: ReachesMut + ?Sized> ReachesMut for $exclusive {
            #[inline]
            fn reach_mut(&mut self) -> &mut T::Beyond {
                T::reach_mut(self)
            }
        })*
    };
}
through_pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>; &mut T, Box<T>);

pub const fn slot_of_field<T: Field<0, NAME> + ?Sized, const NAME: u64>() -> Option<usize> {
    if T::Followed::IS_SET { Some(T::INDEX) } else { None }
}

/// A type whose `DerefMut` is annotated, and leads to the field `NAME`.
pub trait LendsField<const NAME: u64> {}

// Whether a field has the shadow of what `deref` makes of it.
answers! { is_same_shadow:
    0 [T: ?Sized] Both<T, T> => Yes;
    1 [T] Both<Vec<T>, [T]> => Yes;
    2 [T, const N: usize] Both<[T; N], [T]> => Yes;
    3 [T: Tangent<Active: Settled> + ?Sized, U: ?Sized] Both<T, U> => <T::Active as Flag>::Not;
    4 [T: ?Sized, U: ?Sized] Both<T, U> => No;
}

answers! { lends_field:
    0 [T: LendsField<NAME> + ?Sized, const NAME: u64] Both<T, Named<0, NAME>> => Yes;
    1 [T: DerefMut + ?Sized, N] Both<T, N> => No;
    2 [T: ?Sized, N] Both<T, N> => Yes;
}

#[diagnostic::on_unimplemented(
    message = "this `Deref` cannot be followed",
    note = "it has to lend a whole field, as that field's own type or as a slice; a `DerefMut` \
        has to lend the same field, and needs `#[differentiate]` too"
)]
pub trait Followable {}

#[diagnostic::do_not_recommend]
impl Followable for Yes {}

pub fn require_followable(_: impl Followable) {}

/// The step into a wrapper's field, or none.
#[derive(Clone, Copy)]
pub struct Via(pub(super) Option<Option<usize>>);

impl Via {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<M: Mode>(self, source: Source<'_, M>) -> Source<'_, M> {
        if let Some(slot) = self.0 { source.field(slot) } else { source }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open<'t, M: Mode>(self, cx: Cx<'t, M>, place: Link<'t, M>) -> Link<'t, M> {
        if let Some(slot) = self.0 { cx.field_mut(place, slot) } else { place }
    }
}

/// A flag for whether a `T` is dereferenced as a wrapper.
pub trait Passes<T: ?Sized>: Flag {
    const VIA: Via;
    type Key: Key;
    type Beyond: ?Sized;
}

impl<T: ?Sized> Passes<T> for No {
    const VIA: Via = Via(None);
    type Key = Whole;
    type Beyond = T;
}

impl<T: Reaches + ?Sized> Passes<T> for Yes {
    const VIA: Via = Via(Some(T::SLOT));
    type Key = Unkeyed;
    type Beyond = T::Beyond;
}

// These have the shadow of the slice that method lookup goes on to.
impl<T> Passes<Vec<T>> for Yes {
    const VIA: Via = Via(None);
    type Key = Whole;
    type Beyond = [T];
}

impl<T, const N: usize> Passes<[T; N]> for Yes {
    const VIA: Via = Via(None);
    type Key = Whole;
    type Beyond = [T];
}

impl<T: ?Sized> Probe<T> {
    #[inline(always)]
    pub fn via<F: Passes<T>>(&self, _: F) -> Via {
        F::VIA
    }

    #[inline(always)]
    pub fn via_key<F: Passes<T>>(&self, _: F) -> F::Key {
        Default::default()
    }

    pub fn beyond<F: Passes<T>>(&self, _: F) -> Probe<F::Beyond> {
        default()
    }

    pub fn value_mut<'a>(&self) -> &'a mut T {
        super::never()
    }
}

// A literal's type may still be open, and then takes the first level.
answers! { is_wrapper:
    0 [T: Primitive] T => No;
    1 [T: Reaches + ?Sized] T => Yes;
    2 [T: ?Sized] T => No;
}

// The slice of a `Vec` or an array, or else the type itself.
answers! { sliced:
    0 [T: Primitive] T => Probe<T>;
    1 [T] Vec<T> => Probe<[T]>;
    1 [T, const N: usize] [T; N] => Probe<[T]>;
    2 [T: ?Sized] T => Probe<T>;
}

/// What a method's fallback returns, if the wrapper itself has no method of that name.
pub struct Absent;

answers! { is_absent:
    0 [] Absent => Yes;
    1 [T] T => No;
}

/// The position `P`, in the field of the wrapper `T`.
pub struct Inside<T: ?Sized, P>(PhantomData<fn(&T, P)>);

impl<T: Reaches + ?Sized, P: Position> Position for Inside<T, P> {
    const INDEX: usize = P::INDEX;
    type Key = Unkeyed;
    const VIA: Via = Via(Some(T::SLOT));
}

type FieldBeyond<T, const V: u64, const N: u64> = Step<
    <<T as Reaches>::Beyond as Field<V, N>>::Followed,
    Yes,
    Yes,
    Inside<T, Both<<T as Reaches>::Beyond, Named<V, N>>>,
>;

answers! { field:
    1 [T: Reaches<Beyond: Field<V, N>> + ?Sized, const V: u64, const N: u64] Both<T, Named<V, N>>
        => FieldBeyond<T, V, N>;
}

answers! { pointer:
    1 [T: Reaches, U: ?Sized] Both<T, U> => Step<Yes, Yes, Yes, Inside<T, ()>>;
}

// An `Index` of the wrapper's own comes first, even without a derivative.
answers! { element:
    1 [T: Reaches<Wrapper: Index<I>> + ?Sized, I] Both<T, I> => Step<No, No>;
    2 [T: Reaches<Beyond: Indexed<I>> + ?Sized, I] Both<T, I> => ElementBeyond;
}

answers! { element_mut:
    1 [T: Reaches<Wrapper: Index<I>> + ?Sized, I] Both<T, I> => Step<No, No>;
    2 [T: Reaches<Beyond: IndexedMut<I>> + ?Sized, I] Both<T, I> => ElementBeyond;
}

/// An index into a wrapper's field.
#[derive(Clone, Copy, Default)]
pub struct ElementBeyond {
    pub followed: Yes,
    pub known: Yes,
    pub declared: Yes,
}

impl ElementBeyond {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<'t, M: Mode, T: Reaches<Beyond: Indexed<I>> + ?Sized, I: Clone>(
        self,
        wrapper: &T,
        index: &I,
        cx: Cx<'t, M>,
        whole: Source<'t, M>,
        class: Class,
    ) -> (Source<'t, M>, Pending<<T::Beyond as Indexed<I>>::Eventful>) {
        super::Element::default().read(wrapper.reach(), index, cx, whole.field(T::SLOT), class)
    }

    #[inline]
    pub fn open<'t, M: Mode, T: ReachesMut<Beyond: IndexedMut<I>> + ?Sized, I: Clone>(
        self,
        wrapper: &mut T,
        index: &I,
        cx: Cx<'t, M>,
        whole: Link<'t, M>,
    ) -> Link<'t, M> {
        wrapper.reach_mut().element_mut(index.clone(), cx, cx.field_mut(whole, T::SLOT))
    }
}

impl<'t, M: Mode> Cx<'t, M> {
    /// The shadow of a reference to a `T`, once it has been coerced. A `&mut` may leave events.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn coerce<F: Passes<T>, T>(
        self,
        _: F,
        _: Probe<T>,
        source: Source<'t, M>,
    ) -> (Shadow<'t, M>, Adjoint<'t, M>) {
        if const { !F::IS_SET } {
            source.split()
        } else if source.shadow.link.is_exclusive() {
            Source::linked(self.exclusive(F::VIA.open(self, source.shadow.link))).split()
        } else {
            F::VIA.read(source).lend()
        }
    }
}
